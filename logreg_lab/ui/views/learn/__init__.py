"""The Learn page. These modules render the content that `logreg_lab.lessons` builds, and add the Streamlit widgets."""

"""A bare Streamlit app: two widgets and a line of text, and a second page of text."""

import streamlit as st


def render_first_page():
    learning_rate = st.text_input("Learning rate α", "0.3")
    iterations = st.slider("Iterations", 1, 1000, 100)
    st.container(key="result").write(f"{learning_rate} for {iterations} iterations")


def render_second_page():
    st.container(key="second").write("The second page")


pages = [st.Page(render_first_page, title="First"), st.Page(render_second_page, title="Second")]
st.navigation(pages, position="top").run()

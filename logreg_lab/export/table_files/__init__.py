"""The table of odds ratios, with its methods paragraph, as a Word, LaTeX or Markdown file."""

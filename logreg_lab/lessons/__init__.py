"""The lessons of the Learn page, and the check of a student's own code. Nothing here imports Streamlit.

Each lesson is one module that holds its mathematics, plots and text. Its `build_lesson` function takes plain data and
returns a `content.LessonContent`. `course` lists the lessons in order.

`code_check` implements "Check my code". The remaining modules are shared between lessons.
"""

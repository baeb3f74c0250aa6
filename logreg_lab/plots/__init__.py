"""Build Plotly figures from arrays, as plain dictionaries.

Each `plot_*` function returns a `panel.Panel`. Nothing here imports Plotly, or knows about datasets and training.
"""

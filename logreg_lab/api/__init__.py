"""The Python API: a thin layer over the pipeline that the app and the CLI use. `logreg_lab` exports its names."""

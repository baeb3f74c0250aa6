"""The Logistic Regression Lab: data import, training, analysis, plots, the web app, the CLI and the Python API.

This module exports the Python API, which docs/python.md describes. The exports are lazy, so that importing the package
loads nothing else. The numerical routines that it builds on are in `logreg_core`.
"""

lazy from logreg_lab.api.animation import animate_descent
lazy from logreg_lab.api.fitting import fit_model
lazy from logreg_lab.api.model import Model, load_model
lazy from logreg_lab.errors import AmbiguousInputError, InputError
lazy from logreg_lab.lessons.code_check.implementation import check_implementation

__all__ = [
    "AmbiguousInputError",
    "InputError",
    "Model",
    "animate_descent",
    "check_implementation",
    "fit_model",
    "load_model",
]

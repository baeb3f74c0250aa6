"""Logistic regression that depends only on numpy.

Shapes throughout: X is (m, n), y is (m,) with values 0 and 1, w is (n,), and the bias b is a scalar.
The parameter vector is theta = (w_1, ..., w_n, b), of shape (n + 1,).

Start with model.py for the definitions, and descent.py for the training loop.
"""

from logreg_core.descent import gradient_descent
from logreg_core.learning_rate import DivergenceWarning
from logreg_core.model import cost, gradient, logit, sigmoid
from logreg_core.run import Run
from logreg_core.scaling import Scaler, fit_scaler
from logreg_core.solvers.collinearity import CollinearityError
from logreg_core.solvers.exact import Fit, fit_exact
from logreg_core.solvers.firth import fit_firth
from logreg_core.solvers.separation import SeparationError

__all__ = [
    "CollinearityError",
    "DivergenceWarning",
    "Fit",
    "Run",
    "Scaler",
    "SeparationError",
    "cost",
    "fit_exact",
    "fit_firth",
    "fit_scaler",
    "gradient",
    "gradient_descent",
    "logit",
    "sigmoid",
]

"""Generate a script that finds a problem's exact optimum with scikit-learn, as an independent check."""

from logreg_core import Fit
from logreg_lab.export.expressions import format_terms
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import Problem
from logreg_lab.training.terms import Terms

TRAINING_ROWS_FILE = "training_rows.csv"

# Beyond these, the terms are too ill-conditioned for a single call of scikit-learn's Newton solver.
_MAX_WELL_CONDITIONED_DEGREE = 3  # without a penalty
_MAX_WELL_CONDITIONED_SCALE = 1e3  # the standard deviation of an unscaled term, under an L2 penalty

_SKLEARN_IMPORT = "from sklearn.linear_model import LogisticRegression  # scikit-learn 1.10 or later"
_FIRTH_IMPORT = "from firthmodels import FirthLogisticRegression  # scikit-learn has no Firth's fit"
_SCALING_CODE = {
    "standard": "centre, scale = X.mean(axis=0), X.std(axis=0)",
    "range": "centre, scale = (X.max(axis=0) + X.min(axis=0)) / 2, np.ptp(X, axis=0) / 2",
    "none": "centre, scale = X.mean(axis=0), np.ones(X.shape[1])",
}
_WEIGHTED_STANDARD_SCALING_CODE = """\
centre = np.average(X, axis=0, weights=weights)
scale = np.sqrt(np.average((X - centre) ** 2, axis=0, weights=weights))"""


def generate_sklearn_script(problem: Problem) -> str:
    """Return a script that reads `TRAINING_ROWS_FILE`, fits the model of `problem`, and prints `w` and `b`."""
    model_config = problem.model_config
    is_weighted = problem.train.weights is not None
    if model_config.firth:
        fit_code = _generate_firth_fit(problem.require_optimum(), is_weighted)
    elif _is_ill_conditioned(problem):
        fit_code = _generate_preconditioned_fit(model_config.l2, is_weighted)
    else:
        fit_code = _generate_direct_fit(model_config, is_weighted)
    lines = [
        "import numpy as np",
        _FIRTH_IMPORT if model_config.firth else _SKLEARN_IMPORT,
        "",
        f'rows = np.loadtxt("{TRAINING_ROWS_FILE}", delimiter=",", skiprows=1, encoding="utf-8")',
        "X, weights, y = rows[:, :-2], rows[:, -2], rows[:, -1]" if is_weighted else "X, y = rows[:, :-1], rows[:, -1]",
        *_generate_term_lines(problem.terms),
        fit_code,
        "print(w, b)",
    ]
    return "\n".join(lines)


def _is_ill_conditioned(problem: Problem) -> bool:
    """Return whether the script must precondition the terms. It cannot under L1, which a rotation would change."""
    model_config = problem.model_config
    if model_config.l1:
        return False
    if model_config.l2:
        largest_scale = float(problem.standard_scaler.scale.max())
        return model_config.scaling == "none" and largest_scale > _MAX_WELL_CONDITIONED_SCALE
    return problem.terms.degree > _MAX_WELL_CONDITIONED_DEGREE and problem.optimum is not None


def _generate_term_lines(terms: Terms) -> list[str]:
    """Return the lines that replace the inputs in `X` with the terms, or no lines if they are the same."""
    input_count = len(terms.input_names)
    if terms.degree == 1 and len(terms.factors) == input_count and not terms.has_scaled_inputs:
        return []
    expressions = format_terms(terms, [f"X[:, {index}]" for index in range(input_count)], " ** ", " * ")
    return ["X = np.column_stack([", *(f"    {expression}," for expression in expressions), "])"]


def _format_target_arguments(is_weighted: bool) -> str:
    """Return the arguments of `model.fit` that follow the matrix."""
    return "y, sample_weight=weights" if is_weighted else "y"


def _generate_direct_fit(model_config: ModelConfig, is_weighted: bool) -> str:
    """Return code that scales the terms, calls scikit-learn once, and converts the result to the data's units."""
    # Without a penalty the optimum is the same under any scaling, and the solver is most accurate under this one.
    scaling = model_config.scaling if model_config.is_penalized else "standard"
    lines = [_WEIGHTED_STANDARD_SCALING_CODE if is_weighted and scaling == "standard" else _SCALING_CODE[scaling]]
    if model_config.is_penalized:
        lines.append("scale[np.ptp(X, axis=0) == 0] = 1")
    lines += [
        "",
        *_generate_estimator_lines(model_config),
        f"model.fit((X - centre) / scale, {_format_target_arguments(is_weighted)})",
        "w = model.coef_[0] / scale",
        "b = model.intercept_[0] - w @ centre",
    ]
    return "\n".join(lines)


def _generate_estimator_lines(model_config: ModelConfig) -> list[str]:
    """Return the lines that define `model`. scikit-learn's `alpha` is λ itself, or the sum of both for an elastic net.

    L1 uses the deterministic proximal Newton solver. SAGA shuffles the rows, and stops with an unconverged intercept
    when every weight is 0.
    """
    alpha = model_config.l1 + model_config.l2
    if not model_config.l1:
        return [f'model = LogisticRegression(alpha={alpha!r}, solver="newton-cholesky", tol=1e-10)']
    l1_ratio = model_config.l1 / alpha
    options = f'alpha={alpha!r}, l1_ratio={l1_ratio!r}, solver="newton-cd-gram", tol=tol, max_iter=1000'
    return [
        "# The tolerance must exceed the gradient's rounding error, which grows with the largest column.",
        "tol = max(1e-12, 1e-14 * (X.std(axis=0) / scale).max())",
        f"model = LogisticRegression({options})",
    ]


def _generate_preconditioned_fit(l2: float, is_weighted: bool) -> str:
    """Return code that fits in the basis of the principal axes, for terms on which a direct fit does not converge."""
    if l2:
        comment = (
            "# A rotation preserves the L2 penalty, and dividing by its square root makes alpha = 1.\n"
            "# Axes with very large singular values are divided by more, since the penalty on them is negligible."
        )
        scale = "np.maximum(1, X.std(axis=0) / 1e13)"
        axis_scale = f"np.maximum(np.sqrt({l2!r}), singular_values / 1e5)"
    else:
        comment = "# Without a penalty, this change of basis changes no probability."
        scale = "X.std(axis=0)"
        axis_scale = "singular_values"
    return f"""
# The terms are too collinear, or too unequal in scale, for the solver. It is given their principal axes instead,
# which are recomputed from the current fit in each pass.
{comment}
centre, scale = np.median(X, axis=0), {scale}
X = (X - centre) / scale
model = LogisticRegression(alpha={1 if l2 else 0}, solver="newton-cholesky", tol=1e-10, warm_start=True)
w, b = np.zeros(X.shape[1]), 0
for _ in range(6):
    row_scale = np.exp(-abs(X @ w + b) / 2) / np.sqrt(len(X))
    _, singular_values, axes = np.linalg.svd(X * row_scale[:, None], full_matrices=False)
    axis_scale = {axis_scale}
    model.coef_, model.intercept_ = np.array([axes @ w * axis_scale]), np.array([b])
    model.fit(X @ axes.T / axis_scale, {_format_target_arguments(is_weighted)})
    w, b = model.coef_[0] / axis_scale @ axes, model.intercept_[0]
w = w / scale
b = b - w @ centre"""


def _generate_firth_fit(fit: Fit, is_weighted: bool) -> str:
    """Return code that runs the `firthmodels` package from the parameters of `fit`."""
    return f"""
# Firth's cost can have several local minima, so the fit starts from the lowest one that the app found.
w, b = np.array({fit.w.tolist()}), {fit.b!r}
centre, scale = np.median(X, axis=0), X.std(axis=0)
model = FirthLogisticRegression(max_iter=1000, gtol=1e-6, xtol=1e-6)
model.fit((X - centre) / scale, {_format_target_arguments(is_weighted)}, offset=X @ w + b)
w = w + model.coef_ / scale
b = b + model.intercept_ - model.coef_ / scale @ centre"""

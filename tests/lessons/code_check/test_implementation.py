"""`check_implementation` on correct programs, and on the same programs with mistakes introduced."""

import sys
from functools import partial

import numpy as np
import pytest

from logreg_lab.lessons.code_check.implementation import check_implementation
from logreg_lab.lessons.code_check.probing import execution
from tests.lessons.code_check.implementations import (
    CLASS,
    COLUMNS,
    COST_WITH_GRADIENT,
    COURSE_LOOPS,
    FROM_ZEROS,
    PURE_PYTHON,
    SIGMOID,
    THETA,
    TRANSPOSED,
    VECTORIZED,
    load_functions,
)

SIGMOID_BODY = "1 / (1 + np.exp(-z))"
FLIPPED_SIGMOID = ("np.exp(-z)", "np.exp(z)")
UPDATES = "w -= lr * dw\n        b -= lr * db"
NEW_GRADIENT = "dw, db = gradient(X, y, w, b, lam)"

CORRECT_PROGRAMS = {
    "course_loops": [COURSE_LOOPS],
    "vectorized": [VECTORIZED],
    "theta": [THETA],
    "columns": [COLUMNS],
    "from_zeros": [FROM_ZEROS],
    "pure_python": [PURE_PYTHON],
    "transposed": [TRANSPOSED],
    "cost_with_gradient": [COST_WITH_GRADIENT],
    "methods": [CLASS],
    "weight_decay": [
        VECTORIZED,
        ("b, lam)\n        w -= lr * dw", "b)\n        w = w * (1 - lr * lam / len(y)) - lr * dw"),
    ],
    "early_stop": [VECTORIZED, (UPDATES, f"{UPDATES}\n        if np.abs(dw).max() < 1e-4: break")],
    "bias_last": [
        VECTORIZED,
        ("return dw, db", "return np.append(dw, db)"),
        (NEW_GRADIENT, "*dw, db = gradient(X, y, w, b, lam); dw = np.array(dw)"),
    ],
    "adds_own_ones": [COST_WITH_GRADIENT, ("z = X @ theta", "X = np.c_[np.ones(len(X)), X]; z = X @ theta")],
    "documented_columns": [VECTORIZED, ("m = len(y)", '"""y: (m, 1)"""; m = len(y); w = w.reshape(-1, 1)')],
    "final_cost": [COLUMNS, ("return theta\n", "return theta, cost(X, Y, theta)\n")],
    "default_lambda": [
        VECTORIZED,
        ("lam=0.0):\n    m = X", "lam=1):\n    m = X"),
        ("epochs, lam=0.0", "epochs"),
        ("b, lam)\n", "b)\n"),
    ],
    "matrices": [
        COST_WITH_GRADIENT,
        ("z = X @ theta", "z = np.asarray(np.matrix(X) * np.matrix(theta).T)"),
        ("Lambda * penalized)", "Lambda * penalized[:, None])"),
    ],
    "rare_progress_report": [THETA, ("num_iters // 10", "num_iters // 100")],
    "keyword_only": [VECTORIZED, ("lr, epochs, lam=0.0", "*, lr, epochs, lam=0.0")],
}

# For each function: the program, the text to replace, its replacement, and the expected cause.
SINGLE_MISTAKES = {
    "sigmoid": [
        (VECTORIZED, *FLIPPED_SIGMOID, "flipped_sign"),
        (COURSE_LOOPS, SIGMOID_BODY, "1 / 1 + np.exp(-z)", "misplaced_parentheses"),
        (THETA, SIGMOID_BODY, "1 / (1 - np.exp(-z))", "flipped_sign"),
        (CLASS, "np.exp(-np.clip", "np.exp(np.clip", "flipped_sign"),
        (PURE_PYTHON, "math.exp(z) / (1", "1 / (1", "flipped_sign"),
        (VECTORIZED, SIGMOID_BODY, "np.exp(z) / (1 + np.exp(z))", "overflow"),
        (VECTORIZED, SIGMOID_BODY, f"({SIGMOID_BODY}).reshape(-1, 1)", "broadcasting"),
        (VECTORIZED, SIGMOID_BODY, "1 / (1 + 2.0**-z)", "wrong_formula"),
        (VECTORIZED, SIGMOID_BODY, "1 // (1 + np.exp(-z))", "integer_truncation"),
        (VECTORIZED, SIGMOID_BODY, "0.5 + math.tanh(z / 2) / 2", "scalar_only"),
        (VECTORIZED, f"return {SIGMOID_BODY}", SIGMOID_BODY, "missing_return"),
        (VECTORIZED, f"return {SIGMOID_BODY}", "z *= -1; return 1 / (1 + np.exp(z))", "mutated_argument"),
        (
            SIGMOID,
            f"return {SIGMOID_BODY}",
            f"g = np.zeros_like(z); g[...] = {SIGMOID_BODY}; return g",
            "integer_truncation",
        ),
    ],
    "cost": [
        (COURSE_LOOPS, "total / m", "total", "missing_mean"),
        (COURSE_LOOPS, "total / m", "total / n", "wrong_row_count"),
        (COURSE_LOOPS, "total / m", "total / 100", "wrong_row_count"),
        (COURSE_LOOPS, "total / m", "total / (2 * m)", "factor_of_two"),
        (COURSE_LOOPS, "total / m", "total // m", "integer_truncation"),
        (COURSE_LOOPS, "total += ", "total = ", "overwritten_sum"),
        (COURSE_LOOPS, "total = 0", "total = 1", "constant_offset"),
        (COURSE_LOOPS, "z_wb += w[j]", "z_wb = w[j]", "overwritten_sum"),
        (COURSE_LOOPS, "        z_wb += b", "            z_wb += b", "misplaced_statement"),
        (COURSE_LOOPS, "    return total", "        return total", "skipped_rows"),
        (COURSE_LOOPS, "i in range(m)", "i in range(1, m)", "skipped_rows"),
        (COURSE_LOOPS, "m, n = X.shape", "n, m = X.shape", "wrong_row_count"),
        (COURSE_LOOPS, "sigmoid(z_wb)", "z_wb", "missing_sigmoid"),
        (COURSE_LOOPS, "(1 - y[i]) * np", "1 - y[i] * np", "misplaced_parentheses"),
        (COURSE_LOOPS, "np.log(1 - f_wb)", "(1 - np.log(f_wb))", "misplaced_parentheses"),
        (COURSE_LOOPS, " - (1 - y[i]) * np.log(1 - f_wb)", "", "missing_term"),
        (COURSE_LOOPS, " - (1 - y[i])", " + (1 - y[i])", "flipped_sign"),
        (COURSE_LOOPS, "sigmoid(z_wb)", "sigmod(z_wb)", "exception"),
        (VECTORIZED, "np.log(f) + (1 - y) * np.log(", "np.log2(f) + (1 - y) * np.log2(", "log_base"),
        (VECTORIZED, "sigmoid(X @ w + b)", "sigmoid(X @ w) + b", "misplaced_parentheses"),
        (VECTORIZED, "m = len(y)", "m = len(y); y = y.reshape(-1, 1)", "broadcasting"),
        (VECTORIZED, "sigmoid(X @ w + b)", "sigmoid(X @ w + b).ravel(); y = y.reshape(-1, 1)", "broadcasting"),
        (VECTORIZED, "-np.sum(y * np.log(f)", "-(y * np.log(f)", "wrong_shape"),
        (VECTORIZED, "lam / (2 * m)", "lam / 2 * m", "misplaced_parentheses"),
        (VECTORIZED, "lam / (2 * m)", "lam / m", "wrong_penalty"),
        (VECTORIZED, "np.sum(w**2)", "np.sum(w) ** 2", "wrong_penalty"),
        (VECTORIZED, "return loss + lam", "return loss + 0 * lam", "missing_penalty"),
        (VECTORIZED, "-np.sum(y * np.log(f) + (1 - y) * np.log(1 - f))", "np.sum((f - y) ** 2) / 2", "squared_error"),
        (
            VECTORIZED,
            "np.sum(y * np.log(f) + (1 - y) * np.log(1 - f))",
            "np.log(np.prod(f**y * (1 - f) ** (1 - y)))",
            "overflow",
        ),
        (THETA, "theta[1:] @ theta[1:]", "theta @ theta", "penalized_bias"),
        (THETA, "m = y.size", "m = X.shape[1]", "wrong_row_count"),
        (COLUMNS, "(-(Y.T", "((Y.T", "flipped_sign"),
    ],
    "gradient": [
        (COURSE_LOOPS, "dj_db / m,", "dj_db,", "missing_mean"),
        (COURSE_LOOPS, "dj_dw[k] +=", "dj_dw[k] =", "overwritten_sum"),
        (COURSE_LOOPS, "np.zeros(w.shape)", "np.array([0] * n)", "integer_truncation"),
        (COURSE_LOOPS, "np.zeros(w.shape)", "np.zeros_like(w)", "integer_truncation"),
        (COURSE_LOOPS, "k in range(n)", "k in range(1, n)", "skipped_features"),
        (COURSE_LOOPS, "err * X[row, k]", "err", "missing_term"),
        (COURSE_LOOPS, "X[row, k]", "X[row, 0]", "wrong_index"),
        (COURSE_LOOPS, "dj_db += err", "for _ in w: dj_db += err", "misplaced_statement"),
        (COURSE_LOOPS, "w) + b) - y[row]", "w)) - y[row]", "missing_bias"),
        (COURSE_LOOPS, "+ b) - y[row]", "+ b - y[row])", "misplaced_parentheses"),
        (VECTORIZED, "sigmoid(np.dot(X, w) + b) - y", "y - sigmoid(np.dot(X, w) + b)", "flipped_sign"),
        (VECTORIZED, "sigmoid(np.dot(X, w) + b)", "np.dot(X, w) + b", "missing_sigmoid"),
        (VECTORIZED, "sigmoid(np.dot(X, w) + b)", "np.round(sigmoid(np.dot(X, w) + b))", "thresholded_probability"),
        (VECTORIZED, "sigmoid(np.dot(X, w) + b)", "np.exp(X @ w + b) / (1 + np.exp(X @ w + b))", "overflow"),
        (VECTORIZED, "+ b) - y", "+ b).reshape(-1, 1) - y", "broadcasting"),
        (VECTORIZED, "X.shape[0]", "X.shape[1]", "wrong_row_count"),
        (VECTORIZED, "np.sum(error) / m", "np.mean(error) / m", "repeated_mean"),
        (VECTORIZED, "np.sum(error) / m", "np.sum(error) / m + lam / m * b", "penalized_bias"),
        (VECTORIZED, " + lam / m * w", "", "missing_penalty"),
        (VECTORIZED, "+ lam / m * w", "- lam / m * w", "flipped_sign"),
        (VECTORIZED, "X.T @ error", "X @ error", "exception"),
        (THETA, "grad[1:] += reg / len(y) * theta[1:]", "grad += reg / len(y) * theta", "penalized_bias"),
        (
            THETA,
            "grad[1:] += reg / len(y) * theta[1:]",
            "theta[0] = 0; grad += reg / len(y) * theta",
            "mutated_argument",
        ),
        (THETA, "theta) - y) / len(y)", "theta) - y[:, None]).mean(axis=1) / len(y)", "broadcasting"),
        (COLUMNS, "- Y) / len(Y)", "- Y)", "missing_mean"),
    ],
    "descent": [
        (VECTORIZED, "w -= lr", "w += lr", "flipped_sign"),
        (VECTORIZED, "w -= lr", "w =- lr", "overwritten_parameter"),
        (VECTORIZED, "b -= lr * db", "b -= db", "missing_learning_rate"),
        (VECTORIZED, "b -= lr * db", "pass", "missing_update"),
        (VECTORIZED, "w -= lr * dw", "w = (w - lr) * dw", "misplaced_parentheses"),
        (VECTORIZED, "w -= lr * dw", "w -= lr * dw / len(y)", "repeated_mean"),
        (VECTORIZED, "w = w.copy()", "pass", "mutated_argument"),
        (VECTORIZED, "w = w.copy()", "w = np.zeros(len(w))", "ignored_start"),
        (VECTORIZED, "range(epochs)", "range(1, epochs)", "iteration_count"),
        (VECTORIZED, "range(epochs)", "range(1000)", "iteration_count"),
        (VECTORIZED, "    return w, b", "        return w, b", "iteration_count"),
        (VECTORIZED, "b -= lr * db", "b -= lr * gradient(X, y, w, b, lam)[1]", "non_simultaneous_update"),
        (VECTORIZED, UPDATES, "b -= lr * db; w -= lr * gradient(X, y, w, b, lam)[0]", "non_simultaneous_update"),
        (
            VECTORIZED,
            "w -= lr * dw",
            "for j in (2, 0, 1)[:len(w)]: w[j] -= lr * gradient(X, y, w, b, lam)[0][j]",
            "non_simultaneous_update",
        ),
        (VECTORIZED, NEW_GRADIENT, f"if epoch == 0: {NEW_GRADIENT}", "stale_gradient"),
        (VECTORIZED, NEW_GRADIENT, "dw, db = gradient(X, y, w, b)", "missing_penalty"),
        (VECTORIZED, NEW_GRADIENT, "db, dw = gradient(X, y, w, b, lam)", "swapped_gradients"),
        (COURSE_LOOPS, "dj_db, dj_dw = gradient_f", "dj_dw, dj_db = gradient_f", "swapped_gradients"),
        (
            THETA,
            "theta = theta - alpha * gradient(theta, X, y, reg)",
            "theta = theta.copy()\n        "
            "for j in range(len(theta)): theta[j] -= alpha * gradient(theta, X, y, reg)[j]",
            "non_simultaneous_update",
        ),
        (FROM_ZEROS, "np.mean(p - y)", "np.sum(p - y)", "missing_mean"),
        (FROM_ZEROS, "weights + bias", "weights", "missing_bias"),
        (FROM_ZEROS, "np.mean(p - y)", "np.mean(p - y) + lambda_ * bias / m", "penalized_bias"),
        (
            FROM_ZEROS,
            "learning_rate * db",
            "learning_rate * np.mean(1 / (1 + np.exp(-x @ weights - bias)) - y)",
            "non_simultaneous_update",
        ),
        (
            FROM_ZEROS,
            "weights = weights - learning_rate * dw",
            "weights = (weights - learning_rate * dw).astype(int)",
            "integer_truncation",
        ),
    ],
}


def list_causes(functions):
    """Return the sorted (function, cause) pairs that `check_implementation` finds."""
    return sorted((finding.function, finding.cause) for finding in check_implementation(**functions).findings)


@pytest.mark.parametrize("name", CORRECT_PROGRAMS)
def test_correct_program_passes(name):
    assert check_implementation(**load_functions(*CORRECT_PROGRAMS[name])).findings == []


@pytest.mark.parametrize("source", [COURSE_LOOPS, VECTORIZED, THETA], ids=["course_loops", "vectorized", "theta"])
@pytest.mark.parametrize("name", ["sigmoid", "cost", "gradient", "descent"])
def test_correct_function_passes_alone(source, name):
    assert check_implementation(**{name: load_functions(source)[name]}).passed


def test_library_sigmoid_passes():
    special = pytest.importorskip("scipy.special")
    assert check_implementation(sigmoid=special.expit).passed


def test_vectorized_scalar_sigmoid_passes():
    assert check_implementation(sigmoid=np.vectorize(load_functions(PURE_PYTHON)["sigmoid"])).passed


def test_partial_function_passes():
    assert check_implementation(cost=partial(load_functions(VECTORIZED)["cost"], lam=2)).passed


@pytest.mark.parametrize(
    ("function", "source", "old", "new", "cause"),
    [
        pytest.param(
            function, *case, id=f"{function}-{case[-1]}", marks=[pytest.mark.slow] if case[0] is FROM_ZEROS else []
        )
        for function, cases in SINGLE_MISTAKES.items()
        for case in cases
    ],
)
def test_mistake_is_reported_only_where_it_is(function, source, old, new, cause):
    assert list_causes(load_functions(source, (old, new))) == [(function, cause)]


@pytest.mark.parametrize(
    ("source", "edits", "expected"),
    [
        (
            COURSE_LOOPS,
            [("total / m", "total"), ("        z_wb += b\n", "")],
            [("cost", "missing_bias"), ("cost", "missing_mean")],
        ),
        (
            COURSE_LOOPS,
            [("total += ", "total = "), ("sigmoid(z_wb)", "z_wb")],
            [("cost", "missing_sigmoid"), ("cost", "overwritten_sum")],
        ),
        (
            COURSE_LOOPS,
            [("dj_db += ", "dj_db = "), ("dj_dw / m", "-dj_dw / m")],
            [("gradient", "flipped_sign"), ("gradient", "overwritten_sum")],
        ),
        (
            COURSE_LOOPS,
            [FLIPPED_SIGMOID, ("dj_dw / m", "dj_dw")],
            [("gradient", "missing_mean"), ("sigmoid", "flipped_sign")],
        ),
        (
            THETA,
            [("(1 / m) * ", ""), ("theta[1:] @ theta[1:]", "theta @ theta")],
            [("cost", "missing_mean"), ("cost", "penalized_bias")],
        ),
        (
            VECTORIZED,
            [("m = len(y)", "m = len(y); y = y.reshape(-1, 1)"), ("-np.sum(y", "np.sum(y")],
            [("cost", "broadcasting"), ("cost", "flipped_sign")],
        ),
        (
            VECTORIZED,
            [("X.T @ error / m", "X.T @ error"), ("b -= lr * db", "pass")],
            [("descent", "missing_update"), ("gradient", "missing_mean")],
        ),
        (
            VECTORIZED,
            [("b -= lr * db", "b += lr * gradient(X, y, w, b, lam)[1]")],
            [("descent", "flipped_sign"), ("descent", "non_simultaneous_update")],
        ),
    ],
)
def test_two_mistakes_are_both_found(source, edits, expected):
    assert list_causes(load_functions(source, *edits)) == expected


def test_scalar_sigmoid_with_another_mistake_is_blamed_for_both():
    functions = load_functions(VECTORIZED, ("np.exp(-z)", "math.exp(-z)"))
    assert list_causes(functions) == [("sigmoid", "overflow"), ("sigmoid", "scalar_only")]


def test_finding_names_a_faulty_callee_that_was_not_passed():
    [finding] = check_implementation(cost=load_functions(VECTORIZED, FLIPPED_SIGMOID)["cost"]).findings
    assert finding.message.startswith("It calls sigmoid, which has this mistake. It has exp(z) in place of exp(−z).")


def test_replaced_callee_is_restored():
    functions = load_functions(VECTORIZED, FLIPPED_SIGMOID)
    check_implementation(**functions)
    assert functions["cost"].__globals__["sigmoid"] is functions["sigmoid"]


def test_mistake_inherited_through_a_closure_is_reported_once():
    def sigmoid(z):
        return 1 / (1 + np.exp(z))

    def cost(X, y, w, b):
        return -np.mean(np.log(sigmoid((2 * y - 1) * (X @ w + b))))

    assert list_causes({"sigmoid": sigmoid, "cost": cost}) == [("sigmoid", "flipped_sign")]


def test_unknown_cause_shows_the_smallest_failing_input():
    [finding] = check_implementation(cost=lambda X, y, w, b: np.sum(np.sin(X @ w) + y)).findings
    # The loss is log(1 + exp(−0.75)), and the result is sin(1) + 1.
    assert finding.cause is None
    assert finding.message == "For X = [[2.0]], y = [1.0], w = [0.5], b = -0.25, expected 0.386871 but got 1.84147."


def test_exception_message_quotes_the_line():
    def cost(X, y, w, b):
        return {}["loss"]

    [finding] = check_implementation(cost=cost).findings
    assert """`return {}["loss"]`, raises KeyError: 'loss'.""" in finding.message


def test_exit_call_is_a_finding():
    assert list_causes({"sigmoid": lambda z: sys.exit()}) == [("sigmoid", "exception")]


def test_infinite_loop_is_a_finding(monkeypatch):
    monkeypatch.setattr(execution, "MAX_EXECUTED_LINES", 10_000)
    descent = load_functions(PURE_PYTHON, ("step += 1", "pass"))["descent"]
    assert list_causes({"descent": descent}) == [("descent", "infinite_loop")]


def test_prints_are_discarded(capsys):
    check_implementation(**load_functions(COURSE_LOOPS))
    assert capsys.readouterr().out == ""


def test_unknown_signature_lists_the_accepted_ones():
    [finding] = check_implementation(cost=lambda first, second: 0).findings
    assert finding.cause == "unknown_signature"
    assert "(X, y, w, b), (theta, X, y) and (X, y, theta)" in finding.message


def test_call_without_functions_is_rejected():
    with pytest.raises(TypeError, match="at least one function"):
        check_implementation()


def test_non_callable_argument_is_rejected():
    with pytest.raises(TypeError, match="cost must be a function, not float"):
        check_implementation(cost=0.693)


def test_result_prints_a_line_for_each_function():
    result = check_implementation(**load_functions(COURSE_LOOPS, ("dj_db / m,", "dj_db,")))
    assert str(result).splitlines() == [
        "✓ sigmoid: No mistake found",
        "✓ cost: No mistake found",
        "✗ gradient: No 1/m",
        "    ∂J/∂b is a sum over the rows, not their mean. Divide the sum over the rows by m, the number of",
        "    rows.",
        "✓ descent: No mistake found",
    ]


def test_notebook_table_escapes_exception_text():
    def sigmoid(z):
        raise ValueError("<b>")

    assert "<b>" not in check_implementation(sigmoid=sigmoid)._repr_html_()

"""Models with cases to score, on which the generated Python and the spreadsheet formula must agree with `predict`."""

import re
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from logreg_lab.export.python_code import generate_python_function
from logreg_lab.training.config import ModelConfig
from tests.export.models import MODEL_CONFIGS, fit_model, predict_probabilities
from tests.helpers import MARKUP_NAMES, make_patients, make_patients_with_markup

LONG_NAME = 'a "long" name, ' * 20
# Name -> (the levels in training, other cells that mean one of them, cells that mean none of them).
CATEGORIES = {
    "booleans": (["TRUE", "FALSE"], [True, False, "true", " False "], ["maybe"]),
    "booleans and more": (["TRUE", "FALSE", "M"], [True, False], ["yes"]),
    "yes and no": (["Y", "Yes", "N", "no", "unsure"], [True, False, 1, 0.0, "t", " FALSE", "1.0"], [2, "yeah"]),
    "letters": (["Y", "N", "M"], ["y"], ["yes", 1]),
    "floats": (["1.0", "2.5", "3.0", "-4"], [1, 3.0, 2.5, -4, "3", " 3.00"], [0, 30, "three"]),
    "words": (["East", "new york", "Dr."], ["EAST", " east ", "New  York", "dr"], ["eas", "west", 0]),
    "accents": (["Straße", "ÉCOLE", "İzmir", "ΟΔΟΣ"], ["STRAßE", "école", " İzmir"], ["ecole"]),
    "case": (["AA", "Aa", "aa", "other"], [" Aa ", "OTHER"], ["aA"]),
    "zeros": (["007", "012", "120"], [7, 12.0, "7", 120], [70]),
    "zeros apart": (["007", "7", "012"], [7, 7.0, 12], ["07"]),
    "wildcards": (["a*", "a?", "~a", "a.c", "<>x", "{1,2}"], ["A*"], ["ab", "abc", "a", "*", "y"]),
    "regions": (["NA", "EU", "APAC"], [" NA", "na"], ["N/A"]),
    "sexes": (["M", "Male", "F", "female", "X"], ["m", "Woman", "FEMALE"], ["fem", 0]),
    "long": ([LONG_NAME + "one", LONG_NAME + "two", "None"], [LONG_NAME.upper() + "ONE"], [LONG_NAME]),
}
# Categories with a level that resembles a missing value. Name -> (the levels, the cells to score, whether to impute).
MISSING_LIKE_CATEGORIES = {
    "regions imputed": (["NA", "EU", ""], ["NA", "EU", None, "n/a"], True),
    "ticks": (["✓", ""], ["✓", "✔", "Yes", True, 1, None, " ", "no", False, 0], False),
    "ticks imputed": (["x", "", "?"], ["X", "yes", None, "-", "No", "NA"], True),
    "signs imputed": (["+", "-", ""], ["+", "-", None, "NA"], True),
}
REFUSAL_PATTERN = "is not (a number|a value seen in training|recorded)|no training rows"


class Example(NamedTuple):
    model: object
    cases: list  # each has one cell for each feature
    expected: list  # each case's probability, or NaN if it must be refused


def compile_python_function(model):
    """Return the generated `probability(case)`, wrapped so that it returns NaN for a case that it refuses."""
    namespace = {}
    exec(generate_python_function(model), namespace)

    def compute_probability(case):
        try:
            probability = namespace["probability"](case)
        except ValueError as error:
            assert re.search(REFUSAL_PATTERN, str(error))
            return np.nan
        assert 0 <= probability <= 1
        return probability

    return compute_probability


def _make_clinic_table(levels):
    return make_patients().drop(columns="age").assign(clinic=np.resize(levels, 120))


def _build_example_from_cases(model, cases):
    """Return the example whose expected probabilities are those of `predict`. Each case is (size, clinic)."""
    return Example(
        model, cases, predict_probabilities(model, pd.DataFrame(cases, columns=["size", "clinic"], dtype=object))
    )


def _build_category_example(levels, other_spellings, unknown_cells):
    _, model = fit_model(_make_clinic_table(levels), ModelConfig(l2=1.0), label="diagnosis", categorical=("clinic",))
    valid_cases = [(2.5, cell) for cell in [*levels, *other_spellings]]
    invalid_cases = [*((2.5, cell) for cell in unknown_cells), (2.5, None), (None, levels[0]), ("big", levels[0])]
    example = _build_example_from_cases(model, valid_cases + invalid_cases)
    assert np.isfinite(example.expected).tolist() == [True] * len(valid_cases) + [False] * len(invalid_cases)
    return example


def _build_missing_like_example(levels, cells, impute):
    """Return an example whose `levels` include one that resembles a missing value. All `cells` must be scored."""
    _, model = fit_model(_make_clinic_table(levels), ModelConfig(), label="diagnosis", impute=impute)
    example = _build_example_from_cases(model, [(2.5, cell) for cell in cells])
    assert np.isfinite(example.expected).all()
    assert len(set(example.expected)) == len(levels)
    return example


def _build_missing_value_example(impute):
    """Return an example with blank and coded missing values, which are scored only if `impute` is true."""
    table = make_patients().drop(columns="age")
    table["size"] = table["size"].mask(table.index % 9 == 0, 999)
    table["clinic"] = table["clinic"].mask(table.index % 8 == 0)
    _, model = fit_model(table, ModelConfig(), impute=impute, missing=(("size", "999"), ("clinic", "north")))
    incomplete_cases = [(None, "west"), (999, "east"), ("NA", None), (2.5, "North")]
    example = _build_example_from_cases(model, [(2.5, "west"), *incomplete_cases, ("big", "west"), (2.5, "south")])
    assert np.isfinite(example.expected).tolist() == [True, *[impute] * len(incomplete_cases), False, False]
    return example


def _build_markup_example(model_config, **column_settings):
    """Return an example whose column names and levels contain formulas, code and markup."""
    table = make_patients_with_markup()
    problem, model = fit_model(table, model_config, **column_settings)
    return Example(model, table.iloc[:20, :3].to_numpy().tolist(), expit(model.compute_z(problem.dataset.X[:20])))


_INTERACTIONS = ((MARKUP_NAMES[0], MARKUP_NAMES[1]), (MARKUP_NAMES[1], MARKUP_NAMES[2]))
_BUILDERS = {
    **{name: partial(_build_category_example, *arguments) for name, arguments in CATEGORIES.items()},
    **{name: partial(_build_missing_like_example, *arguments) for name, arguments in MISSING_LIKE_CATEGORIES.items()},
    **{f"markup {index}": partial(_build_markup_example, config) for index, config in enumerate(MODEL_CONFIGS)},
    "interactions": partial(_build_markup_example, ModelConfig(degree=2, l2=1.0), interaction=_INTERACTIONS),
    "powers of one feature": partial(_build_markup_example, ModelConfig(), power=((MARKUP_NAMES[0], "3"),)),
    "missing values imputed": partial(_build_missing_value_example, impute=True),
    "missing values refused": partial(_build_missing_value_example, impute=False),
}
EXAMPLE_NAMES = list(_BUILDERS)


@cache
def get_example(name):
    """Return the example `name`, one of `EXAMPLE_NAMES`."""
    return _BUILDERS[name]()

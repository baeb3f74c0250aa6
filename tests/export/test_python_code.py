"""The generated Python function gives the probabilities that `predict` gives."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from logreg_lab.training.config import ModelConfig
from tests.export.code_examples import EXAMPLE_NAMES, compile_python_function, get_example
from tests.export.models import fit_model, predict_probabilities
from tests.helpers import make_patients


@pytest.fixture(scope="module", params=[["TRUE", "FALSE"], ["1", "0"], ["x", ""], ["1", ""]], ids=str)
def csv_example(request):
    """A generated function, CSV text whose categories pandas reads as numbers or booleans, and its probabilities."""
    rng = np.random.default_rng(0)
    table = make_patients().assign(
        clinic=rng.choice(["007", "012", "120"], 120),
        flag=rng.choice(request.param, 120),
        rank=rng.choice(["1", "2", "3"], 120),
    )
    _, model = fit_model(table, ModelConfig(degree=2), label="diagnosis", categorical=("rank", "flag"))
    cases = table.drop(columns="diagnosis")[:12].astype(object)
    cases.loc[0, "rank"] = None
    cases.loc[1, "size"] = None
    text = cases.to_csv(index=False)
    expected = predict_probabilities(model, text)
    assert np.isnan(expected).sum() == 2
    return compile_python_function(model), text, expected


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_function_agrees_with_predict(name):
    model, cases, expected = get_example(name)
    compute_probability = compile_python_function(model)
    columns = [feature.column for feature in model.features]
    actual = [compute_probability(dict(zip(columns, case, strict=True))) for case in cases]
    np.testing.assert_allclose(actual, expected, rtol=1e-10)


@pytest.mark.parametrize("read_options", [{}, {"dtype_backend": "numpy_nullable"}, {"dtype": str}], ids=str)
def test_function_accepts_rows_read_by_pandas(csv_example, read_options):
    compute_probability, text, expected = csv_example
    rows = pd.read_csv(io.StringIO(text), **read_options)
    series_cases = [row for _, row in rows.iterrows()]
    dictionary_cases = [{column: rows[column][index] for column in rows} for index in rows.index]
    np.testing.assert_allclose(rows.apply(compute_probability, axis=1), expected, rtol=1e-10)
    np.testing.assert_allclose(list(map(compute_probability, series_cases)), expected, rtol=1e-10)
    np.testing.assert_allclose(list(map(compute_probability, dictionary_cases)), expected, rtol=1e-10)


@pytest.mark.parametrize(("cell", "metres"), [("2.5 m", 2.5), (2.5, 2.5), ("250 cm", 2.5), ("2.5 kg", np.nan)])
def test_function_converts_to_the_training_unit(cell, metres):
    table = make_patients()[["size", "diagnosis"]]
    _, model = fit_model(table.assign(size=table["size"].map("{} m".format)), ModelConfig())
    np.testing.assert_allclose(compile_python_function(model)({"size": cell}), expit(model.theta @ [metres, 1]))

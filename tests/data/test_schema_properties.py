"""Seeded property tests: the schema is inferred once, and a cell's meaning never depends on unrelated cells."""

import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from logreg_lab.analysis.single_case import build_case_inputs, fill_case_defaults
from logreg_lab.errors import AmbiguousInputError
from logreg_lab.export.python_code import generate_python_function
from tests.data.helpers import fit_saved_model
from tests.export.models import predict_probabilities
from tests.helpers import read_dataset

ROW_COUNT = 60
SEEDS = range(24)
SWAP_MARKS = str.maketrans(".,", ",.")
# Each notation's format, the bounds of its numbers, and the factor from a written number to its value.
NOTATIONS = [
    ("{:.1f}", 1, 90, 1),
    ("{:.3f}", 0.2, 9, 1),
    ("{:,.0f}", 300, 9000, 1),
    ("{:,.2f}", 300, 90_000, 1),
    ("{:.1f}%", 5, 95, 0.01),
    ("{:.1f} kg", 40, 120, 1),
    ("€{:,.2f}", 5, 2000, 1),
    ("{:.2f}", -40, 40, 1),
]
STRAY_CELLS = [
    "3,16",
    "3.16",
    "1.234,5",
    "1,234.5",
    "1,234",
    "1.234",
    "7",
    "45%",
    "6 months",
    "$5",
    "007",
    "?",
    "old",
    "",
]


def simulate_table(seed):
    """Return the cells, their values, and the separator of a simulated table in a seeded mix of notations."""
    rng = np.random.default_rng(seed)
    separator, uses_comma = [(",", False), (";", True), ("\t", False), ("\t", True)][seed % 4]
    cells, values = {}, {}
    for name, k in zip("abc", [0, *rng.choice(len(NOTATIONS), 2)], strict=True):
        pattern, low, high, factor = NOTATIONS[k]
        texts = [pattern.format(number) for number in rng.uniform(low, high, ROW_COUNT)]
        values[name] = [float(text.strip("€% kg").replace(",", "")) * factor for text in texts]
        cells[name] = [text.translate(SWAP_MARKS) if uses_comma else text for text in texts]
    cells["group"] = rng.choice(["east", "west"], ROW_COUNT)
    values["group"] = cells["group"] == "west"
    cells["y"] = rng.permutation(np.arange(ROW_COUNT) % 2)
    return pd.DataFrame(cells), pd.DataFrame(values).to_numpy(float), separator


def write_table(frame, separator):
    """Return `frame` as delimited text with `separator`."""
    return frame.to_csv(index=False, sep=separator, quoting=csv.QUOTE_MINIMAL)


@pytest.fixture(scope="module", params=SEEDS)
def example(request):
    """A simulated table's cells, true X and separator, the model fitted to it, and each row's probability."""
    frame, X, separator = simulate_table(request.param)
    model = fit_saved_model(write_table(frame, separator))
    return frame, X, separator, model, expit(X @ model.theta[:-1] + model.theta[-1])


def test_training_reads_the_true_values(example):
    frame, X, separator, *_ = example
    np.testing.assert_allclose(read_dataset(write_table(frame, separator)).X, X, rtol=1e-12)


def test_a_training_row_scores_alone_as_it_did_in_training(example):
    frame, _, separator, model, expected = example
    scores = [predict_probabilities(model, write_table(frame.iloc[[row]], separator))[0] for row in range(5)]
    np.testing.assert_allclose(scores, expected[:5], rtol=1e-9)


def test_scores_ignore_other_rows_and_unused_columns(example):
    frame, _, separator, model, expected = example
    strays = pd.DataFrame(dict.fromkeys(frame, STRAY_CELLS))
    mixed = pd.concat([frame[:8], strays]).assign(notes=np.resize(["1,3", "2,4", "5.5"], 8 + len(strays)))
    np.testing.assert_allclose(predict_probabilities(model, write_table(mixed, separator))[:8], expected[:8], rtol=1e-9)


@pytest.mark.slow
def test_one_changed_cell_never_reinterprets_the_other_rows(example):
    frame, X, separator, *_ = example
    for k, cell in enumerate(STRAY_CELLS):
        changed = frame.copy()
        changed.iloc[0, k % 3] = cell
        try:
            dataset = read_dataset(write_table(changed, separator), as_is=True)
        except AmbiguousInputError as question:
            assert "decimal mark" in str(question)
            continue
        np.testing.assert_allclose(dataset.X[dataset.lines > 2], X[1:], rtol=1e-12, err_msg=cell)


@pytest.mark.parametrize("cells", [["1,3", "2,4", "2"], ["1.5", "2.25"], ["NA", "999"]], ids=str)
def test_an_excluded_column_changes_nothing(example, cells):
    frame, X, separator, *_ = example
    source = write_table(frame.assign(extra=np.resize(cells, ROW_COUNT)), separator)
    np.testing.assert_allclose(read_dataset(source, exclude=("extra",)).X, X, rtol=1e-12)


def test_a_typed_case_accepts_the_training_cells(example):
    frame, X, _, model, _ = example
    np.testing.assert_allclose(build_case_inputs(model, frame.iloc[0].to_dict()), X[0], rtol=1e-12)


def test_the_default_typed_case_lies_near_the_means(example):
    _, X, _, model, _ = example
    distances = np.abs(build_case_inputs(model, fill_case_defaults(model, {})) - X.mean(axis=0)) / np.ptp(X, axis=0)
    assert distances[:3].max() < 0.1


def test_the_generated_python_accepts_the_training_cells(example):
    frame, _, separator, model, expected = example
    exec(generate_python_function(model), scope := {})
    rows = csv.DictReader(io.StringIO(write_table(frame, separator)), delimiter=separator)
    np.testing.assert_allclose([scope["probability"](row) for row in rows], expected, rtol=1e-9)


def fit_one_feature(cells, separator=","):
    """Return the saved model of a file with `cells` as its only feature, x, and a random label."""
    y = np.random.default_rng(0).permutation(np.arange(len(cells)) % 2)
    return fit_saved_model(write_table(pd.DataFrame({"x": cells, "y": y}), separator))


def get_scored_values(model, cells, separator=","):
    """Return the value of x that each cell was scored as."""
    scores = np.array(predict_probabilities(model, write_table(pd.DataFrame({"id": "row", "x": cells}), separator)))
    return (np.log(scores / (1 - scores)) - model.theta[1]) / model.theta[0]


@pytest.mark.parametrize("seed", range(8))
def test_a_percentage_is_never_scored_on_the_wrong_scale(seed):
    rng = np.random.default_rng(seed)
    low = 10 ** rng.uniform(-1.5, 1.3)
    points = rng.uniform(low, min(100, low * rng.uniform(3, 30)), ROW_COUNT).round(3)
    with_sign, plain = ([f"{point}{sign}" for point in points] for sign in ("%", ""))
    assert np.isnan(get_scored_values(fit_one_feature(with_sign), plain)).all()
    assert np.isnan(get_scored_values(fit_one_feature(plain), with_sign)).all()


def test_plain_number_that_may_be_a_fraction_or_a_percentage_is_not_scored():
    model = fit_one_feature([f"{point:.1f}%" for point in np.linspace(0.2, 3, ROW_COUNT)])
    np.testing.assert_allclose(get_scored_values(model, ["0.5", "0.5%", "0.005"]), [np.nan, 0.005, 0.005])


@pytest.mark.parametrize(
    ("low", "high", "cell", "expected"),
    [(0.1, 3, "1,250", 1.25), (500, 9000, "1.250", 1250), (0.5, 9000, "1.250", np.nan)],
)
def test_ambiguous_number_in_a_semicolon_file_needs_one_plausible_reading(low, high, cell, expected):
    model = fit_one_feature(np.linspace(low, high, ROW_COUNT).round(2))
    np.testing.assert_allclose(get_scored_values(model, [cell], ";"), [expected])


def test_three_decimals_in_a_tab_separated_file_use_the_saved_mark():
    model = fit_one_feature(np.linspace(0.5, 100, ROW_COUNT).round(3))
    np.testing.assert_allclose(get_scored_values(model, ["1.250", "45.125"], "\t"), [1.25, 45.125])


@pytest.mark.parametrize("pattern", ["{} {:03}", "{}'{:03}", "{} {:03} €", "({},{:03})"])
def test_the_generated_python_reads_other_thousands_separators(pattern):
    cells = [pattern.format(20 + k, 7 * k) for k in range(ROW_COUNT)]
    model = fit_one_feature(cells)
    exec(generate_python_function(model), scope := {})
    assert scope["probability"]({"x": cells[3]}) == pytest.approx(
        predict_probabilities(model, pd.DataFrame({"x": cells}))[3]
    )


def test_a_model_without_a_saved_mark_takes_the_only_plausible_reading():
    model = fit_one_feature(np.linspace(1, 9, ROW_COUNT).round(2))
    model = replace(model, features=(replace(model.features[0], decimal_mark=None),))
    np.testing.assert_allclose(get_scored_values(model, ["4,201"]), [4.201])


def test_a_count_with_a_thousands_point_is_asked_about_before_its_role():
    text = "arm,y,count\na,0,1.250\na,1,980\nb,0,12.400\nb,1,17.250\n"
    with pytest.raises(AmbiguousInputError, match=r"could be 1\.250 or 1250"):
        read_dataset(text)

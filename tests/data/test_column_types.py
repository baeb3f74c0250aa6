"""Inferring whether a column holds numbers, codes or categories."""

import json
from contextlib import suppress

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn import datasets

from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.inference.table_profile import profile_table
from logreg_lab.errors import AmbiguousInputError, InputError
from logreg_lab.export import parameters
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.reader import read_table
from logreg_lab.training.config import ModelConfig
from tests.data.helpers import fit_category_model, get_scored_levels, make_table_with_column, summarize_source
from tests.export.models import fit_model, predict_rows
from tests.helpers import SOURCE, make_patients, read_column_profile, read_dataset, to_bytes

SERIALS = np.random.default_rng(0).integers(10_000, 999_999, 120).tolist()


def to_semicolon_csv(frame):
    return frame.to_csv(index=False, sep=";", decimal=",")


@pytest.mark.parametrize(
    "cells",
    [
        [f"PC {n}" if k % 4 == 0 else n for k, n in enumerate(SERIALS)],
        [f"ston/o2. {n}" if k % 30 == 0 else n for k, n in enumerate(SERIALS)],
        [f"{n}B" if k % 9 == 0 else n for k, n in enumerate(SERIALS)],
        [f"V{n % 90}" if k % 9 == 0 else n % 90_000 / 100 for k, n in enumerate(SERIALS)],
        [f"{n:06}" for n in SERIALS],
        [f"{n % 1000:03}" for n in [7, *SERIALS]],
    ],
    ids=lambda cells: str(cells[0]),
)
def test_code_columns_are_excluded_without_dropping_rows(cells):
    dataset = read_dataset(make_table_with_column(cells))
    assert (dataset.names, len(dataset.y)) == (["size"], 120)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["unknown", "A4", *SERIALS]),
        ("x", [f"about {n}" if k % 20 == 0 else n for k, n in enumerate(SERIALS)]),
        ("x", ["0.5", "0", "01.5", "007"]),
        ("x", ["08", "09", "10", "11"]),
        ("x", ["007", *range(119)]),
        ("x", [f"{n:03}" for n in range(85, 160)]),
        ("hours", ["06", "07", "08"]),
        ("weight_kg", ["008", "054", "102"]),
    ],
)
def test_measurements_with_leading_zeros_or_stray_words_are_numeric(name, cells):
    assert read_dataset(make_table_with_column(cells, name)).names == ["size", name]


@pytest.mark.parametrize("name", ["anes96", "fair", "longley", "macrodata", "star98", "spector", "wine", "digits"])
def test_every_column_of_a_numeric_library_dataset_is_numeric(name):
    statsmodels_dataset = getattr(sm.datasets, name, None)
    frame = (
        statsmodels_dataset.load_pandas().data
        if statsmodels_dataset
        else getattr(datasets, f"load_{name}")(as_frame=True).frame
    )
    assert all(column.is_numeric for column in profile_table(read_table(to_bytes(frame)), ColumnConfig()).columns)


@pytest.mark.parametrize(
    ("name", "cells", "levels"),
    [
        ("x", ["007", "7", "012"], ("007", "7", "012")),
        ("x", ["01", "02", "03"], ("01", "02", "03")),
        ("region", ["09", "10", "11"], ("09", "10", "11")),
        ("x", ["aa", "AA", "Aa", "Aa ", "unknown", "unknown", "Unknown"], ("AA", "Aa", "aa", "unknown")),
        ("x", ["Rr"] * 60 + ["RR"] * 59 + ["rr"], ("RR", "Rr", "rr")),
        ("x", ["AaBb", "Aabb", "aaBb", "aabb"], ("AaBb", "Aabb", "aaBb", "aabb")),
        ("x", ["B", "b"], ("B", "b")),
        ("x", ["Male", "male", "Female", "female"], ("Female", "Male")),
        ("x", ["M", "m", "F", "f"], ("F", "M")),
        ("x", ["Benign", "benign", "BENIGN ", "other"], ("Benign", "other")),
        ("x", ["I", "II", "Ii", "ii", "III"], ("I", "II", "III")),
        ("x", ["AA", "aa", "AG", "ag", "GG"], ("AA", "AG", "GG")),
    ],
)
def test_case_variants_merge_unless_case_is_significant(name, cells, levels):
    dataset = read_dataset(make_table_with_column(cells, name), label="diagnosis")
    assert (dataset.features[1].levels, len(dataset.y)) == (levels, 120)


def test_import_summary_reports_merged_spellings():
    frame = make_table_with_column(["Male", "male", "Female", "FEMALE ", "other"])
    frame.loc[frame["diagnosis"].eq("benign").idxmax(), "diagnosis"] = "Benign"
    summary = summarize_source(frame)
    assert "In “x”, read “FEMALE” as “Female”; “male” as “Male”." in summary
    assert "In “diagnosis”, read “Benign” as “benign”." in summary
    assert "In “" not in summarize_source(make_table_with_column(["AA", "Aa", "aa"]))


@pytest.mark.parametrize(
    ("levels", "scored"),
    [
        (["AA", "Aa", "aa", "other"], {"aa": "aa", " Aa": "Aa", "aA": None, "OTHER": "other"}),
        (["AA", "GG"], {"AA": "AA", "Aa": "AA", "aa": "AA"}),
        (["007", "7", "012"], {"007": "007", "7": "7", "7,0": "7", "07": None, "12": "012"}),
        (["1", "125", "1000", "0.125"], {"1.000": None, "0,125": "0.125", "125,000": "125"}),
        (["+", "-"], {"-": "-", "+": "+"}),
    ],
)
def test_level_matching_ignores_other_rows(levels, scored):
    model = fit_category_model(make_table_with_column(levels))
    assert get_scored_levels(model, scored) == list(scored.values())
    assert [get_scored_levels(model, [cell])[0] for cell in scored] == list(scored.values())


def test_levels_and_labels_follow_the_files_decimal_mark():
    source = to_semicolon_csv(make_table_with_column(["1.000", "0,125", "250", "1000"]))
    assert fit_category_model(source).features[1].levels == ("0.125", "250", "1000")
    source = to_semicolon_csv(make_table_with_column(["1.000", "500"]))
    assert read_dataset(source, label="x").label.classes == ("500", "1000")
    assert read_dataset(source, label="x", negative=("1.000",)).label.classes == ("1000", "500")


def test_predicted_class_keeps_its_leading_zeros():
    model = fit_model(make_table_with_column(["007", "7"]).drop(columns="diagnosis"), ModelConfig(), label="x")[1]
    assert {row[-1] for row in predict_rows(model, "size\n-900\n900\n")[1:]} == {"007", "7"}


@pytest.mark.parametrize("config", [{"label": "diagnosis", "categorical": ("x",)}, {"label": "x"}])
def test_an_ambiguous_level_asks_for_the_decimal_mark(config):
    source = to_semicolon_csv(make_table_with_column(["250", "1.500"]).assign(size=np.arange(120) % 17))
    with pytest.raises(InputError, match=r"Line 3 has “1.500” in “x”, which could be 1.500 or 1500"):
        read_dataset(source, **config)
    dataset = read_dataset(source, ReadOptions(decimal="comma"), **config)
    assert "x=1500" in dataset.names or dataset.label.positive == ("1500",)


def test_format_1_model_matches_its_saved_level_names():
    problem, _ = fit_model(
        make_table_with_column(["1", "250", "0,125 "]), ModelConfig(l2=1.0), label="diagnosis", categorical=("x",)
    )
    document = json.loads(
        parameters.serialize_parameters(parameters.build_from_optimum(problem, SOURCE)).replace(b'"0.125"', b'"0,125"')
    )
    document["features"] = [{key: feature[key] for key in ("column", "levels")} for feature in document["features"]]
    model = parameters.parse_parameters(json.dumps(document | {"format_version": 1}).encode()).model
    assert get_scored_levels(model, ["1.000", "0,125", "250"]) == ["1", "0,125", "250"]


@pytest.mark.parametrize("m", [6, 120, 5000])
@pytest.mark.parametrize("cell", ["4155550123", "-87654321"])
def test_import_summary_reports_an_extreme_cell(m, cell):
    frame = make_table_with_column(np.arange(m) % 40 / 2, m=m).assign(diagnosis=np.arange(m) % 2)
    frame.loc[3, "x"] = cell
    assert f"Line 5 has “{cell}” in “x”, which is far beyond" in summarize_source(frame, keep=("x",))
    frame.loc[3, "size"] = np.nan
    assert "far beyond" not in summarize_source(frame)


def summarize_skewed_table(seed):
    """Return the import summary of a random table of heavy-tailed columns, or None if it raises a question."""
    rng, m = np.random.default_rng(seed), 5000
    skewed = {
        "income": rng.lognormal(10, 2, m).round(),
        "wealth": rng.pareto(1.2, m),
        "gains": rng.lognormal(8, 1.5, m).round() * (rng.random(m) < 0.03),
        "dose": rng.choice([0, 0.1, 1, 1000], m),
    }
    with suppress(AmbiguousInputError):
        return summarize_source(make_patients(m=m).assign(**skewed))


@pytest.mark.slow
def test_skewed_values_are_not_reported_as_extreme():
    summaries = [*filter(None, map(summarize_skewed_table, range(5)))]
    assert len(summaries) >= 3
    assert not any("far beyond" in summary for summary in summaries)


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("\t", ",")])
@pytest.mark.parametrize("first", [0, 700])
def test_non_numeric_cells_do_not_reduce_precision(separator, mark, first):
    values = np.random.default_rng(0).normal(size=1000) * 1000
    cells = [repr(value).replace(".", mark) for value in values.tolist()]
    cells[first : first + 6] = "", "NA", " ", "not done", "inf", f" {cells[first + 5]} "
    values[first : first + 5] = np.nan
    rows = "".join(f"{cell}{separator}{k % 2}\r\n" for k, cell in enumerate(cells))
    np.testing.assert_array_equal(read_column_profile(f"x{separator}y\r\n{rows}", "x").values, values)

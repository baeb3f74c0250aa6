"""What a file declares about its columns takes precedence over what their cells suggest."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from logreg_lab.data.canvas import CANVAS_NAME
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.samples import SAMPLES
from logreg_lab.export.python_code import generate_python_function
from logreg_lab.readers.options import ReadOptions
from tests.data.helpers import catch_question, summarize_source
from tests.data.test_quality_checks import answer_first
from tests.data.test_schema_properties import fit_saved_model
from tests.export.models import predict_probabilities, predict_rows
from tests.helpers import make_patients, read_dataset
from tests.readers.files import write_workbook

pytestmark = pytest.mark.usefixtures("in_process_stata_reader")

FRAME = make_patients().drop(columns="clinic")
CODES = 1 + np.arange(120) % 3


@pytest.fixture
def write_spss(tmp_path):
    """A function that returns a DataFrame as the bytes of an SPSS file with the given pyreadstat metadata."""

    def write(frame, **metadata):
        pyreadstat.write_sav(frame, path := tmp_path / "table.sav", **metadata)
        return path.read_bytes()

    return write


def test_nominal_codes_are_categories(write_spss):
    content = write_spss(FRAME.assign(site=CODES), variable_measure={"site": "nominal"})
    assert read_dataset(content).names == ["size", "age", "site=2", "site=3"]


def test_nominal_codes_can_be_made_numbers(write_spss):
    content = write_spss(FRAME.assign(site=CODES), variable_measure={"site": "nominal"})
    assert read_dataset(content, numeric=("site",)).names == ["size", "age", "site"]


@pytest.mark.parametrize(
    "labels",
    [{8: "Don't know"}, {1: "Low", 7: "High", 8: "Don't know"}, {1: "Low", 7: "High", 88: "Ei tietoa"}],
    ids=str,
)
def test_a_labelled_value_beyond_the_scale_is_asked_about(write_spss, labels):
    trust = np.resize([*range(1, 8), max(labels)], 120)
    content = write_spss(FRAME.assign(trust=trust), variable_value_labels={"trust": labels})
    dataset = answer_first(content, f"labelled “{labels[max(labels)]}”")
    assert (dataset.rows_dropped, dataset.X[:, 2].max()) == (15, 7)


def test_a_scale_labelled_at_both_ends_raises_no_question(write_spss):
    content = write_spss(
        FRAME.assign(trust=np.resize(range(1, 8), 120)), variable_value_labels={"trust": {1: "a", 7: "b"}}
    )
    assert read_dataset(content).rows_dropped == 0


@pytest.mark.parametrize("extra", [{}, {9: "Refused"}], ids=str)
@pytest.mark.parametrize(("zero", "one", "event"), [("Left", "Stayed", "Stayed"), ("Yes", "No", "Yes")])
def test_class_coded_1_is_positive_unless_its_value_label_is_no(write_spss, extra, zero, one, event):
    frame = FRAME.assign(diagnosis=(np.arange(120) % 4 > 0).astype(int))
    content = write_spss(frame, variable_value_labels={"diagnosis": {0: zero, 1: one} | extra})
    assert read_dataset(content).label.positive == (event,)


def test_a_code_that_is_also_another_codes_label_is_not_scored(write_spss):
    content = write_spss(FRAME.assign(dose=CODES), variable_value_labels={"dose": {1: "2", 2: "5", 3: "20"}})
    model = fit_saved_model(content)
    code, label, ambiguous = predict_probabilities(model, "size,age,dose\n3,50,3\n3,50,20\n3,50,2\n")
    assert code == label
    assert np.isnan(ambiguous)


def test_a_labelled_file_scores_as_it_did_in_training(write_spss):
    content = write_spss(FRAME.assign(dose=CODES), variable_value_labels={"dose": {1: "2", 2: "5", 3: "20"}})
    model = fit_saved_model(content)
    np.testing.assert_allclose(
        predict_probabilities(model, content), 1 / (1 + np.exp(-model.compute_z(read_dataset(content).X)))
    )


def test_parquet_types_and_index_are_followed():
    frame = FRAME.assign(site=pd.Categorical(CODES), stay=pd.to_timedelta(10 * CODES + np.arange(120) % 7, "h"))
    dataset = read_dataset(frame.set_index(pd.Index(np.arange(120) * 7 % 31, name="wug")).to_parquet())
    assert dataset.names == ["size", "age", "site=2", "site=3", "stay"]
    assert (dataset.left_out, dataset.X[2, 4], dataset.features[3].unit) == ({"wug": "the index"}, 32, "h")


def test_a_stored_duration_converts_to_the_models_unit():
    model = fit_saved_model(FRAME.assign(age=FRAME["age"].map("{} days".format)))
    stored = pd.DataFrame({"size": [3.0], "age": pd.to_timedelta([50], "D")}).to_parquet()
    assert predict_probabilities(model, stored) == pytest.approx(predict_probabilities(model, "size,age\n3,50\n"))


def test_a_stored_duration_converts_to_the_chosen_unit():
    content = FRAME.assign(age=pd.to_timedelta(FRAME["age"], "D")).to_parquet()
    np.testing.assert_allclose(read_dataset(content, unit=(("age", "days"),)).X[:, 1], FRAME["age"])


def test_a_spreadsheet_error_in_a_tick_column_is_missing():
    rows = [[*FRAME.columns, "smoker"], *([*row, ["x", None, "#N/A"][k % 3]] for k, row in enumerate(FRAME.to_numpy()))]
    assert read_dataset(write_workbook(rows)).rows_dropped == 40


def test_hidden_rows_and_columns_are_reported():
    book = openpyxl.load_workbook(io.BytesIO(write_workbook([[*FRAME.columns], *FRAME.to_numpy().tolist()])))
    book.active.row_dimensions[5].hidden = book.active.column_dimensions["B"].hidden = True
    book.save(content := io.BytesIO())
    summary = summarize_source(content.getvalue())
    assert "other rows: line 5." in summary
    assert "other columns: “age”." in summary


def test_weight_name_without_word_separators_is_asked_about():
    frame = FRAME.assign(persweight=1, finalwgt=np.random.default_rng(0).lognormal(9, 0.8, 120).round())
    assert catch_question(frame).fixes[0].changes == {ColumnConfig.weight: "finalwgt"}


HEADERLESS = FRAME.assign(diagnosis=(FRAME["diagnosis"] == "malignant").astype(int)).to_csv(index=False, header=False)
RENAMES = ReadOptions(rename=(("column_1", "Size"), ("column_3", "Relapse")))


def test_renaming_changes_only_the_names():
    dataset = read_dataset(HEADERLESS, RENAMES, rename_class=(("1", "relapsed"), ("0", "well")))
    assert (dataset.names, dataset.label.names) == (["Size", "column_2"], ("well", "relapsed"))
    np.testing.assert_array_equal(dataset.X, read_dataset(HEADERLESS).X)


@pytest.mark.parametrize("rows", ["6,80\n1,30\n", "column_2,Size\n80,6\n30,1\n"])
def test_a_renamed_model_scores_under_either_name(rows):
    model = fit_saved_model(HEADERLESS, options=RENAMES, rename_class=(("1", "relapsed"), ("0", "well")))
    assert [row[-1] for row in predict_rows(model, rows)[1:]] == ["relapsed", "well"]


@pytest.mark.parametrize("renames", [(("size", "age"), ("age", "size")), (("size", "x"), ("age", "size"))], ids=str)
def test_renaming_to_another_columns_name_does_not_change_scores(renames):
    model, expected = (
        fit_saved_model(FRAME, options=ReadOptions(rename=renames)),
        predict_probabilities(fit_saved_model(FRAME), FRAME),
    )
    assert predict_probabilities(model, FRAME) == pytest.approx(expected)
    exec(generate_python_function(model), scope := {})
    assert scope["probability"](FRAME.iloc[0]) == pytest.approx(expected[0])


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != CANVAS_NAME])
def test_the_schema_covers_every_column(name):
    dataset, header = read_dataset(content := SAMPLES[name].content()), content.decode().partition("\n")[0]
    assert {schema.column for schema in (*dataset.features, *dataset.other_columns)} == set(header.split(","))

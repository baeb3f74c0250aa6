"""A `Model`: scoring, the summary, display, saving and loading."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

from logreg_lab import InputError, fit_model, load_model
from logreg_lab.cli import main
from tests.export.parameters.files import FIXTURE_DIRECTORY
from tests.helpers import MARKUP_NAMES, make_patients, make_patients_with_markup
from tests.ui.app import App

PATIENTS = make_patients().set_axis(range(500, 620))
IS_MALIGNANT = PATIENTS["diagnosis"] == "malignant"
UNSCORABLE = pd.DataFrame({"size": [2.0, np.nan, 2.0], "age": 50, "clinic": ["east", "east", "south"]}, list("abc"))
LABELS = {
    "text": PATIENTS["diagnosis"],
    "digits": IS_MALIGNANT.astype(int).astype(str),
    "object": IS_MALIGNANT.astype(object),
    "bool": IS_MALIGNANT,
    "int8": IS_MALIGNANT.astype("int8") * 2 - 1,
    "float": IS_MALIGNANT.astype(float),
    "arrow": IS_MALIGNANT.astype("bool[pyarrow]"),
    "nullable": IS_MALIGNANT.astype("Int64"),
    "category": PATIENTS["diagnosis"].astype(pd.CategoricalDtype(["unknown", "malignant", "benign"], ordered=True)),
}


@pytest.fixture(scope="module")
def model():
    return fit_model(PATIENTS)


@pytest.fixture(scope="module")
def oracle():
    inputs = pd.get_dummies(PATIENTS.drop(columns="diagnosis"), drop_first=True, dtype=float).assign(intercept=1.0)
    return sm.Logit(IS_MALIGNANT, inputs).fit(disp=False)


def predict_with_cli(model_path, frame, directory):
    """Return the CLI's predictions for `frame` as a CSV file."""
    frame.to_csv(directory / "rows.csv", index=False)
    assert main(["predict", str(model_path), str(directory / "rows.csv"), "-o", str(directory / "out.csv")]) == 0
    return pd.read_csv(directory / "out.csv")


def test_probabilities_match_statsmodels(model, oracle):
    assert model.predict_proba(PATIENTS) == approx(np.column_stack([1 - oracle.predict(), oracle.predict()]))


def test_summary_matches_statsmodels(model, oracle):
    expected = [oracle.params, oracle.bse, oracle.pvalues, np.exp(oracle.params), np.exp(oracle.conf_int())]
    assert model.summary().to_numpy() == approx(np.column_stack(expected), rel=1e-5)


def test_summary_is_indexed_by_term(model):
    assert model.summary().index.tolist() == ["size", "age", "clinic=north", "clinic=west", "intercept (b)"]


def test_converged_run_has_the_standard_errors_of_the_optimum(oracle):
    summary = fit_model(PATIENTS, solver="descent").summary()
    assert summary["standard_error"].tolist() == approx(oracle.bse.tolist(), rel=1e-5)


def test_penalized_summary_has_no_inference():
    assert fit_model(PATIENTS, l2=1).summary().dropna(axis=1).columns.tolist() == ["coefficient", "odds_ratio"]


def test_firth_summary_has_profile_intervals():
    model = fit_model(PATIENTS, solver="firth", statistics=True)
    interval = model.summary().loc["size", ["odds_ratio_low", "odds_ratio_high"]]
    assert interval.tolist() == approx(np.exp(model.statistics["intervals"]["size"]))


def test_loaded_firth_model_has_no_wald_tests(tmp_path):
    fit_model(PATIENTS, solver="firth", output=tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").summary()["p_value"].isna().all()


def test_features_are_found_by_name(model):
    shuffled = PATIENTS[["clinic", "age", "size"]].assign(notes=[[1]] * 120).rename(columns={"age": "AGE"})
    assert model.predict_proba(shuffled) == approx(model.predict_proba(PATIENTS))


def test_column_can_be_renamed_for_scoring(model):
    frame = PATIENTS.rename(columns={"age": "years"})
    assert model.predict_proba(frame, rename={"years": "age"}) == approx(model.predict_proba(PATIENTS))


def test_absent_feature_is_an_input_error(model):
    with pytest.raises(InputError, match="The DataFrame has no column “age”"):
        model.predict(PATIENTS.drop(columns="age"))


def test_no_rows_give_no_probabilities(model):
    assert model.predict_proba(PATIENTS[:0]).shape == (0, 2)


def test_unscorable_rows_have_nan_probabilities(model):
    assert np.isnan(model.predict_proba(UNSCORABLE)).tolist() == [[False, False], [True, True], [True, True]]


def test_prediction_table_gives_the_reasons(model):
    reasons = model.predict_table(UNSCORABLE)["not_scored_because"].dropna().to_dict()
    assert reasons == {"b": "“size” is missing", "c": "“clinic” is not a value seen in training"}


def test_prediction_intervals_match_statsmodels(model, oracle):
    actual = model.predict_table(PATIENTS, intervals=True)[["probability_low", "probability_high"]]
    assert actual.to_numpy() == approx(oracle.get_prediction().conf_int(), rel=1e-5)


def test_penalized_model_refuses_intervals():
    with pytest.raises(InputError, match="no intervals"):
        fit_model(PATIENTS, l2=1).predict_table(PATIENTS, intervals=True)


@pytest.mark.parametrize("is_reloaded", [False, True])
@pytest.mark.parametrize("label", LABELS.values(), ids=LABELS)
def test_predictions_have_the_values_and_dtype_of_the_label(label, is_reloaded, oracle, tmp_path):
    model = fit_model(PATIENTS.assign(diagnosis=label), output=tmp_path / "model.json")
    if is_reloaded:
        model = load_model(tmp_path / "model.json")
    expected = label.iloc[np.where(oracle.predict() >= 0.5, IS_MALIGNANT.argmax(), IS_MALIGNANT.argmin())]
    pd.testing.assert_series_equal(model.predict(PATIENTS), expected.set_axis(PATIENTS.index))


@pytest.mark.parametrize("label", [*LABELS.values(), IS_MALIGNANT.astype("Sparse[int]")], ids=[*LABELS, "sparse"])
def test_unscorable_rows_have_missing_predictions(label):
    assert fit_model(PATIENTS.assign(diagnosis=label)).predict(UNSCORABLE).isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("negative", "positive"), [(False, True), (0, 1), (0.5, 1.5), ("01", "02"), ("benign", "malignant")]
)
def test_classes_from_a_file_have_the_type_that_their_text_shows(negative, positive, tmp_path):
    PATIENTS.assign(diagnosis=np.where(IS_MALIGNANT, positive, negative)).to_csv(tmp_path / "rows.csv", index=False)
    assert repr(fit_model(tmp_path / "rows.csv").classes) == repr([negative, positive])


def test_merged_classes_are_text():
    frame = PATIENTS.assign(diagnosis=IS_MALIGNANT * (1 + PATIENTS["age"] % 2))
    assert fit_model(frame, label="diagnosis", negative=0).classes == ["0", "1 or 2"]


def test_cli_scores_with_a_model_from_a_data_frame(model, oracle, tmp_path):
    model.save(tmp_path / "model.json")
    predictions = predict_with_cli(tmp_path / "model.json", PATIENTS, tmp_path)
    assert predictions["probability"].tolist() == approx(oracle.predict())


def test_cli_repeats_an_analysis_from_a_data_frame(tmp_path):
    model = fit_model(PATIENTS, l2=2, exclude="age", output=tmp_path / "model.json")
    PATIENTS.to_csv(tmp_path / "rows.csv", index=False)
    main(["fit", str(tmp_path / "rows.csv"), "--like", str(tmp_path / "model.json"), "-o", str(tmp_path / "new.json")])
    pd.testing.assert_frame_equal(load_model(tmp_path / "new.json").summary(), model.summary())


@pytest.mark.parametrize("path", sorted(FIXTURE_DIRECTORY.glob("parameters-v*.json")), ids=lambda path: path.name)
def test_released_format_scores_as_in_the_cli_after_saving_again(path, tmp_path):
    expected = predict_with_cli(path, PATIENTS.assign(income=1000 * PATIENTS["age"], share="40%"), tmp_path)
    load_model(path).save(tmp_path / "copy.json")
    actual = load_model(tmp_path / "copy.json").predict_table(tmp_path / "rows.csv")
    pd.testing.assert_frame_equal(actual[["probability", "prediction"]], expected[["probability", "prediction"]])


def test_statistics_survive_saving(tmp_path):
    model = fit_model(PATIENTS, statistics=True, folds=3, output=tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").statistics == json.loads(json.dumps(model.statistics))


def test_loading_an_unconverged_run_warns(tmp_path):
    with pytest.warns(RuntimeWarning):
        fit_model(PATIENTS, iterations=2, output=tmp_path / "model.json")
    with pytest.warns(RuntimeWarning, match="come from a run that was"):
        load_model(tmp_path / "model.json")


def test_model_can_be_pickled(model):
    assert pickle.loads(pickle.dumps(model)).predict_proba(PATIENTS) == approx(model.predict_proba(PATIENTS))


@pytest.mark.parametrize("text", ["“malignant” (positive)", "clinic=west", "120 rows used", "Converged."])
def test_repr_describes_the_model(model, text):
    assert text in repr(model)


def test_html_has_a_row_for_the_header_and_each_parameter(model):
    assert model._repr_html_().count("<tr>") == 6


def test_html_escapes_names():
    model = fit_model(make_patients_with_markup(), label=MARKUP_NAMES[3], positive=MARKUP_NAMES[0])
    assert "<b>**" not in model._repr_html_()


@pytest.mark.slow
def test_app_scores_with_a_model_from_a_data_frame(model, oracle, tmp_path):
    model.save(tmp_path / "model.json")
    app = App().open_page("Predict").upload_file((tmp_path / "model.json").read_bytes(), "A parameters file")
    predictions = app.upload_file(PATIENTS, "Upload rows").download_csv("Download predictions")
    assert predictions["probability"].tolist() == approx(oracle.predict())


def test_repeated_feature_name_is_rejected_in_scoring():
    with pytest.raises(InputError, match="more than one column named “size”"):
        fit_model(PATIENTS).predict_proba(pd.concat([PATIENTS["size"] / 2, PATIENTS], axis=1))


def test_repeated_name_in_training_scores_both_columns():
    frame = PATIENTS.rename(columns={"age": "size"})
    assert fit_model(frame).predict_proba(frame) == approx(fit_model(PATIENTS).predict_proba(PATIENTS))

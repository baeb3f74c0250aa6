"""Cross-validation with `fit --folds`."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from logreg_core.sampling import assign_folds
from tests.analysis.commands import run_failing_fit, run_fit
from tests.analysis.survey import SEPARATED_SURVEY, SURVEY, encode_inputs

SURVEY_WITH_BLANKS = SURVEY.assign(spend=SURVEY["spend"].mask(SURVEY.index % 4 == 0))
SKLEARN_SCORERS = {"auc": "roc_auc", "accuracy": "accuracy", "sensitivity": "recall", "log_loss": "neg_log_loss"}


@pytest.mark.parametrize(
    ("table", "flags", "l2"),
    [(SURVEY, "", 0), (SURVEY_WITH_BLANKS, "--impute", 0), (SURVEY_WITH_BLANKS, "--impute --l2 30", 30)],
    ids=["plain", "imputed", "imputed-l2"],
)
def test_metrics_match_a_leak_free_sklearn_pipeline(tmp_path, table, flags, l2):
    actual = run_fit(tmp_path, table, f"--folds 4 {flags}").parameters["cross_validation"]

    estimator = LogisticRegression(alpha=l2, solver="newton-cholesky", tol=1e-11)
    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), estimator)
    y = table["left"].to_numpy()
    splitter = PredefinedSplit(assign_folds(y, 4, 0))
    scores = cross_validate(pipeline, encode_inputs(table), y, cv=splitter, scoring=SKLEARN_SCORERS)
    for key in SKLEARN_SCORERS:
        expected = np.abs(scores[f"test_{key}"])
        assert actual[key] == {
            "mean": approx(expected.mean()),
            "sd": approx(expected.std(ddof=1)),
            "by_fold": approx(expected),
        }


@pytest.mark.parametrize("weight_flag", ["--count", "--weight"])
def test_warm_started_folds_match_folds_fitted_from_scratch(tmp_path, weight_flag):
    def compute_fold_losses(extra_flags):
        table = SURVEY.assign(n=SURVEY.index % 3 + 1)
        output = run_fit(tmp_path, table, f"--label left {weight_flag} n --folds 3 {extra_flags}")
        return output.parameters["cross_validation"]["log_loss"]["by_fold"]

    # A negligible penalty disables the warm start.
    assert compute_fold_losses("") == approx(compute_fold_losses("--l2 1e-9"))


def test_fold_without_an_optimum_falls_back_to_firth(tmp_path):
    table = SEPARATED_SURVEY.copy()
    table.loc[table.index[table["left"] == 0][0], "plan"] = "trial"  # without this row, the table is separated
    parameters, messages = run_fit(tmp_path, table, "--folds 5")
    assert parameters["cross_validation"]["separated"] == 1
    assert "For 1 fold, the other rows had no optimum, so Firth's fit was used" in messages


def test_too_many_folds_are_refused_with_the_largest_valid_count(tmp_path):
    rows = SEPARATED_SURVEY[["age", "left"]]
    four_positives = pd.concat([rows[rows["left"] == 0], rows[rows["left"] == 1][:4]])
    message = run_failing_fit(tmp_path, four_positives, "--folds 9")
    assert "4 cases of “left = 1”" in message
    assert "--folds 4" in message

"""The output of `logreg-lab predict`."""

import io

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from tests.helpers import make_patients


def test_probabilities_agree_with_statsmodels(run_command):
    expected = smf.logit("I(1 * (diagnosis == 'malignant')) ~ size + age + clinic", make_patients()).fit(disp=0)
    run_command("fit patients.csv -o model.json")
    predictions = pd.read_csv(io.StringIO(run_command("predict model.json patients.csv").stdout))
    np.testing.assert_allclose(predictions["probability"], expected.predict())


def test_unfinished_run_gives_a_warning(run_command):
    run_command("fit patients.csv --iterations 2 -o model.json")
    result = run_command("predict model.json patients.csv")
    assert result.exit_status == 0
    assert "come from a run that was unfinished" in result.stderr


def test_exact_fit_gives_no_warning(run_command):
    run_command("fit patients.csv -o model.json")
    result = run_command("predict model.json patients.csv")
    assert result.exit_status == 0
    assert "come from a run" not in result.stderr

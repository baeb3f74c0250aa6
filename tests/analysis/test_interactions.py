"""The `--interaction` flag, and interactions in generated code."""

import pytest
from pytest import approx
from scipy.special import expit

from logreg_lab.export.csv_files import build_training_rows_csv
from logreg_lab.export.python_code import generate_python_function
from logreg_lab.export.sklearn_script import TRAINING_ROWS_FILE, generate_sklearn_script
from logreg_lab.training.config import ModelConfig
from tests.analysis.commands import run_failing_fit, run_fit
from tests.analysis.survey import SURVEY
from tests.export.models import fit_model


def test_interaction_with_an_excluded_feature_is_dropped_with_a_message(tmp_path):
    parameters, messages = run_fit(tmp_path, SURVEY, "--interaction sex plan --exclude plan")
    assert parameters["terms"][-1] == "sex=m"
    assert "“sex” and “plan” cannot interact" in messages


@pytest.mark.parametrize(("columns", "reason"), [("age age", "itself"), ("age height", "no column “height”")])
def test_invalid_interaction_is_refused(tmp_path, columns, reason):
    assert reason in run_failing_fit(tmp_path, SURVEY, f"--interaction {columns}")


@pytest.fixture(scope="module", params=[ModelConfig(), ModelConfig(firth=True)], ids=["exact", "firth"])
def problem_and_model(request):
    return fit_model(SURVEY, request.param, interaction=(("sex", "plan"), ("age", "plan")))


def test_generated_python_function_includes_interactions(problem_and_model):
    problem, model = problem_and_model
    namespace = {}
    exec(generate_python_function(model), namespace)
    probabilities = [namespace["probability"](row) for row in SURVEY.to_dict("records")]
    assert probabilities == approx(expit(model.compute_z(problem.dataset.X)))


def test_generated_sklearn_script_includes_interactions(problem_and_model, tmp_path, monkeypatch):
    problem, model = problem_and_model
    monkeypatch.chdir(tmp_path)
    (tmp_path / TRAINING_ROWS_FILE).write_bytes(build_training_rows_csv(problem))
    namespace = {}
    exec(generate_sklearn_script(problem), namespace)
    assert len(namespace["w"]) == 9
    assert [*namespace["w"], namespace["b"]] == approx(model.theta, abs=1e-6)

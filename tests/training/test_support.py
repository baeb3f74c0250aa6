"""A level or a combination of levels without training rows gets no probability, and is named."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from logreg_lab.analysis.effects import compute_effects
from logreg_lab.errors import InputError
from logreg_lab.export.parameters import build_from_optimum, parse_parameters, serialize_parameters
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import build_problem
from tests.analysis.commands import predict_with_intervals, run_fit
from tests.analysis.survey import SURVEY
from tests.export.models import fit_model, predict_probabilities, predict_rows
from tests.helpers import SOURCE, read_dataset
from tests.ui.app import App

INTERACTION = (("sex", "plan"),)
ALL_CELLS = pd.DataFrame(
    [{"age": 40, "spend": 40, "plan": plan, "sex": sex} for plan in ("basic", "plus", "top") for sex in "fm"]
)
EMPTY_CELL_REASON = "there are no training rows where “plan” is “top” and “sex” is “m”"


def drop_cell(plan, sex):
    """Return SURVEY without the rows that have both `plan` and `sex`."""
    return SURVEY[(SURVEY["plan"] != plan) | (SURVEY["sex"] != sex)]


def hold_out_plan(plan, **column_config):
    """Return the survey's problem, with exactly the rows of `plan` held out."""
    holdout_counts = (SURVEY["plan"] == plan).to_numpy(float)
    return build_problem(read_dataset(SURVEY, **column_config), ModelConfig(), holdout_counts)


def build_parameters_document(problem):
    """Return the parameters file of the optimum of `problem`, as a parsed JSON document."""
    return json.loads(serialize_parameters(build_from_optimum(problem, SOURCE)))


def parse_model(document):
    return parse_parameters(json.dumps(document).encode()).model


def find_unscored_cells(model, rows=ALL_CELLS):
    """Return the [plan, sex] of each of `rows` for which `model` predicts NaN."""
    return rows.loc[np.isnan(predict_probabilities(model, rows)), ["plan", "sex"]].to_numpy().tolist()


@pytest.mark.parametrize(
    "model_config", [ModelConfig(), ModelConfig(l2=1.0), ModelConfig(firth=True)], ids=["plain", "l2", "firth"]
)
@pytest.mark.parametrize("cell", [["basic", "f"], ["basic", "m"], ["top", "m"]], ids=str)
def test_empty_cell_of_an_interaction_is_not_scored(cell, model_config):
    problem, _ = fit_model(drop_cell(*cell), model_config, interaction=INTERACTION)
    assert find_unscored_cells(parse_model(build_parameters_document(problem))) == [cell]


def test_empty_cell_is_scored_by_an_additive_model():
    _, model = fit_model(drop_cell("top", "m"), ModelConfig())
    assert find_unscored_cells(model) == []


def test_empty_cell_of_a_two_valued_number_is_not_scored():
    def encode_sex(table):
        return table.assign(sex=table["sex"].map({"f": 1, "m": 2}))

    problem, _ = fit_model(encode_sex(drop_cell("top", "m")), ModelConfig(), interaction=INTERACTION)
    assert find_unscored_cells(parse_model(build_parameters_document(problem)), encode_sex(ALL_CELLS)) == [["top", 2]]


def test_empty_cell_of_a_polynomial_product_is_unsupported():
    table = drop_cell("top", "m")
    table = table.assign(plan=(table["plan"] == "top").astype(int), sex=(table["sex"] == "m").astype(int))
    _, model = fit_model(table, ModelConfig(degree=2))
    assert model.unsupported == ((("plan", 1.0), ("sex", 1.0)),)


@pytest.mark.parametrize("plan", ["basic", "top"])
def test_level_only_in_held_out_rows_is_not_scored(plan):
    assert find_unscored_cells(parse_model(build_parameters_document(hold_out_plan(plan)))) == [
        [plan, "f"],
        [plan, "m"],
    ]


@pytest.mark.parametrize("plan", ["basic", "top"])
def test_unsupported_level_is_inferred_for_a_file_that_does_not_list_it(plan):
    document = build_parameters_document(hold_out_plan(plan))
    del document["unsupported"]
    assert find_unscored_cells(parse_model(document)) == [[plan, "f"], [plan, "m"]]


def test_unsupported_level_is_not_listed_again_for_its_cells():
    assert build_parameters_document(hold_out_plan("top", interaction=INTERACTION))["unsupported"] == [{"plan": "top"}]


@pytest.mark.parametrize(
    "entries", [None, [{}], [[]], [{"size": "top"}], [{"plan": "gold"}], [{"age": "top"}], [{"age": 10**400}]]
)
def test_damaged_list_of_unsupported_combinations_is_refused(entries):
    with pytest.raises(InputError, match="damaged"):
        parse_model(build_parameters_document(hold_out_plan("top")) | {"unsupported": entries})


def test_unscored_row_names_its_combination():
    _, model = fit_model(drop_cell("top", "m"), ModelConfig(), interaction=INTERACTION)
    assert predict_rows(model, ALL_CELLS)[-1][-1] == EMPTY_CELL_REASON


def test_predict_command_gives_no_interval_for_an_empty_cell(tmp_path):
    run_fit(tmp_path, drop_cell("top", "m"), "--interaction sex plan")
    scored = predict_with_intervals(tmp_path, ALL_CELLS)
    assert list(scored["probability_low"].isna()) == [False, False, False, False, False, True]


def test_report_names_an_empty_cell(tmp_path):
    run_fit(tmp_path, drop_cell("basic", "f"), "--interaction sex plan --report report.html")
    assert "no training rows where “plan” is “basic” and “sex” is “f”" in (tmp_path / "report.html").read_text("utf-8")


def test_effect_size_ignores_an_empty_cell():
    table = drop_cell("top", "m")[["plan", "sex", "left"]]
    problem, _ = fit_model(table, ModelConfig(), interaction=INTERACTION)
    rates = table.pivot_table("left", "sex", "plan")
    assert compute_effects(problem)[0].probability_range == approx((rates.max(axis=1) - rates.min(axis=1)).max())


def open_effects_with_empty_cell():
    """Return an app session on the Evaluate page, with a sex × plan interaction whose cell (top, m) has no rows."""
    app = App("Evaluate", question="matters", solver="newton").upload_file(drop_cell("top", "m"))
    return app.set_value("The effect of", "sex").set_value("depends on", "plan").click("Add the interaction")


@pytest.fixture(scope="module")
def effects_page():
    return open_effects_with_empty_cell()


@pytest.mark.slow
def test_effect_plot_omits_an_empty_cell(effects_page):
    chart = effects_page.get_chart("plan")
    assert [len(chart[name]) for name in ("sex = f", "sex = m")] == [3, 2]


@pytest.mark.slow
def test_effect_plot_names_an_empty_cell(effects_page):
    assert EMPTY_CELL_REASON.removeprefix("there ") in effects_page.get_chart("sex").note


@pytest.mark.slow
def test_typed_case_in_an_empty_cell_gets_no_probability():
    app = open_effects_with_empty_cell().open_page("Predict").set_value("plan", "top").set_value("sex", "m")
    assert EMPTY_CELL_REASON in app.notices[0]
    assert "95% interval from" not in app.text

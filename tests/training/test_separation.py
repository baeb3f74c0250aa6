"""The explanation of why no optimum exists."""

import numpy as np
import pandas as pd
import pytest

from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import build_problem
from tests.helpers import make_patients, read_dataset


@pytest.mark.parametrize(
    ("single_class_levels", "dosed_count", "expected_phrases"),
    [
        ([("annex", 3, "malignant")], 0, ["where “clinic” is “annex” (3 rows, all “malignant”). So no optimum"]),
        ([("zoo", 1, "benign")], 0, ["where “clinic” is “zoo” (1 row, “benign”). So no optimum"]),
        (
            [("annex", 3, "malignant"), ("zoo", 2, "benign")],
            0,
            ["“annex” (3 rows, all “malignant”)", "“zoo” (2 rows, all “benign”)"],
        ),
        (
            [("annex", 3, "benign")],
            4,
            ["“annex” (3 rows, all “benign”)", "4 rows are perfectly predicted by “dose” (quasi"],
        ),
    ],
)
def test_explanation_names_exactly_the_single_class_levels(single_class_levels, dosed_count, expected_phrases):
    patients = make_patients().assign(dose=0.0)
    frames = [patients]
    for level, row_count, diagnosis in single_class_levels:
        frames.append(patients[:row_count].assign(clinic=level, diagnosis=diagnosis))
    frames.append(patients[:dosed_count].assign(dose=np.arange(dosed_count) + 1.5, diagnosis="malignant"))
    reason = build_problem(read_dataset(pd.concat(frames), label="diagnosis"), ModelConfig()).no_optimum_reason
    for phrase in expected_phrases:
        assert phrase in reason
    for mixed_level in ("east", "north", "west"):
        assert mixed_level not in reason


def test_single_class_level_of_grouped_data_is_counted_in_cases():
    table = pd.DataFrame({"site": ["a", "b", "c"], "ill": [3, 0, 5], "n": [9, 14, 8]})
    problem = build_problem(read_dataset(table, label="ill", trials="n"), ModelConfig())
    assert "“site” is “b” (14 cases, all “not ill”)" in problem.no_optimum_reason

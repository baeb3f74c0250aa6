"""Choosing the label, the positive class and the features."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from logreg_core import fit_exact
from logreg_lab.data.config import ColumnConfig
from logreg_lab.errors import AmbiguousInputError, InputError
from tests.helpers import load_sample, make_patients, read_dataset


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("0", "1"),
        ("2", "4"),
        ("-1", "1"),
        ("False", "True"),
        ("no", "yes"),
        ("B", "M"),
        ("None", "Tumor"),
        ("-", "+"),
        ("Absence", "Presence"),
        ("tested_negative", "tested_positive"),
        ("notckd", "ckd"),
        ("no tumor", "tumor"),
        ("Unchecked", "Checked"),
        ("ineligible", "eligible"),
        ("<=50K", ">50K"),
    ],
)
def test_positive_class_is_inferred_even_when_it_is_the_majority(negative, positive):
    frame = pd.DataFrame({"x": np.arange(9) / 2, "y": [positive, positive, negative] * 3})
    assert read_dataset(frame).label.positive == (positive,)


PETS = pd.DataFrame({"x": np.arange(9) / 2, "y": ["cat", "dog", "dog"] * 3})


@pytest.mark.parametrize("classes", [("cat", "dog"), ("Tidak", "Ya"), ("Nie", "Tak"), ("died", "survived")])
def test_classes_without_an_evident_event_are_asked_about(classes):
    with pytest.raises(AmbiguousInputError, match="Which is the event") as caught:
        read_dataset(PETS.assign(y=np.resize(classes, 9)))
    assert [fix.changes for fix in caught.value.fixes] == [{ColumnConfig.positive: (name,)} for name in classes]


def test_as_is_takes_the_rarer_class_as_the_event():
    assert read_dataset(PETS, as_is=True).label.positive == ("cat",)


@pytest.mark.parametrize("config", [{"positive": ("DOG",)}, {"negative": ("cat",)}])
def test_either_class_can_be_chosen(config):
    assert read_dataset(PETS, **config).y.sum() == 6


@pytest.mark.parametrize(
    ("name", "positive"),
    [
        ("died (1=yes, 2=no)", "1"),
        ("died (1 no / 2 yes)", "2"),
        ("status yes=1 no=2", "1"),
        ("relapse_1yes_2no", "1"),
        ("result 1: malignant, 2: benign", "1"),
        ("outcome at 12 months", "2"),
    ],
)
def test_coding_in_the_column_name_sets_the_positive_class(name, positive):
    frame = pd.DataFrame({"x": np.arange(9) / 2, name: [1, 2, 2] * 3})
    assert read_dataset(frame).label.positive == (positive,)


@pytest.mark.parametrize(("name", "codes"), [("zgon (1=tak, 2=nie)", [1, 2]), ("y (0=default, 1=no default)", [0, 1])])
def test_unclear_coding_in_the_label_name_asks_for_the_event(name, codes):
    with pytest.raises(AmbiguousInputError, match="Which is the event"):
        read_dataset(pd.DataFrame({"x": np.arange(9) / 2, name: np.resize(codes, 9)}))


@pytest.mark.parametrize("name", ["diagnosis", "wynik"])
@pytest.mark.parametrize("value", ["M", "tak", "2"])
def test_single_class_label_is_rejected_rather_than_replaced(name, value):
    frame = pd.DataFrame({"smoker": ["yes", "no"] * 10, "x": np.arange(20) / 3, name: value})
    with pytest.raises(InputError, match=f"“{name}” has only “{value}”"):
        read_dataset(frame)


def test_long_integers_of_one_length_are_ids():
    frame = make_patients().assign(kunde=np.random.default_rng(0).integers(700_000_000, 800_000_000, 120))
    assert read_dataset(frame, label="diagnosis").left_out == {"kunde": "ids"}


THREE_CLASSES = pd.DataFrame({"x": np.arange(12) / 2, "sex": ["f", "m"] * 6, "outcome": ["a", "b", "c"] * 4})


def test_three_label_values_raise_a_question():
    with pytest.raises(InputError, match=r"“outcome” has 3 values.*“c” \(4 rows\)"):
        read_dataset(THREE_CLASSES)


def test_several_label_values_can_be_positive():
    assert read_dataset(THREE_CLASSES, positive=("a", "b"), negative=("c",)).y.sum() == 8


def test_rows_of_neither_class_are_dropped():
    assert read_dataset(THREE_CLASSES, positive=("a",), negative=("c",)).rows_dropped == 4


@pytest.mark.parametrize("m", [40, 5000])
def test_unusable_columns_are_excluded_with_a_reason(m):
    rng, k = np.random.default_rng(0), np.arange(m)
    extra = {
        "patient_id": 1000 + 7 * k,
        "seen": pd.date_range("2024-01-01", periods=m).strftime("%d/%m/%Y"),
        "visit": 45_000 + k % 300,
        "comment": [f"note {i}" for i in k],
        "dose": 0.1,
        "nothing": "",
        "rare": np.where(k < 5, rng.random(m), np.nan),
    }
    dataset = read_dataset(make_patients(m=m).assign(**extra).to_csv())
    assert dataset.names == ["size", "age", "clinic=north", "clinic=west"]
    assert len(dataset.y) == m
    assert dataset.left_out == {
        "column_1": "row numbers",
        "patient_id": "ids",
        "seen": "dates",
        "visit": "dates",
        "comment": "ids or free text",
        "dose": "constant",
        "nothing": "empty",
        "rare": "mostly empty",
    }


def test_measurements_that_resemble_ids_are_kept():
    frame = pd.DataFrame({"hours": np.arange(1, 13), "patient_age": 20 + 3 * np.arange(12), "passed": [0, 1] * 6})
    assert read_dataset(frame).names == ["hours", "patient_age"]


@pytest.mark.parametrize(
    ("names", "label"),
    [("previous_default x approved", "approved"), ("hotel is_canceled x repeat", "is_canceled"), ("x y sex", "y")],
)
def test_label_is_inferred_from_column_name_or_position(names, label):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.random(40) if name == "x" else rng.integers(0, 2, 40) for name in names.split()})
    assert read_dataset(frame).label.column == label


def make_table(kinds):
    """Return one column per word of `kinds`: "name:3" has three classes, "name:x" is continuous, "name" is binary."""
    rng, columns = np.random.default_rng(0), {}
    for name, _, kind in (word.partition(":") for word in kinds.split()):
        columns[name] = rng.random(60).round(4) if kind == "x" else rng.integers(0, int(kind or 2), 60)
    return pd.DataFrame(columns)


@pytest.mark.parametrize(
    ("kinds", "label"),
    [
        ("size:x age:x relapse", "relapse"),
        ("relapse size:x age:x", "relapse"),
        ("male size:x relapse", "relapse"),
        ("height:x mass:x sex", "sex"),
        ("admit gre:x rank:4", "admit"),
        ("default student balance:x", "default"),
        ("survived class:3 sex age:x alone", "survived"),
        ("default loan balance:x y", "y"),
    ],
)
def test_unambiguous_label_is_selected(kinds, label):
    assert read_dataset(make_table(kinds)).label.column == label


@pytest.mark.parametrize(
    ("kinds", "header", "expected_candidates"),
    [
        ("size:x smoker grade:3", True, {"smoker", "grade"}),
        ("grade:3 size:x smoker", True, {"smoker", "grade"}),
        ("size:x smoker relapse:1", True, {"smoker", "relapse"}),
        ("size:x outcome:3 smoker", True, {"smoker", "outcome"}),
        ("size:x churn:1 smoker", True, {"smoker", "churn"}),
        ("relapse size:x smoker", True, {"smoker", "relapse"}),
        ("size:x relapse age:x smoker", True, {"smoker", "relapse"}),
        ("size:x stroke age:x relapse", True, {"stroke", "relapse"}),
        ("a:x b c d:x e:5", False, {"column_2", "column_3", "column_5"}),
        ("rain:x coastal share:x", True, {"coastal"}),
        ("a:x b c d e f g h i:5", False, {f"column_{j}" for j in (9, 2, 3, 4, 5, 6)}),
        ("a b:x c", False, {"column_1", "column_3"}),
    ],
)
def test_ambiguous_label_raises_a_question(kinds, header, expected_candidates):
    with pytest.raises(AmbiguousInputError) as caught:
        read_dataset(make_table(kinds).to_csv(index=False, header=header))
    assert {value for answer in caught.value.fixes for value in answer.changes.values()} == expected_candidates


def test_only_rows_that_lack_a_chosen_column_are_dropped():
    frame = make_patients().astype(object)
    frame.loc[:3, "age"] = ["?", "#N/A", "NA", "old"]
    assert (read_dataset(frame).rows_dropped, read_dataset(frame).names[1]) == (4, "age")
    assert read_dataset(frame, features=("SIZE",)).rows_dropped == 0


def test_numbers_as_categories_sort_by_value():
    frame = pd.DataFrame({"rank": ["10", "2", "1", "2.0"] * 3, "y": [0, 1, 1] * 4})
    dataset = read_dataset(frame, categorical=("rank",))
    assert dataset.names == ["rank=2", "rank=10"]
    assert dataset.X[:4].tolist() == [[0, 1], [1, 0], [0, 0], [1, 0]]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"label": "outcome"}, "no column “outcome”.*“diagnosis”"),
        ({"label": "size"}, "more than 20 different"),
        ({"positive": ("bad",)}, "no value “bad”"),
        ({"positive": ("benign",), "negative": ("benign",)}, "both positive and negative"),
        ({"features": ("diagnosis",), "label": "diagnosis"}, "both the label and a feature"),
        ({"features": ()}, "at least one feature"),
    ],
)
def test_invalid_column_config_is_explained(config, message):
    with pytest.raises(InputError, match=message):
        read_dataset(make_patients(), **config)


def test_simulated_tumors_overlap_moderately():
    tumors = load_sample("Simulated tumors")
    fit = fit_exact(tumors.X, tumors.y)
    assert len(tumors.y) == 200
    assert 0.83 < np.mean((tumors.X @ fit.w + fit.b > 0) == tumors.y) < 0.88


def test_wisconsin_sample_matches_scikit_learn():
    real, wisconsin = load_breast_cancer(as_frame=True), load_sample("Wisconsin tumors")
    np.testing.assert_array_equal(wisconsin.X, real.data[[name.lower() for name in wisconsin.names]])
    np.testing.assert_array_equal(wisconsin.y, 1 - real.target)

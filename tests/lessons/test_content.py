"""The JSON keys that the scripts in `frontend/lessons` read."""

import json
from dataclasses import replace

import numpy as np
import pytest

from logreg_lab.lessons.content import DragTarget, LessonContent, Slider, encode_lesson
from logreg_lab.lessons.parametric_traces import ParametricCoordinate, build_parametric_trace, build_z_coordinate

CONTENT = LessonContent(
    question="Question?",
    answer="Answer.",
    instruction="Drag.",
    sliders=[Slider("p", np.array([1, 2]), 1.9), Slider("q", np.array([3, 4, 5]), 0, is_playable=True)],
    readouts={"By p": [["a"], ["b"]], "Constant": "c"},
    commentary=[["a", "b", "c"], ["d", "e", "f"]],
    panels=[],
    explanation="",
    data_description="",
    drag_targets=[DragTarget(2, 0, 1), DragTarget(1, 1)],
)


@pytest.fixture(scope="module")
def payload():
    return json.loads(encode_lesson(CONTENT))


def test_payload_has_the_expected_keys(payload):
    assert set(payload) == {
        "panels",
        "question",
        "answer",
        "instruction",
        "sliders",
        "widths",
        "drag_targets",
        "readouts",
        "commentary",
    }


def test_slider_starts_at_the_nearest_value(payload):
    assert payload["sliders"][0] == {
        "label": "p",
        "values": [1, 2],
        "texts": ["1", "2"],
        "initial_index": 1,
        "is_playable": False,
    }


def test_drag_targets_are_encoded_as_indices(payload):
    assert payload["drag_targets"] == [
        {"panel": 2, "x_slider": 0, "y_slider": 1},
        {"panel": 1, "x_slider": 1, "y_slider": None},
    ]


def test_commentary_is_flattened_with_the_last_slider_fastest(payload):
    assert payload["commentary"] == {"texts": list("abcdef"), "strides": [3, 1]}


def test_readout_has_stride_zero_for_a_slider_that_does_not_affect_it(payload):
    assert payload["readouts"] == [
        {"name": "By p", "texts": ["a", "b"], "strides": [1, 0]},
        {"name": "Constant", "texts": ["c"], "strides": [0, 0]},
    ]


def test_repeated_texts_are_sent_once():
    content = replace(CONTENT, commentary=[["a", "b", "a"], ["b", "b", "a"]])
    expected = {"texts": ["a", "b"], "indices": [0, 1, 0, 1, 1, 0], "strides": [3, 1]}
    assert json.loads(encode_lesson(content))["commentary"] == expected


def test_parametric_trace_has_the_expected_keys():
    x = np.array([1.0, 2.0])
    coordinates = build_parametric_trace({}, ParametricCoordinate(x), build_z_coordinate(x, np.tanh))["linear_tracks"]
    assert set(coordinates["x"]) == {"base", "slopes"}
    assert set(coordinates["y"]["table"]) == {"from", "step", "values"}

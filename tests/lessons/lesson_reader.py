"""Reads a lesson's JSON payload as the browser would show it. `tests/browser/test_learn.py` tests the real browser."""

import json

import numpy as np
import pandas as pd

from logreg_lab.lessons.content import encode_lesson
from logreg_lab.lessons.single_feature import build_single_feature_data
from tests.helpers import read_dataset
from tests.ui.chart import Chart
from tests.ui.oracle import CLASSES
from tests.ui.parsing import parse_cell


def _evaluate_coordinate(coordinate, slider_values):
    """Evaluate one coordinate of a parametric trace at the sliders' values."""
    z = np.array(coordinate["base"], float)
    for value, slope in zip(slider_values, coordinate["slopes"], strict=True):
        if slope:
            z = z + value * np.array(slope, float)
    if "table" not in coordinate:
        return z
    table = np.array(coordinate["table"]["values"])
    position = (z - coordinate["table"]["from"]) / coordinate["table"]["step"]
    index = np.floor(np.nan_to_num(position)).clip(0, len(table) - 2).astype(int)
    return table[index] + (position - index) * (table[index + 1] - table[index])


class LessonView:
    """A lesson with its sliders in one position. `content` is set if the lesson was built without the app."""

    def __init__(self, payload, content=None, value_indices=None):
        self._payload = payload
        self._sliders = payload["sliders"]
        self._value_indices = value_indices or [slider["initial_index"] for slider in self._sliders]
        self.content = content
        self.question = payload["question"]
        self.answer = payload["answer"]

    @classmethod
    def from_content(cls, content):
        """Encode the `LessonContent` `content`, and return its view at the initial slider values."""
        return cls(json.loads(encode_lesson(content)), content)

    @classmethod
    def from_app(cls, app):
        """Read the lesson that `app` is showing."""
        components = [element.proto for element in app.app_test.get("bidi_component")]
        (board,) = (component for component in components if component.component_name == "logreg_board")
        return cls(json.loads(json.loads(board.json or board.mixed.json)["payload"]))

    def move_sliders(self, *targets):
        """Return a new view with each slider, in order, at its nearest value to the corresponding one of `targets`."""
        indices = list(self._value_indices)
        for slider_index, target in enumerate(targets):
            indices[slider_index] = int(np.abs(np.array(self._sliders[slider_index]["values"]) - target).argmin())
        return LessonView(self._payload, self.content, indices)

    def _get_selected_slider_items(self, key):
        """Return each slider's selected item of its list `key`, which is "values" or "texts"."""
        return [slider[key][index] for slider, index in zip(self._sliders, self._value_indices, strict=True)]

    def _get_frame_text(self, texts):
        """Return the current frame's string from `texts`, a flattened array with its strides."""
        offset = int(np.dot(self._value_indices, texts["strides"]))
        return texts["texts"][texts["indices"][offset] if "indices" in texts else offset]

    @property
    def slider_values(self):
        """The values as they are displayed beside the sliders."""
        return [parse_cell(text) for text in self._get_selected_slider_items("texts")]

    @property
    def commentary(self):
        """The sentence about the current frame."""
        return self._get_frame_text(self._payload["commentary"])

    @property
    def panel_titles(self):
        """The charts' titles."""
        return [panel["title"] for panel in self._payload["panels"]]

    def get_readout(self, prefix):
        """Return the readout whose name starts with `prefix`, as a number if it shows nothing else."""
        (readout,) = (readout for readout in self._payload["readouts"] if readout["name"].startswith(prefix))
        return parse_cell(self._get_frame_text(readout))

    def get_chart(self, prefix):
        """Return the chart whose title starts with `prefix`."""
        (panel,) = (panel for panel in self._payload["panels"] if panel["title"].startswith(prefix))
        values = self._get_selected_slider_items("values")
        traces = []
        for trace in panel["data"]:
            coordinates = trace.get("linear_tracks", {})
            traces.append(trace | {axis: _evaluate_coordinate(coordinates[axis], values) for axis in coordinates})
        frame = np.ravel_multi_index(self._value_indices, [len(slider["values"]) for slider in self._sliders])
        return Chart.from_player_panel(panel | {"data": traces}, frame)


def view_single_feature_lesson(lesson_module, table, **column_config):
    """Build the lesson of `lesson_module` on the first feature of `table`."""
    data = build_single_feature_data(read_dataset(table, **column_config), 0)
    return LessonView.from_content(lesson_module.build_lesson(data))


def get_plotted_rows(chart):
    """Return a table of the size and the class of each training row that `chart` draws."""
    return pd.DataFrame([(x, name) for name in CLASSES for x in chart[name][:, 0]], columns=["size", "diagnosis"])

"""What a lesson shows at every position of its sliders, and the JSON encoding of that content for the browser."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logreg_core.arrays import Floats, Ints
from logreg_lab.animation.payload import PlayerPanel, encode_payload
from logreg_lab.formatting import format_number
from logreg_lab.plots.panel import Panel
from logreg_lab.report.blocks import TableBlock

# A decorator for lesson builders. Their sliders deliberately reach settings at which the arithmetic overflows.
ignore_float_errors = np.errstate(all="ignore")
# Texts that occur this many times on average are sent once each, with an index for each frame.
_MIN_MEAN_REPEATS = 2


@dataclass(frozen=True, eq=False)
class Slider:
    """A slider over a fixed list of values.

    A lesson has one frame for each combination of its sliders' values. The last slider varies fastest.
    """

    label: str
    values: Floats | Ints
    initial_value: float  # the slider starts at the nearest of `values`
    format_value: Callable[[float], str] = format_number
    is_playable: bool = False  # whether the slider represents time, and so has a Play button


@dataclass(frozen=True)
class DragTarget:
    """A panel in which dragging moves sliders. The fields are indices into the lesson's `panels` and `sliders`."""

    panel_index: int
    x_slider_index: int
    y_slider_index: int | None = None


@dataclass(frozen=True, eq=False)
class LessonSection:
    """A static part of a lesson, below its explanation: a heading, any of a table, formulas and code, and a note."""

    heading: str
    table: TableBlock | None = None
    formulas: Sequence[str] = ()  # as in `LessonContent`
    code: str = ""
    note: str = ""


@dataclass(frozen=True, eq=False)
class LessonContent:
    """Everything that one lesson shows. All text except `formulas` is plain text, and may contain the user's names.

    Attributes:
        question: What the student is asked to predict.
        answer: The answer, which is hidden until the student asks for it.
        instruction: What to drag. It replaces `commentary`, which would reveal the answer, until a slider has moved.
        sliders: The controls. They define the frames of `panels`.
        readouts: Labelled values. Each is an array of strings that broadcasts to one axis per slider.
        commentary: A sentence about the current frame, as an array of strings that broadcasts like a readout.
        panels: The charts.
        explanation: The concept that the lesson teaches.
        data_description: Which rows and which fit the lesson uses.
        drag_targets: The panels in which dragging moves sliders.
        panel_widths: The relative widths of the panels. They are equal by default.
        data_limitation: Why this data cannot demonstrate the concept, or an empty string if it can.
        formulas: Lines of LaTeX. They are not escaped, so they must never contain the user's text.
        sections: Worked calculations or code, for below the explanation.
    """

    question: str
    answer: str
    instruction: str
    sliders: Sequence[Slider]
    readouts: Mapping[str, ArrayLike]
    commentary: ArrayLike
    panels: Sequence[Panel]
    explanation: str
    data_description: str
    drag_targets: Sequence[DragTarget] = ()
    panel_widths: Sequence[int] = ()
    data_limitation: str = ""
    formulas: Sequence[str] = ()
    sections: Sequence[LessonSection] = ()


def align_formulas(formulas: Sequence[str]) -> str:
    """Return the lines of LaTeX in `formulas` as one expression, aligned at their ampersands."""
    return r"\begin{aligned}" + r"\\[2pt]".join(formulas) + r"\end{aligned}"


def format_elementwise(formatter: Callable[..., str], *arrays: ArrayLike) -> NDArray[Any]:
    """Broadcast `arrays` together, and return the array of strings that `formatter` gives for their elements."""
    return np.asarray(np.frompyfunc(formatter, len(arrays), 1)(*arrays))


def join_sentences(*sentences: str) -> str:
    """Join the non-empty `sentences` with spaces."""
    return " ".join(sentence for sentence in sentences if sentence)


def _encode_texts(texts: ArrayLike, slider_count: int) -> dict[str, Any]:
    """Flatten an array of strings. A frame's string is at the sum over the sliders of value index × stride."""
    array = np.array(texts, dtype=object, ndmin=slider_count)
    # An axis of length 1 is broadcast, so its stride is 0.
    strides = [math.prod(array.shape[axis + 1 :]) if array.shape[axis] > 1 else 0 for axis in range(slider_count)]
    flat_texts = array.ravel().tolist()
    text_indices = {text: index for index, text in enumerate(dict.fromkeys(flat_texts))}
    if len(flat_texts) < _MIN_MEAN_REPEATS * len(text_indices):
        return {"texts": flat_texts, "strides": strides}
    return {"texts": list(text_indices), "indices": [text_indices[text] for text in flat_texts], "strides": strides}


def _encode_slider(slider: Slider) -> dict[str, Any]:
    return {
        "label": slider.label,
        "values": slider.values,
        "texts": [slider.format_value(value) for value in slider.values.tolist()],
        "initial_index": int(np.abs(slider.values - slider.initial_value).argmin()),
        "is_playable": slider.is_playable,
    }


def _encode_drag_target(target: DragTarget) -> dict[str, Any]:
    return {"panel": target.panel_index, "x_slider": target.x_slider_index, "y_slider": target.y_slider_index}


@ignore_float_errors
def encode_lesson(content: LessonContent) -> str:
    """Return the interactive part of `content` as the JSON that the scripts in `frontend/lessons` read."""
    slider_count = len(content.sliders)
    fields = {
        "question": content.question,
        "answer": content.answer,
        "instruction": content.instruction,
        "sliders": [_encode_slider(slider) for slider in content.sliders],
        "widths": content.panel_widths or [1] * len(content.panels),
        "drag_targets": [_encode_drag_target(target) for target in content.drag_targets],
        "readouts": [{"name": name} | _encode_texts(texts, slider_count) for name, texts in content.readouts.items()],
        "commentary": _encode_texts(content.commentary, slider_count),
    }
    return encode_payload([PlayerPanel(str(index), panel) for index, panel in enumerate(content.panels)], fields)

"""Encodes panels and narration as the JSON that the player reads.

frontend/player/types.js declares the keys. They are written out here, so that renaming a field does not change them.
"""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.plots.panel import AnimatedTrace, Panel

# Offsets are sent as float32 if the largest lies between these, which are well inside that type's range.
_MIN_FLOAT32_MAGNITUDE = 1e-30
_MAX_FLOAT32_MAGNITUDE = 1e30


@dataclass(frozen=True)
class PanelMenu:
    """A drop-down menu below a panel."""

    name: str
    options: Sequence[str]
    selected_index: int


@dataclass(frozen=True)
class PlayerPanel:
    """A panel and the controls that the player gives it."""

    key: str  # The panel's name in the URL.
    panel: Panel
    menus: Sequence[PanelMenu] = ()
    is_clickable: bool = False  # Whether a click on the plot sets the starting parameters.


def encode_payload(panels: Sequence[PlayerPanel], script: Mapping[str, Any]) -> str:
    """Return a JSON object with the encoded `panels` and the items of `script`, which may contain arrays."""
    return encode_json({"panels": [_encode_panel(panel) for panel in panels], **script})


def encode_json(value: object) -> str:
    """Return `value` as JSON. It may contain numpy arrays and scalars. NaN and infinity become null."""
    return msgspec.json.encode(value, enc_hook=lambda array: array.tolist()).decode()


def encode_narration(frame_sentences: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """Return the payload's narration items, in which each distinct sentence appears once.

    `frame_sentences` has a heading and a remainder for each frame.
    """
    sentences = list(dict.fromkeys(frame_sentences))
    return {"sentences": sentences, "sentence_indices": [sentences.index(sentence) for sentence in frame_sentences]}


def _encode_panel(player_panel: PlayerPanel) -> dict[str, Any]:
    panel = player_panel.panel
    return {
        "key": player_panel.key,
        "title": panel.title,
        "note": panel.note,
        "menus": [_encode_menu(menu) for menu in player_panel.menus],
        "data": [trace.trace if isinstance(trace, AnimatedTrace) else trace for trace in panel.traces],
        "layout": panel.layout,
        "tracks": [
            _encode_track(index, trace) for index, trace in enumerate(panel.traces) if isinstance(trace, AnimatedTrace)
        ],
        "clickable": player_panel.is_clickable,
    }


def _encode_menu(menu: PanelMenu) -> dict[str, Any]:
    return {"name": menu.name, "options": menu.options, "selected_index": menu.selected_index}


def _encode_track(trace_index: int, trace: AnimatedTrace) -> dict[str, Any]:
    frame_count = len(trace.starts)
    return {
        "trace": trace_index,
        "x": _pack_array(trace.x, frame_count),
        "y": _pack_array(trace.y, frame_count),
        "starts": trace.starts,
        "ends": trace.ends,
        "has_unpaired_points": trace.has_unpaired_points,
        "skips_interpolation": trace.skips_interpolation,
        "has_logit_y": trace.has_logit_y,
    }


def _pack_array(values: Floats, frame_count: int) -> dict[str, Any]:
    """Encode `values` in base64, as float32 where that is enough.

    They are stored as offsets from the value nearest to 0, so that float32 resolves small differences between large
    values. Values that are the same in every frame are stored once.
    """
    if len(values) % frame_count == 0:
        frames = values.reshape(frame_count, -1)
        if (frames == frames[0]).all():
            values = frames[0]
    finite_values = values[np.isfinite(values)]
    origin = float(finite_values[np.abs(finite_values).argmin()]) if len(finite_values) else 0.0
    max_offset = np.abs(finite_values - origin).max(initial=0)
    fits_float32 = max_offset == 0 or _MIN_FLOAT32_MAGNITUDE < max_offset < _MAX_FLOAT32_MAGNITUDE
    offsets = (values - origin).astype("<f4" if fits_float32 else "<f8")
    return {"origin": origin, "size": offsets.itemsize, "bytes": base64.urlsafe_b64encode(offsets.tobytes()).decode()}

"""The JSON that the player reads."""

import base64
import json
import re

import numpy as np
import pytest

from logreg_lab.animation.payload import PanelMenu, PlayerPanel, encode_narration, encode_payload
from logreg_lab.frontend.assets import read_frontend_file
from logreg_lab.plots.panel import AnimatedTrace, Panel


def encode_panel(x_by_frame):
    """Return the decoded JSON of a panel with one static trace and one animated trace."""
    x = np.array(x_by_frame, dtype=float)
    animated = AnimatedTrace.from_frames({"mode": "lines"}, x, np.zeros(x.shape), skips_interpolation=True)
    panel = Panel("Title", [{"mode": "markers"}, animated], {"showlegend": False}, "Note")
    player_panel = PlayerPanel("cost", panel, [PanelMenu("Scale", ["linear", "log"], 1)], is_clickable=True)
    (encoded,) = json.loads(encode_payload([player_panel], {}))["panels"]
    return encoded


def pack_values(x_by_frame):
    """Return `x_by_frame` as the payload encodes the x values of an animated trace."""
    return encode_panel(x_by_frame)["tracks"][0]["x"]


def unpack_values(packed):
    offsets = np.frombuffer(base64.urlsafe_b64decode(packed["bytes"]), f"<f{packed['size']}")
    return packed["origin"] + offsets.astype(float)


def read_declared_keys(type_name):
    """Return the property names of a typedef in the player's types.js."""
    typedef = re.search(rf"@typedef {{object}} {type_name}\b.*?\*/", read_frontend_file("player/types.js"), re.DOTALL)
    return set(re.findall(r"@property {.*} \[?(\w+)", typedef[0]))


def test_panel_has_the_keys_that_the_player_reads():
    assert encode_panel([[1], [1]]) == {
        "key": "cost",
        "title": "Title",
        "note": "Note",
        "menus": [{"name": "Scale", "options": ["linear", "log"], "selected_index": 1}],
        "data": [{"mode": "markers"}, {"mode": "lines"}],
        "layout": {"showlegend": False},
        "tracks": [
            {
                "trace": 1,
                "x": {"origin": 1.0, "size": 4, "bytes": "AAAAAA=="},
                "y": {"origin": 0.0, "size": 4, "bytes": "AAAAAA=="},
                "starts": [0, 1],
                "ends": [1, 2],
                "has_unpaired_points": False,
                "skips_interpolation": True,
                "has_logit_y": False,
            }
        ],
        "clickable": True,
    }


def test_keys_match_the_javascript_typedefs():
    panel = encode_panel([[1], [2]])
    (track,) = panel["tracks"]
    assert panel.keys() == read_declared_keys("PanelSpec")
    assert track.keys() == read_declared_keys("TrackSpec")
    assert track["x"].keys() == read_declared_keys("PackedArray")


def test_narration_lists_each_sentence_once():
    first = ("Starting", "badly.")
    second = ("Finished:", "converged.")
    assert encode_narration([first, first, second]) == {"sentences": [first, second], "sentence_indices": [0, 0, 1]}


def test_values_that_are_equal_in_every_frame_are_sent_once():
    assert unpack_values(pack_values([[1, 2], [1, 2], [1, 2]])).tolist() == [1, 2]


def test_small_differences_between_large_values_survive_float32():
    packed = pack_values([[1e12], [1e12 + 0.25]])
    assert packed["size"] == 4
    assert unpack_values(packed).tolist() == [1e12, 1e12 + 0.25]


@pytest.mark.parametrize("magnitude", [1e-200, 1e200])
def test_values_outside_the_float32_range_are_sent_exactly(magnitude):
    assert unpack_values(pack_values([[0], [magnitude]])).tolist() == [0, magnitude]


def test_nan_is_preserved():
    np.testing.assert_array_equal(unpack_values(pack_values([[np.nan], [3]])), [np.nan, 3])

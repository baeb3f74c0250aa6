"""The player in Firefox. All other browser tests use Chromium."""

import json
import os

import pytest

from logreg_lab.animation.payload import encode_narration, encode_payload
from logreg_lab.frontend.standalone_page import build_standalone_page
from tests.browser.firefox import END_KEY, FIREFOX_PATH, HOME_KEY, RIGHT_ARROW_KEY, launch_firefox
from tests.browser.inspection import BOUNDARY_HAS_MOVED_SCRIPT, PLOT_AREAS_SCRIPT, assert_three_plots_fit_laptop

ITERATION_SCRIPT = "document.querySelector('.lab-readout input')?.value"
VERDICT_SCRIPT = "document.querySelector('.lab-shows-verdict .lab-verdict')?.innerText"
ENLARGE_COST_PANEL_SCRIPT = "(document.querySelector('[data-panel=cost] .lab-icon').click(), true)"


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not FIREFOX_PATH:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Firefox on PATH.")
    with launch_firefox(tmp_path_factory.mktemp("firefox")) as session:
        yield session


def test_player_responds_to_its_controls(firefox, url):
    firefox.open_url(url)
    firefox.wait_for_value(BOUNDARY_HAS_MOVED_SCRIPT)
    firefox.press_keys(HOME_KEY, RIGHT_ARROW_KEY, RIGHT_ARROW_KEY)
    assert firefox.wait_for_value(ITERATION_SCRIPT) == "2"
    assert_three_plots_fit_laptop(firefox.wait_for_value(PLOT_AREAS_SCRIPT))
    firefox.press_keys(END_KEY)
    assert firefox.wait_for_value(VERDICT_SCRIPT).startswith("Converged")
    firefox.wait_for_value(ENLARGE_COST_PANEL_SCRIPT)
    (area,) = firefox.wait_for_value(PLOT_AREAS_SCRIPT)
    assert area["width"] > 700
    assert not firefox.script_errors


def test_exported_page_loads_its_modules_from_a_file_url(firefox, tmp_path):
    script = {"run": "id", "iterations": [0, 3], "times": [0, 1], "readout": {}, "goal": ""}
    payload = encode_payload([], script | encode_narration([("Start", ""), ("End", "")]))
    verdict = {"kind": "converged", "message": "", "shows_early": False, "fix": None}
    view = {"title": "Run", "focus": "none", "third": "cost", "verdict": verdict, "at": 3, "is_from_url": True}
    path = tmp_path / "run.html"
    path.write_bytes(build_standalone_page("Run", payload, json.dumps(view)))
    firefox.open_url(path.as_uri())
    assert firefox.wait_for_value(ITERATION_SCRIPT) == "3"
    assert not firefox.script_errors

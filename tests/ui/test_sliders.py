"""The sliders' state in the browser's data, and the serving of their sweeps."""

import asyncio
import gzip
import json

import pytest

from logreg_lab.ui import sweeps
from tests.ui.app import App
from tests.ui.oracle import OTHER_TWO_FEATURES, TWO_FEATURES


def get_sweep_url(app, name="rate"):
    return app.player_view["sliders"][name]["sweep_url"]


def request_sweep(url, headers=(), is_aborted=False):
    """Send a request for `url` to the middleware, and return the parsed sweep, or None if the response is empty."""
    messages = []

    async def receive():
        return {"type": "http.disconnect" if is_aborted else "http.request"}

    async def send(message):
        messages.append(message)

    scope = {"type": "http", "path": f"/{url}", "headers": list(headers)}
    asyncio.run(sweeps.SweepMiddleware(None)(scope, receive, send))
    body = messages[-1]["body"]
    return json.loads(gzip.decompress(body)) if body else None


@pytest.fixture
def sweep_calls(monkeypatch):
    """The arguments of each rate sweep that is trained."""
    calls = []
    train_rate_sweep = sweeps.train_rate_sweep

    def record_call(*args):
        calls.append(args)
        return train_rate_sweep(*args)

    monkeypatch.setattr(sweeps, "train_rate_sweep", record_call)
    return calls


def test_slider_view_has_the_automatic_rate_in_use():
    assert App(iterations=5).player_view["sliders"]["rate"]["used_text"] == "0.3"


def test_same_edit_applies_again_after_another_change():
    app = App(iterations=5).set_value("Learning rate α", "fast").click("Use automatic")
    assert app.set_value("Learning rate α", "fast").query_params["rate"] == "fast"


def test_sweep_shows_the_cost_that_the_release_gives():
    app = App(iterations=20)
    sweep = request_sweep(get_sweep_url(app))
    app.set_value("Learning rate α", 70)
    assert sweep["readout"]["Cost"][sweep["stops"].index("70")] == app.get_player_payload()["readout"]["Cost"][-1]


def test_new_rate_keeps_the_rate_sweep():
    app = App(iterations=5)
    assert get_sweep_url(app) == get_sweep_url(app.set_value("Learning rate α", 2))


def test_new_rate_replaces_the_iteration_sweep():
    app = App(iterations=5)
    assert get_sweep_url(app, "iterations") != get_sweep_url(app.set_value("Learning rate α", 2), "iterations")


def test_rerun_computes_no_sweep(sweep_calls):
    App(iterations=6)
    assert not sweep_calls


def test_sessions_on_the_same_sample_share_a_sweep(sweep_calls):
    apps = [App(iterations=7), App(iterations=7, rate=2)]
    for app in apps:
        request_sweep(get_sweep_url(app))
    assert len(sweep_calls) == 1


def test_sessions_with_different_rows_get_their_own_sweeps():
    apps = [App(iterations=5).upload_file(table) for table in (TWO_FEATURES, OTHER_TWO_FEATURES)]
    first, second = (request_sweep(get_sweep_url(app))["readout"]["Cost"] for app in apps)
    assert first != second


def test_busy_server_declines_a_prefetch(monkeypatch):
    app = App(iterations=8)
    monkeypatch.setattr(sweeps.TaskExecutor, "is_other_session_active", lambda *_: True)
    assert request_sweep(get_sweep_url(app), headers=[(b"x-prefetch", b"1")]) is None


def test_sweep_is_served_after_an_aborted_request():
    app = App(iterations=9)
    request_sweep(get_sweep_url(app), is_aborted=True)
    assert request_sweep(get_sweep_url(app))["iterations"][0] == 9


def test_unknown_url_has_no_sweep():
    assert request_sweep("sweeps/0") is None


def test_percentage_slider_is_described_in_percent():
    state = App(noise=150).find_widget("Noise").state
    assert (state["value"], state["stops"][:3], state["suffix"]) == (150, ["0", "25", "50"], "%")

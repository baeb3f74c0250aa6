"""The 3-D cost surface and the contours' labels on the Train page."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from tests.ui.app import App
from tests.ui.oracle import (
    START,
    START_QUERY,
    TWO_FEATURES,
    ReferenceDescent,
    build_inputs,
    build_labels,
    fit_statsmodels,
)
from tests.ui.parsing import parse_numbers

X = build_inputs(TWO_FEATURES)
RUN = ReferenceDescent(TWO_FEATURES, 0.7, 30, START)
FIT = fit_statsmodels(TWO_FEATURES)
SMALLEST_PLOT_SIZE_PX = np.array([230, 250])
CHARACTER_SIZE_PX = np.array([7, 15])


def compute_slice_costs(weights):
    """Return the cost at each row of `weights`, in the data's units, with the scaled bias at its optimum."""
    z = RUN.X @ (weights * X.std(0)).T + FIT.params[-1] + FIT.params[:-1] @ X.mean(0)
    return np.mean(np.logaddexp(0, z) - build_labels(TWO_FEATURES)[:, None] * z, axis=0)


def get_surface(app):
    return app.get_panel("Cost surface")


def convert_to_axis_values(surface, points):
    """Return the values that the tick labels of `surface` give to `points`."""
    columns = []
    for axis, fractions in zip(surface.layout["axes"], np.array(points, dtype=float).reshape(-1, 3).T, strict=True):
        ticks = np.array([[tick["fraction"], *parse_numbers(tick["label"])] for tick in axis["ticks"]])
        columns.append(np.polyval(np.polyfit(*ticks.T, 1), fractions))
    return np.column_stack(columns)


def get_trace_values(surface, name):
    return convert_to_axis_values(surface, surface.get_trace(name)["points"])


def get_contour_labels(panel):
    (trace,) = panel.get_unnamed_traces("text")
    return trace["text"], np.column_stack([trace["x"], trace["y"]])


@pytest.fixture(scope="module")
def app():
    return App(rate=0.7, iterations=30, third="surface", **START_QUERY).upload_file(TWO_FEATURES)


def test_surface_is_not_sent_unless_selected():
    assert "Cost surface" not in App(iterations=3, third="contours").panel_titles


def test_enlarged_surface_is_sent():
    assert "Cost surface" in App(iterations=3, focus="surface").panel_titles


def test_surface_height_is_the_cost(app):
    surface = get_surface(app)
    points = convert_to_axis_values(surface, surface.layout["mesh"])
    assert points[:, 2] == approx(compute_slice_costs(points[:, :2]), abs=1e-3)


def test_path_follows_the_weights(app):
    assert get_trace_values(get_surface(app), "path")[:, :2] == approx(RUN.thetas[:, :2], abs=1e-3)


def test_path_lies_on_the_surface(app):
    assert get_trace_values(get_surface(app), "path")[:, 2] == approx(compute_slice_costs(RUN.thetas[:, :2]), abs=1e-3)


def test_note_says_what_the_height_is_with_three_parameters(app):
    assert "Height is the cost with b held at the optimum, not the run's own cost." in get_surface(app).note


def test_path_height_is_the_run_cost_with_two_parameters():
    app = App(iterations=5, third="surface").upload_file(TWO_FEATURES.drop(columns="age"))
    assert get_trace_values(get_surface(app), "path")[:, 2] == approx(app.get_readout("Cost"), abs=1e-3)


@pytest.mark.parametrize(
    "query", [{"rate": 100, "scaling": "none"}, {"rate": 100, "l2": 100}], ids=["oscillating", "overflowing"]
)
def test_diverging_path_has_finite_points(query):
    surface = get_surface(App(iterations=300, third="surface", **query))
    assert np.isfinite(np.array(surface.get_trace("path")["points"], dtype=float)).all()
    assert "The path leaves the plot." in surface.note


def test_contour_labels_state_the_cost_at_their_positions(app):
    texts, positions = get_contour_labels(app.get_panel("Cost contours"))
    assert len(texts) > 5
    assert list(map(float, texts)) == approx(compute_slice_costs(positions), rel=0.01)


@pytest.mark.parametrize("query", [{}, {"scaling": "none"}, {"data": "Wisconsin tumors"}], ids=str)
def test_contour_labels_do_not_overlap(query):
    panel = App(iterations=30, **query).get_panel("Cost contours")
    texts, positions = get_contour_labels(panel)
    pixels = positions / np.ptp([panel.get_axis_range("x"), panel.get_axis_range("y")], axis=1) * SMALLEST_PLOT_SIZE_PX
    sizes = np.array([[len(text), 1] for text in texts]) * CHARACTER_SIZE_PX
    assert len(texts) > 3
    for first, second in combinations(range(len(texts)), 2):
        assert (np.abs(pixels[first] - pixels[second]) >= (sizes[first] + sizes[second]) / 2).any()


def test_large_costs_have_short_tick_labels():
    surface = get_surface(App(iterations=3, third="surface", start="typed", w="1e6,1e6", b=1))
    assert max(len(tick["label"]) for tick in surface.layout["axes"][2]["ticks"]) <= 6

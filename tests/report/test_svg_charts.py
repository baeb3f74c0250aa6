"""The report's charts, as drawn in SVG."""

import re

import numpy as np
from pytest import approx

from logreg_lab.plots.effects import plot_feature_bars, plot_odds_ratios
from logreg_lab.plots.svg import build_svg

X_TICK_PATTERN = r'<text x="([\d.]+)"[^>]*"middle">([\d.]+)<'
TWO_SEGMENTS_PATTERN = r'd="M([\d.]+) \S+L([\d.]+) \S+M([\d.]+) \S+L([\d.]+) [^"]*" fill="none"'
FOREST_PLOT = plot_odds_ratios(
    "", [("a", "per 1"), ("b", "per 10")], np.log([[0.5, 0.2, 1], [20, 10, 50]]), ["0.50 (low)", "20.0 (high)"], ""
)


def test_forest_plot_has_each_text_level_with_its_name():
    heights = {text: y for y, text in re.findall(r'y="([\d.]+)"[^>]*>([^<]+)<', build_svg(FOREST_PLOT, 600, 200))}
    assert [heights["0.50 (low)"], heights["20.0 (high)"]] == [heights["a: per 1"], heights["b: per 10"]]


def test_interval_bounds_are_drawn_at_their_values_on_a_log_axis():
    svg = build_svg(FOREST_PLOT, 600, 200)
    tick_positions = {label: float(x) for x, label in re.findall(X_TICK_PATTERN, svg)}
    decade_width = tick_positions["10"] - tick_positions["1"]
    bound_positions = np.array(re.search(TWO_SEGMENTS_PATTERN, svg).groups(), dtype=float)
    assert 10 ** ((bound_positions - tick_positions["1"]) / decade_width) == approx([0.2, 1, 10, 50], rel=0.005)


def test_small_values_get_round_tick_labels():
    svg = build_svg(plot_feature_bars("", ["a", "b"], np.array([-0.004, 0.007]), "z", ""), 300, 200)
    assert re.findall(r'"middle">([^<]+)<', svg) == ["0", "0.005", "z"]

"""Each block type in the HTML report. The template reads the blocks' fields by name, which no type checker sees."""

import math
from typing import get_args

import numpy as np
import pytest

from logreg_lab.plots.effects import plot_feature_bars
from logreg_lab.report.blocks import Block, Metric, MetricsBlock, RowBlock, TableBlock, TextBlock
from logreg_lab.report.document import Report
from logreg_lab.report.html_page import build_html_page
from logreg_lab.report.number_formats import build_fixed_formatter
from tests.helpers import SOURCE
from tests.report.report_page import ReportPage

TEXT = TextBlock("Some text")
TABLE = TableBlock(
    "Fruit prices",
    {"Fruit": ["fig", "lime"], "Price": [1.2345, math.nan]},
    {"Price": build_fixed_formatter(2)},
    "A note",
)
METRICS = MetricsBlock(
    "Scores", "On the test set", [Metric("AUC", 0.8765, build_fixed_formatter(1), "higher is better")]
)
CHART = plot_feature_bars("Importance", ["age", "sex"], np.array([2.0, 1.0]), "χ²", "A caption")
ROW = RowBlock([TextBlock("first"), TextBlock("second"), TextBlock("third")], column_count=2)
# An example of each block type, and text that it must produce.
EXAMPLES = [
    (TEXT, "Some text"),
    (TABLE, "Fruit prices CSV Fruit Price fig 1.23 lime A note"),
    (METRICS, "On the test set CSV AUC 0.9 higher is better"),
    (CHART, "Importance A caption"),
    (ROW, "first second third"),
]


def render_report(*blocks):
    """Return the parsed HTML of a report whose only section holds `blocks`."""
    report = Report("Title", "Subtitle", {"Section": list(blocks)})
    return ReportPage(build_html_page(report, SOURCE, "logreg-lab fit rows.csv", b"{}"))


def test_examples_cover_every_block_type():
    assert {type(block) for block, _ in EXAMPLES} == set(get_args(Block.__value__))


@pytest.mark.parametrize(("block", "expected"), EXAMPLES, ids=[type(block).__name__ for block, _ in EXAMPLES])
def test_block_renders_its_content(block, expected):
    assert f"Section {expected}" in render_report(block).text


@pytest.mark.parametrize("style", ["item", "note", "info", "warning"])
def test_text_style_is_a_class_in_the_stylesheet(style):
    page = render_report(TextBlock("Some text", style))
    section_index = page.elements.index(("section", {}))
    assert page.elements[section_index + 2] == ("p", {"class": style})  # the first element after the heading
    assert f".{style}" in page.text


def test_heading_is_a_heading_element():
    assert render_report(TextBlock("Some text", "heading")).count_tags("h3") == 1


def test_table_does_not_repeat_the_heading_above_it():
    assert render_report(TextBlock(TABLE.name, "heading"), TABLE).text.count(TABLE.name) == 1


def test_table_download_has_unrounded_values():
    assert render_report(TABLE).read_csv("fruit-prices").loc["fig", "Price"] == 1.2345


def test_metrics_download_has_unrounded_values():
    assert render_report(METRICS).read_csv("scores").loc["AUC", "Value"] == 0.8765


@pytest.mark.parametrize(("block", "svg_count"), [(CHART, 2), (RowBlock([CHART]), 1)], ids=["full-width", "in-a-row"])
def test_only_a_full_width_chart_has_a_second_svg_for_narrow_screens(block, svg_count):
    assert render_report(block).count_tags("svg") == svg_count


def test_row_wraps_after_its_column_count():
    classes = [attributes.get("class") for _, attributes in render_report(ROW).elements]
    assert classes.count("row") == 2


def test_value_that_rounds_to_zero_has_no_sign():
    assert build_fixed_formatter(3)(-0.0001) == "0.000"

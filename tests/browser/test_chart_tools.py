"""Enlarging and saving the charts of the Evaluate page."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.helpers import to_bytes
from tests.ui.oracle import TWO_FEATURES, build_inputs, build_labels, fit_statsmodels

MARKUP_NAME = '<b>a&amp;b</b> $x$ %{y} "q"'


@pytest.fixture(scope="class")
def session(visit_for_class, url):
    session = visit_for_class(f"{url}/evaluate")
    session.page.emulate_media(color_scheme="dark")
    session.wait_until_idle()
    session.upload_file("markup.csv", to_bytes(TWO_FEATURES.rename(columns={"size": MARKUP_NAME})))
    session.expect_text(MARKUP_NAME)
    session.wait_until_idle()
    yield session
    session.page.emulate_media(color_scheme="light")  # the tab is reused


def download_svg_texts(session, title):
    root = ElementTree.fromstring(session.download_file(f"Save as SVG: {title}"))
    return ["".join(element.itertext()) for element in root.iterfind(".//{*}text")]


class TestChartTools:
    def test_svg_has_the_title(self, session):
        assert "ROC curve" in download_svg_texts(session, "ROC curve")

    def test_svg_has_the_counts_of_the_fitted_model(self, session):
        *w, b = fit_statsmodels(TWO_FEATURES).params
        is_predicted = build_inputs(TWO_FEATURES) @ w + b >= 0
        true_positive_count = np.count_nonzero(is_predicted & (build_labels(TWO_FEATURES) == 1))
        assert f"{true_positive_count}true positives" in download_svg_texts(session, "Confusion matrix")

    def test_svg_keeps_a_column_name_as_text(self, session):
        assert MARKUP_NAME in download_svg_texts(session, "Decision boundary")

    def test_png_is_dark_on_white_in_the_dark_theme(self, session):
        image = Image.open(io.BytesIO(session.download_file("Save as PNG: ROC curve"))).convert("RGBA")
        title_pixels = np.asarray(image.convert("L"))[:150]
        assert image.width == 2160
        assert image.getpixel((0, 0)) == (255, 255, 255, 255)
        assert np.count_nonzero(title_pixels < 60) > 1000

    def test_enlarged_chart_fills_the_window(self, session):
        session.page.get_by_role("button", name="Enlarge: ROC curve").press("Enter")
        plot_area = session.page.get_by_role("dialog", name="ROC curve").locator(".nsewdrag")
        assert plot_area.bounding_box()["width"] > 1000
        session.page.keyboard.press("Escape")
        expect(session.page.get_by_role("button", name="Enlarge: ROC curve")).to_be_focused()

    def test_enlarged_chart_is_saved_under_its_title(self, session):
        session.click_button("Enlarge: Confusion matrix")
        dialog = session.page.get_by_role("dialog")
        with session.page.expect_download() as download:
            dialog.get_by_role("button", name="Save as PNG").click()
        dialog.get_by_role("button", name="Close").click()
        assert download.value.suggested_filename == "confusion-matrix.png"

    def test_text_color_follows_a_change_of_theme(self, session):
        axis_title = session.page.get_by_role("img", name="ROC curve").locator(".xtitle")
        dark_theme_color = session.page.locator(".stApp").evaluate("app => getComputedStyle(app).color")
        expect(axis_title).to_have_css("fill", dark_theme_color)
        session.page.emulate_media(color_scheme="light")
        expect(axis_title).not_to_have_css("fill", dark_theme_color)


def test_legend_stays_above_the_plot_when_a_resize_wraps_it(visit, url):
    session = visit(f"{url}/evaluate", width=1900)
    plot = session.page.locator(".lab-static-plot").first
    expect(plot.locator(".legend")).to_be_visible()
    for width in (1000, 1280):
        session.page.set_viewport_size({"width": width, "height": 720})
        session.flush_page_tasks()
        session.wait_until(lambda: plot.evaluate("plot => plot.layout.width === plot.clientWidth"))
    gap_script = """plot => plot.querySelector(".nsewdrag").getBoundingClientRect().top
      - plot.querySelector(".legend .bg").getBoundingClientRect().bottom"""
    assert plot.evaluate(gap_script) == pytest.approx(0, abs=2)

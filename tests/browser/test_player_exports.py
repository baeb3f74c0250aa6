"""The player's exports: a PNG of one frame, a GIF, and a web page that plays offline."""

import io

import numpy as np
import pytest
from PIL import Image, ImageSequence
from playwright.sync_api import expect

from tests.browser.inspection import expect_iteration, get_location

NEGATIVE_CLASS_RGB = (64, 143, 206)
POSITIVE_CLASS_RGB = (232, 150, 25)
MODEL_RGB = (0, 158, 115)
OPTIMUM_RGB = (204, 95, 160)
# Blocks the next captured frame until `resumeCapture()` is called, so that a recording cannot finish early.
SUSPEND_CAPTURE_SCRIPT = """() => {
  const { decode } = HTMLImageElement.prototype;
  const { promise, resolve } = Promise.withResolvers();
  window.resumeCapture = resolve;
  HTMLImageElement.prototype.decode = function () {
    HTMLImageElement.prototype.decode = decode;
    return promise.then(() => this.decode());
  };
}"""


def build_color_mask(image, rgb):
    """Return a mask of the pixels of `image` whose color is approximately `rgb`."""
    return np.abs(np.asarray(image.convert("RGB"), dtype=int) - rgb).max(axis=2) < 30


def assert_shows_run(image):
    """Check that the image has both classes and the model, and the model's curve in the cost panel too."""
    for rgb in (NEGATIVE_CLASS_RGB, POSITIVE_CLASS_RGB, MODEL_RGB):
        assert build_color_mask(image, rgb).sum() > 500
    assert build_color_mask(image, MODEL_RGB)[image.height // 3 :, image.width * 2 // 3 :].sum() > 30


def start_suspended_gif(session):
    """Request a GIF whose recording blocks until the page calls `resumeCapture()`."""
    session.wait_for_player()
    session.wait_until_idle()
    session.page.evaluate(SUSPEND_CAPTURE_SCRIPT)
    session.request_export("Animation")
    session.expect_text("Making the animation")


def open_exported_page(visit, session, directory, **options):
    """Export the web page, and open it in a browser context that has no network."""
    path = directory / "run.html"
    path.write_bytes(session.export_file("Web page").read_bytes())
    return visit(path.as_uri(), offline=True, **options)


class TestCaptures:
    @pytest.fixture(scope="class")
    @staticmethod
    def downloads(visit_for_class, url):
        """The files that arrive when a PNG is requested while a GIF is being recorded, by name."""
        session = visit_for_class(f"{url}/?iterations=1&rate=1")
        start_suspended_gif(session)
        with session.page.expect_download() as png:
            session.request_export("This frame")
        with session.page.expect_download() as gif:
            session.page.evaluate("resumeCapture()")
        return {download.suggested_filename: download.path().read_bytes() for download in (png.value, gif.value)}

    @pytest.fixture
    def gif(self, downloads):
        return Image.open(io.BytesIO(downloads["gradient-descent.gif"]))

    @pytest.fixture
    def frames(self, gif):
        return [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]

    def test_png_requested_during_a_gif_recording_downloads_both_files(self, downloads):
        assert sorted(downloads) == ["gradient-descent.gif", "iteration-1.png"]

    def test_png_shows_the_run_at_twice_the_slide_size(self, downloads):
        image = Image.open(io.BytesIO(downloads["iteration-1.png"]))
        assert (image.format, image.size) == ("PNG", (2560, 1440))
        assert_shows_run(image)

    def test_gif_has_the_size_of_a_slide(self, gif):
        assert (gif.format, gif.size) == ("GIF", (1280, 720))

    def test_gif_end_frames_show_the_run(self, frames):
        assert_shows_run(frames[0])
        assert_shows_run(frames[-1])

    def test_gif_keeps_the_color_of_a_thin_line(self, frames):
        assert build_color_mask(frames[0], OPTIMUM_RGB).sum() > 30
        assert build_color_mask(frames[-1], OPTIMUM_RGB).sum() > 30

    def test_gif_model_moves_over_many_frames(self, frames):
        assert len(frames) > 25
        assert (build_color_mask(frames[0], MODEL_RGB) != build_color_mask(frames[-1], MODEL_RGB)).sum() > 1000


def test_changed_setting_cancels_a_gif_with_a_notice(visit, url):
    session = visit(f"{url}/?iterations=30")
    start_suspended_gif(session)
    with session.expect_new_run():
        session.enter_value("Iterations", 31)
    session.page.evaluate("resumeCapture()")
    session.expect_text("The GIF was cancelled because the settings changed")


def test_exported_page_plays_the_iteration_count_typed_without_enter(visit, url, tmp_path):
    session = visit(f"{url}/?iterations=30&rate=1&at=2")
    session.wait_for_player()
    with session.expect_new_run():
        session.get_input("Iterations").fill("1")
        exported = open_exported_page(visit, session, tmp_path, reduced_motion="no-preference")
    session.jump_to_end()
    exported.page.get_by_label("Speed").select_option("4×")
    expect(exported.page.locator(".lab-verdict")).to_be_visible()  # It appears when playback reaches the end.
    assert exported.get_iteration() == 1
    assert exported.get_readout("Cost").inner_text() == session.get_readout("Cost").inner_text()
    # The page imports its own modules through blob URLs, which are in memory.
    assert [request for request in exported.request_urls if not request.startswith("blob:")] == [exported.page.url]


def test_exported_page_opens_at_the_stepped_iteration(visit, url, tmp_path):
    session = visit(f"{url}/?iterations=30&at=20")
    expect_iteration(session, "20")
    session.page.get_by_role("button", name="Step forward").dblclick()
    exported = open_exported_page(visit, session, tmp_path)
    assert get_location(session)[1]["at"] == "22"
    expect_iteration(exported, "22")

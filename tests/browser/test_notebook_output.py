"""The output of `animate_descent` in a page that stands in for a notebook."""

import pytest
from playwright.sync_api import expect

from logreg_lab import animate_descent

X = [[0], [1], [2], [3]]
y = [0, 1, 0, 1]
READ_PARENT_SCRIPT = "() => { try { return parent.document.title; } catch (error) { return error.name; } }"


class TestTwoOutputs:
    @pytest.fixture(scope="class")
    @staticmethod
    def frames(visit_for_class, tmp_path_factory):
        """The frames of a run of 3 iterations and of a wrong history of 1, in a browser that has no network."""
        animations = [animate_descent(X, y, iterations=3), animate_descent(X, y, history=[([0], 0), ([-1], 0)])]
        path = tmp_path_factory.mktemp("notebook") / "notebook.html"
        outputs = "".join(animation._repr_html_() for animation in animations)
        path.write_text(f'<!doctype html><meta charset="utf-8">{outputs}', "utf-8")
        # The window is tall enough for both, because a browser throttles the frames that are out of view.
        page = visit_for_class(path.as_uri(), width=1000, height=1500, offline=True).page
        return [element.content_frame() for element in page.query_selector_all("iframe")]

    def test_each_output_shows_its_own_run(self, frames):
        expect(frames[0].get_by_label("Iteration", exact=True)).to_have_value("3")
        expect(frames[1].get_by_label("Iteration", exact=True)).to_have_value("1")

    def test_legend_names_the_correct_path(self, frames):
        expect(frames[1].locator(".lab-legend")).to_contain_text("correct descent")

    def test_player_fits_its_frame(self, frames):
        expect(frames[1].locator(".lab-verdict")).to_be_visible()
        assert frames[1].evaluate("document.documentElement.scrollHeight - innerHeight") == 0

    def test_frame_has_no_access_to_the_notebook(self, frames):
        assert frames[0].evaluate(READ_PARENT_SCRIPT) == "SecurityError"

"""Editing points on the Train page, through the events that the player sends."""

from uuid import uuid4

import numpy as np
import pytest

from logreg_lab.animation.config import PlayerConfig
from logreg_lab.data.canvas import CANVAS_NAME, MISSING_CLASS_MESSAGE
from logreg_lab.ui.state import sample_link
from tests.helpers import make_patients
from tests.ui.app import App

pytestmark = pytest.mark.slow

BOUNDARY = "Decision boundary"
UNDO = {"kind": "undo"}
RESET = {"kind": "reset"}


def open_sample(data="Six points", **query):
    return App(data=data, iterations=5, **query)


def open_upload(content):
    return App(data="Six points", iterations=5).upload_file(content)


def build_add(line, x, y, label):
    return {"kind": "add", "line": line, "x": x, "y": y, "label": label}


def build_remove(line):
    return {"kind": "remove", "line": line}


def send_edits(app, *edits, editor_id=None, data_id=None):
    """Send `edits`, numbered from 1. By default they come from a new editor, for the data on screen."""
    event = {
        "editor_id": editor_id or uuid4().hex,
        "data_id": data_id or app.player_view["point_editor"]["data_id"],
        "edits": [edit | {"number": number} for number, edit in enumerate(edits, 1)],
    }
    return app.send_player_event("edit", event)


def get_points(app, class_name="y = 1"):
    return app.get_panel(BOUNDARY)[class_name].tolist()


def get_axis_ranges(app):
    return [app.get_panel(BOUNDARY).get_axis_range(axis) for axis in "xy"]


class TestSample:
    def test_resent_edit_is_applied_once(self):
        app = send_edits(open_sample(), build_remove(5), build_remove(6), UNDO, editor_id="tab")
        send_edits(app, build_remove(5), build_remove(6), UNDO, build_add(8, 1, 2, 1), editor_id="tab")
        assert get_points(app) == [[2, 2], [1, 2.5], [1, 2]]

    def test_edit_for_other_data_is_ignored(self):
        assert "edits" not in send_edits(open_sample(), build_remove(5), data_id="other").query_params

    def test_removed_row_keeps_its_line_number_reserved(self):
        app = send_edits(open_sample(), build_add(8, 1, 2, 1), build_remove(8))
        assert app.player_view["point_editor"]["points"]["next_line"] == 9

    def test_axes_stay_when_the_extreme_point_is_removed(self):
        app = open_sample()
        expected = get_axis_ranges(app)
        assert get_axis_ranges(send_edits(app, build_remove(5))) == expected

    def test_reset_can_be_undone(self):
        app = send_edits(open_sample(), build_remove(5), RESET)
        assert app.query_params == {"data": "Six points", "iterations": "5"}
        assert get_points(send_edits(app, UNDO)) == [[2, 2], [1, 2.5]]

    def test_edit_that_empties_a_class_is_refused(self):
        app = send_edits(open_sample(), *map(build_remove, (5, 6, 7)))
        assert app.notices[0].startswith("The edit was not applied.")
        assert len(get_points(app)) == 3

    def test_edit_clears_the_paused_iteration(self):
        assert "at" not in send_edits(open_sample(at=2), build_remove(5)).query_params

    def test_data_page_edit_enters_the_link(self):
        app = App("Data", data="Six points").edit_rows({0: {"0": "0.25"}})
        assert get_points(App(**app.query_params), "y = 0")[0] == [0.25, 1.5]

    def test_one_feature_can_be_edited_on_the_sigmoid(self):
        app = send_edits(open_sample(columns="--feature x1"), build_add(8, 0.75, 1, 1))
        assert app.player_view["point_editor"]["points"]["y_by_panel"]["sigmoid"] == [0, 0, 0, 1, 1, 1, 1]
        assert app.get_panel("Sigmoid fit")["y = 1"][-1].tolist() == [0.75, 1]

    def test_weighted_points_cannot_be_edited(self):
        assert "has a weight" in open_sample(columns="--weight x2").player_view["point_editor"]["reason"]

    def test_noise_keeps_the_edits(self):
        app = open_sample("Simulated ring", edits="202_0.5_0.25_0").set_value("Noise", 0.0)
        *ring, added = get_points(app, "y = 0")
        assert np.hypot(*np.transpose(ring)) == pytest.approx(1.6, abs=0.001)
        assert added == [0.5, 0.25]

    def test_each_sample_has_its_own_seed_and_edits(self):
        query = {"data": "Simulated ring", "iterations": "5", "data_seed": "3", "edits": "5"}
        app = App(**query).set_value("Data", "Six points")
        assert app.query_params == {"data": "Six points", "iterations": "5"}
        assert app.set_value("Data", "Simulated ring").query_params == query


class TestLink:
    def test_malformed_edits_give_a_message(self):
        app = open_sample(edits="8_1")
        assert app.notices == ["The link to “Six points” cannot be followed. Its edits are damaged at “8_1”."]
        assert not app.click("Use the sample").notices

    def test_far_outlier_raises_no_question(self):
        assert "201 rows" in open_sample("Simulated tumors", edits="202_9999_50_benign").text

    def test_edits_over_the_limit_stay_in_the_session(self, monkeypatch):
        monkeypatch.setattr(sample_link, "MAX_EDITS_LENGTH", 5)
        app = send_edits(open_sample(), build_add(8, 1, 2, 1))
        assert "no longer in the link" in app.player_view["point_editor"]["warning"]
        assert len(get_points(app)) == 4
        assert "4,000 characters" in App(**app.query_params).notices[0]


class TestUpload:
    ROWS = "".join(f"{dose},5;{'' if dose % 3 else 'x'}\n" for dose in range(1, 31))

    def test_outlier_is_added_in_the_notation_of_the_file(self):
        app = open_upload(f"dose;died\n{self.ROWS}")
        assert app.player_view["point_editor"]["needs_switch"]
        send_edits(app, build_add(32, 999.5, 0, 0))
        assert app.query_params == {"data": "Your file", "iterations": "5"}
        mean = app.download_json("Download parameters")["inputs"][0]["mean"]
        assert mean == pytest.approx(np.mean([*np.arange(1.5, 31), 999.5]))

    def test_editing_continues_past_the_limit_on_plotted_rows(self):
        app = send_edits(open_upload(make_patients(m=600).drop(columns="clinic")), build_add(602, 3, 50, 1))
        assert len(app.player_view["point_editor"]["points"]["lines"]) == 601
        assert "Showing" not in app.get_panel(BOUNDARY).note

    @pytest.mark.parametrize(
        ("frame", "reason"),
        [
            (make_patients(), "only two values"),
            (make_patients().drop(columns="age"), "only plain numbers"),
            (make_patients(m=601).drop(columns="clinic"), "only some of the rows"),
        ],
    )
    def test_reason_is_given_where_a_click_cannot_define_a_row(self, frame, reason):
        assert reason in open_upload(frame).player_view["point_editor"]["reason"]


class TestFeaturesFromZeroToOne:
    """By default these get a histogram of probabilities and a sigmoid against z, whose axes are not the features."""

    CONTENT = "a,b,y\n0,0.3,0\n0.2,1,0\n0.4,0,1\n0.7,0.6,0\n0.8,0.1,0\n1,0.9,1\n0.5,0.5,1\n"

    @pytest.mark.parametrize("is_swapped", [False, True], ids=["histogram", "swapped axes"])
    def test_plot_with_other_axes_cannot_edit(self, is_swapped):
        app = open_upload(self.CONTENT)
        if is_swapped:
            app.select_menu_option(PlayerConfig.boundary_x.label, "b")
        assert app.player_view["point_editor"]["reason"] == "To edit points, choose “a” in this plot's first menu."

    def test_plot_of_the_features_can_edit(self):
        app = open_upload(self.CONTENT).select_menu_option(PlayerConfig.boundary_x.label, "a")
        assert get_points(send_edits(app, build_add(9, 0.25, 0.75, 1)))[-1] == [0.25, 0.75]

    def test_sigmoid_against_z_cannot_edit(self):
        app = open_upload(self.CONTENT).open_page("Data").exclude_columns("b").open_page("Train")
        app.select_menu_option(PlayerConfig.boundary_x.label, "a")
        assert list(app.player_view["point_editor"]["points"]["y_by_panel"]) == ["boundary"]


class TestCanvas:
    def test_model_appears_with_the_second_class(self):
        app = send_edits(open_sample(CANVAS_NAME), build_add(2, 2, 3, 1))
        assert "Now add a point with y = 0." in app.text
        send_edits(app, build_add(3, 7, 7, 0), build_add(4, 8, 2, 0))
        assert app.player_view["verdict"]["kind"] == "separated"
        assert get_axis_ranges(app) == [[0, 10], [0, 10]]

    @pytest.mark.parametrize("flags", ["--separator semicolon", "--decimal comma"])
    def test_read_options_in_a_link_are_ignored(self, flags):
        app = send_edits(open_sample(CANVAS_NAME, columns=flags), build_add(2, 2.5, 3.5, 1), build_add(3, 7.5, 7, 0))
        assert get_points(app) == [[2.5, 3.5]]

    def test_points_at_one_position_give_a_hint(self):
        assert "at different positions" in open_sample(CANVAS_NAME, edits="2_5_5_0~3_5_5_1").text

    @pytest.mark.parametrize("page", ["Data", "Compare", "Evaluate", "Predict"])
    def test_other_pages_say_what_is_missing(self, page):
        assert MISSING_CLASS_MESSAGE in App(page, data=CANVAS_NAME).notices

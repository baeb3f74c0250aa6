import json

from playwright.sync_api import expect
from pytest import approx

from tests.data.ambiguous_tables import QUESTIONS, fit_reference_theta
from tests.helpers import make_patients, to_bytes


def download_theta(session):
    """Return theta from the parameters file on the Train page."""
    session.open_page("Train")
    saved = json.loads(session.download_file("Download parameters"))
    return [*saved["w"], saved["b"]]


def open_cell_editor(session, table_index, row, x_fraction):
    """Double-click a grid cell. The grid ignores a click unless the mouse has moved onto the cell before it."""
    session.wait_until_idle()
    grid = session.page.get_by_test_id("stDataFrame").nth(table_index)
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    position = box["x"] + x_fraction * box["width"], box["y"] + 50 + 33 * row
    session.page.mouse.move(*position, steps=5)
    session.page.wait_for_timeout(200)
    session.page.mouse.dblclick(*position, delay=40)


def test_successive_questions_are_answered_by_buttons(visit, url):
    session = visit(url)
    for name in ("half", "label", "trials"):  # about cells, the label and the rows
        table, expected_text, answer, equivalent_table = QUESTIONS[name]
        session.wait_until_idle()
        session.upload_file(f"{name}.csv", to_bytes(table))
        session.expect_text(expected_text.partition("<")[2] or expected_text)
        session.page.get_by_role("button", name=answer).click()
        session.expect_text("rows used")
        assert download_theta(session) == approx(fit_reference_theta(equivalent_table), rel=1e-3), name


def test_column_table_changes_roles(visit, url):
    session = visit(f"{url}/data")
    session.upload_file("mine.csv", to_bytes(make_patients()))
    session.expect_text("120 rows used")
    for row, role, expected_text in [
        (1, "left out", "“age”."),
        (2, "left out", "“age” and"),
        (1, "feature", "): “clinic”"),
    ]:
        open_cell_editor(session, table_index=0, row=row, x_fraction=0.28)
        session.page.get_by_role("option", name=role, exact=True).click()
        session.expect_text(expected_text)
    assert download_theta(session) == approx(fit_reference_theta(make_patients().drop(columns="clinic")), rel=1e-3)


def test_cell_edit_persists_until_undo_or_reupload(visit, url):
    session, content = visit(f"{url}/data"), b"x,y\n1.5,0\n2.5,1\n3.5,0\n4.5,1\n"
    first_label = session.page.get_by_test_id("stDataFrame").nth(1).get_by_test_id("glide-cell-2-0")
    session.upload_file("mine.csv", content)
    session.expect_text("4 rows used")

    def leave_and_undo():
        session.open_page("Train")
        session.open_page("Data")
        session.expect_text("3 “1” (positive)")
        session.page.get_by_role("button", name="Undo all edits").click()

    for undo in (lambda: session.upload_file("mine.csv", content), leave_and_undo):
        open_cell_editor(session, table_index=1, row=0, x_fraction=0.9)
        session.page.locator(".gdg-input").fill("1")
        session.page.keyboard.press("Enter")
        session.expect_text("3 “1” (positive)")
        expect(first_label).to_have_text("1")
        undo()
        session.expect_text("2 “1” (positive)")
        expect(first_label).to_have_text("0")


def test_pending_upload_survives_back_navigation(visit, url):
    session = visit(f"{url}/data")
    session.upload_file("first.csv", to_bytes(make_patients()))
    session.expect_text("120 rows used")
    session.upload_file("second.csv", to_bytes(QUESTIONS["code"][0]))
    session.expect_text("not recorded”?")
    session.wait_until_idle()
    session.page.go_back()
    session.expect_text("Keep using “Simulated tumors”")
    session.page.get_by_role("button", name="Yes, it means not recorded").click()
    session.expect_text("109 rows used")

"""An error is in the viewport, wherever on the page it was caused."""

from playwright.sync_api import expect

from tests.helpers import make_patients, to_bytes


def test_invalid_setting_is_reported_while_its_input_is_in_view(visit, url):
    session = visit(f"{url}/evaluate?solver=newton&folds=2", height=600)
    session.expect_text("From fold to fold")
    session.wait_until_idle()
    session.enter_value("Folds", 200)
    expect(session.page.get_by_text("“200” is not used")).to_be_in_viewport()
    expect(session.get_input("Folds")).to_be_in_viewport()


def test_error_above_the_viewport_is_scrolled_into_view(visit, url):
    session = visit(f"{url}/data", height=400)
    page = session.page
    session.wait_until_idle()
    session.upload_file("patients.csv", to_bytes(make_patients()))
    session.expect_text("120 rows used")
    session.wait_until_idle()
    page.get_by_text("How the file is read").click()
    option = page.get_by_role("option", name="tab", exact=True)

    def open_separator_menu():
        """Open the menu if it is closed, and return whether it stayed open. Scrolling the page closes it."""
        if not option.is_visible():
            page.get_by_role("combobox", name="Separator").click()
        session.wait_until_idle()
        return option.is_visible()

    page.wait_for_function("document.getAnimations().every((animation) => animation.playState !== 'running')")
    session.wait_until(open_separator_menu)
    option.click()
    expect(page.get_by_text("Only one column")).to_be_in_viewport()

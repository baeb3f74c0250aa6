"""The race that `streamlit_compat.generate_widget_key` prevents."""

from tests.browser.inspection import get_location


def test_an_edit_on_a_slow_network_does_not_undo_the_previous_click(visit, url):
    session = visit(f"{url}/?scaling=none&rate=0.001")
    session.wait_for_player()
    session.page.get_by_text("Method, start and scaling").click()
    session.get_input("Scaling").wait_for()
    session.wait_until_idle()

    with session.delay_incoming_messages():
        with session.expect_rerun():
            session.page.locator(".lab-fix").click()
        # The browser still shows the scaling "none", and sends it along with this edit.
        with session.expect_rerun():
            session.enter_value("Iterations", 7)

    session.wait_until(lambda: get_location(session)[1].get("iterations") == "7")
    session.wait_until_idle()
    assert "scaling" not in get_location(session)[1]

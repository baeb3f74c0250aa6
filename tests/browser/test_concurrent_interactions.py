"""Actions that overlap: typing without Enter, clicking during training, quick steps of Back, and a lost connection."""

import re
from urllib.parse import urlencode, urlsplit

import pandas as pd
from playwright.sync_api import expect

from tests.browser.harness import run_server
from tests.browser.inspection import download_parameters, get_location
from tests.helpers import make_patients, make_random_data, to_bytes


def test_download_uses_the_value_typed_without_enter(visit, url):
    session = visit(f"{url}/?iterations=5")
    session.wait_for_player()
    for iterations, verdict in [(3000, "converged"), (7, "unfinished"), (2500, "converged")]:
        session.get_input("Iterations").fill(str(iterations))
        training = download_parameters(session)["training"]
        assert (training["iterations"], training["verdict"]) == (iterations, verdict)
        session.wait_until_idle()
        assert get_location(session) == ("/", {"iterations": str(iterations)})


def test_download_during_training_waits_for_the_changed_setting(visit, url):
    X, y = make_random_data(0, 30_000, 2)
    session = visit(f"{url}/?iterations=12000")
    session.wait_for_player()
    session.wait_until_idle()
    session.upload_file("slow.csv", to_bytes(pd.DataFrame(X, columns=["u", "v"]).assign(y=y)))
    session.expect_text("of at most 12,000")
    session.enter_value("Learning rate α", 0.25)
    session.enter_value("Iterations", 2000)  # This run also takes long enough for the download to wait.
    saved = download_parameters(session)
    assert saved["source"]["name"] == "slow.csv"
    assert saved["terms"] == ["u", "v"]
    assert saved["training"]["learning_rate"] == 0.25
    assert saved["training"]["iterations"] == 2000
    session.wait_until_idle()


def test_back_undoes_exactly_one_action(visit, url):
    session = visit(f"{url}/?data=Six%20points&rate=50&iterations=40&third=contours")
    page = session.page
    actions = [
        lambda: session.click_button("Add a penalty"),
        lambda: page.locator(".lab-clickable .nsewdrag").click(position={"x": 30, "y": 30}),
        lambda: session.enter_value("Learning rate α", 0.25),
        lambda: session.upload_file("mine.csv", to_bytes(make_patients())),
        lambda: session.open_page("Evaluate"),
    ]
    states = []
    session.wait_until_idle()
    for perform_action in actions:
        session.jump_to_end()
        states.append((get_location(session), session.get_readout("Cost").inner_text()))
        perform_action()
        session.wait_until(lambda: get_location(session) != states[-1][0])
        session.wait_until_idle()
    assert get_location(session) == ("/evaluate", {"data": "Your file", "rate": "0.25", "third": "contours"})

    for (path, query), cost in reversed(states):
        page.go_back()
        session.wait_until_idle()
        assert get_location(session) == (path, query)
        session.jump_to_end()
        expect(session.get_readout("Cost")).to_have_text(cost)
        expect(session.get_input("Learning rate α")).to_have_value(query.get("rate", ""))


def test_change_of_page_adds_one_history_entry(visit, url):
    # Streamlit writes the space as "+", which alone would add an entry.
    session = visit(f"{url}/predict?data=Six%20points&iterations=5")
    session.wait_until_idle()
    entry_count = session.page.evaluate("history.length")
    session.open_page("Data")
    assert session.page.evaluate("history.length") == entry_count + 1


def test_rapid_back_navigation_on_a_slow_network_keeps_the_forward_history(visit, url):
    session = visit(f"{url}/?iterations=5")
    session.wait_for_player()
    titles = ("Learn", "Predict", "Data", "Evaluate")
    for title in titles:
        session.open_page(title)

    with session.delay_incoming_messages():
        for _ in titles:
            with session.expect_rerun():
                session.page.go_back()
    session.expect_text("predicting malignant")
    session.wait_until_idle()
    session.wait_for_player()
    assert session.get_iteration() == 5
    session.page.go_forward()
    assert get_location(session) == ("/learn", {"iterations": "5"})


def test_upload_in_progress_survives_a_change_of_page(visit, url):
    session = visit(f"{url}/data")
    session.wait_until_idle()
    held_uploads = []
    session.page.route("**/upload_file/**", lambda route: held_uploads.append(route))
    session.upload_file("mine.csv", to_bytes(make_patients()))
    session.wait_until(lambda: held_uploads)
    session.get_page_link("Train").click()
    session.flush_page_tasks()
    assert get_location(session) == ("/data", {})  # The change of page waits for the upload.
    held_uploads[0].continue_()
    session.expect_text("mine.csv · predicting")


def test_value_typed_without_enter_survives_a_change_of_page(visit, url):
    session = visit(f"{url}/evaluate?iterations=5")
    session.wait_until_idle()
    session.get_input("Cost of a false alarm").fill("7")
    with session.batch_outgoing_messages():
        session.get_page_link("Train").click(delay=150)  # The input sends its value while the button is down.
    session.expect_text("Simulated tumors · predicting")
    session.wait_until_idle()
    assert get_location(session) == ("/", {"iterations": "5", "alarm_cost": "7"})


def test_upload_survives_a_lost_connection(visit, url):
    session = visit(f"{url}/?iterations=5")
    with session.expect_new_run():
        session.upload_file("mine.csv", to_bytes(make_patients()))
    expected = download_parameters(session)
    assert expected["source"]["name"] == "mine.csv"
    session.wait_until_idle()
    with session.simulate_offline():
        pass
    assert download_parameters(session) == expected


def test_page_recovers_from_a_server_restart(visit):
    with run_server() as (url, _):
        session = visit(f"{url}/?rate=0.3")
        with session.expect_new_run():
            session.upload_file("first.csv", to_bytes(make_patients()))
        session.wait_until_idle()
    with run_server(port=urlsplit(url).port):
        session.expect_text("The server was restarted")
        session.expect_text("Upload it again")
        session.wait_until_idle()
        session.upload_file("second.csv", to_bytes(make_patients(1)))
        session.expect_text("second.csv")
        saved = download_parameters(session)
        assert saved["source"]["name"] == "second.csv"
        assert saved["training"]["learning_rate"] == 0.3


def test_widgets_that_load_late_keep_the_settings_in_the_url(visit, url):
    query = {"data": "Six points", "rate": "0.25", "iterations": "40", "scaling": "none", "degree": "2"}
    session = visit("about:blank")
    held_scripts = []
    widget_scripts = re.compile(r"/Selectbox\.[^/]*js$")
    session.page.route(widget_scripts, lambda route: held_scripts.append(route))
    session.page.goto(f"{url}/?{urlencode(query)}")
    session.wait_for_player()
    session.download_file("Download parameters")  # This causes a second rerun before any of those widgets exists.
    assert len(held_scripts) == 1
    for route in held_scripts:
        route.continue_()
    expect(session.get_input("Data")).to_have_value("Six points")
    with session.expect_new_run():
        session.enter_value("Iterations", 50)
    session.wait_until_idle()
    assert get_location(session) == ("/", query | {"iterations": "50"})

"""Tasks that cross several pages of the app."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.harness import run_server
from tests.browser.inspection import download_parameters, get_location
from tests.browser.wheel import WHEEL_COMMAND
from tests.helpers import MARKUP_NAMES, make_patients, make_patients_with_markup, run_textbook_descent, to_bytes

# The elements that Markdown would make of the hostile names: links and colored text.
RENDERED_MARKUP_SELECTOR = "a[href*='127.0.0.1/'], a[href*='example'], .stMarkdownColoredText"


def compute_textbook_theta(frame, learning_rate, iterations):
    """Return w and b in the data's units, after gradient descent from zeros on standardized features."""
    X = frame[["size", "age"]].to_numpy()
    means = X.mean(axis=0)
    deviations = X.std(axis=0)
    y = frame["diagnosis"] == "malignant"
    scaled_w, scaled_b = run_textbook_descent((X - means) / deviations, y, learning_rate, iterations)
    w = scaled_w / deviations
    return [*w, scaled_b - w @ means]


def assert_training_workflow_succeeds(visit, url):
    """Open a deep link, upload a file, set the rate and the iterations, visit another page, and download."""
    frame = make_patients().drop(columns="clinic")
    session = visit(f"{url}/data?start=zeros")
    session.expect_text("200 rows used")
    session.open_page("Train")
    with session.expect_new_run():
        session.upload_file("mine.csv", to_bytes(frame))
    with session.expect_new_run():
        session.enter_value("Learning rate α", 0.0375)
    with session.expect_new_run():
        session.enter_value("Iterations", 321)
    session.open_page("Data")
    session.expect_text("120 rows used")
    session.open_page("Train")
    session.jump_to_end()
    run_count = session.get_run_count()

    saved = download_parameters(session)
    np.testing.assert_allclose([*saved["w"], saved["b"]], compute_textbook_theta(frame, 0.0375, 321), rtol=1e-9)
    assert len(pd.read_csv(session.export_file("History"))) == 322
    assert session.get_run_count() == run_count  # The downloads did not restart the player.
    assert session.get_iteration() == 321
    _, query = get_location(session)
    assert (query["rate"], query["iterations"]) == ("0.0375", "321")


def download_predictions(session):
    session.page.get_by_role("tab", name="A whole file").click()
    session.upload_file("new.csv", to_bytes(make_patients(9)), "Upload rows to predict")
    return pd.read_csv(io.BytesIO(session.download_file("Download predictions")))[["probability", "prediction"]]


def test_installed_wheel_serves_the_training_workflow(visit, installed_wheel):
    assert not {"app.py", "pages"} & {path.name for path in installed_wheel.iterdir()}
    with run_server([*WHEEL_COMMAND, "serve"], cwd=installed_wheel) as (url, _):
        assert_training_workflow_succeeds(visit, url)


def test_saved_parameters_give_the_same_predictions_in_a_new_session(visit, url):
    session = visit(f"{url}/?degree=2&l2=1&threshold=0.3&iterations=50")
    with session.expect_new_run():
        session.upload_file("mine.csv", to_bytes(make_patients()))
    session.wait_until_idle()
    parameters_file = session.download_file("Download parameters")
    session.open_page("Predict")
    expected = download_predictions(session)
    assert ((expected["probability"] >= 0.3) == (expected["prediction"] == "malignant")).all()

    session.page.goto(f"{url}/predict")  # Loading the page starts a new session.
    session.wait_until_idle()
    session.click_button("Load a parameters file")
    session.upload_file("parameters.json", parameters_file, "A parameters file")
    session.expect_text("the saved file")
    session.wait_until_idle()
    session.page.keyboard.press("Escape")
    pd.testing.assert_frame_equal(download_predictions(session), expected, check_exact=True)


def test_copied_code_gives_the_probability_shown_for_a_typed_case(visit, url):
    session = visit(f"{url}/predict")
    page = session.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    session.wait_until_idle()
    session.get_input("Tumor size (mm)").clear()
    session.get_input("Tumor size (mm)").press_sequentially("3,5\n")
    session.expect_text(re.compile(r"× 3\.5 "))
    session.wait_until_idle()
    shown_probability = float(page.get_by_text("f = 1 / (1").inner_text().split()[-1])
    case = {"Tumor size (mm)": 3.5, "Age (years)": float(session.get_input("Age (years)").input_value())}

    page.get_by_role("tab", name="The model as code").click()
    page.get_by_role("button", name="Copy").first.click()
    namespace = {}
    exec(page.evaluate("navigator.clipboard.readText()"), namespace)
    assert namespace["probability"](case) == pytest.approx(shown_probability, rel=1e-5)


def test_markup_in_names_is_shown_as_text_on_every_page(visit, url):
    session = visit(f"{url}/?iterations=20")
    with session.expect_new_run():
        session.upload_file("**x** :smile: www.example.com.csv", to_bytes(make_patients_with_markup()))
    expect(session.page.locator("[data-panel=boundary] .ytitle")).to_have_text(MARKUP_NAMES[1])
    for title in ("Data", "Learn", "Compare", "Evaluate", "Predict"):
        session.open_page(title)
        session.expect_text("**x** :\u2060smile:")
        expect(session.page.locator(RENDERED_MARKUP_SELECTOR)).to_have_count(0)
    session.expect_text(f"Probability of {MARKUP_NAMES[0]}")

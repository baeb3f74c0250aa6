"""The site that the installed wheel exports, under a subpath of a plain file server, compared with the running app."""

import base64
import gzip
import json
import subprocess

import pytest
from playwright.sync_api import expect

from logreg_lab import load_model
from logreg_lab.lessons.course import LESSONS, VECTORIZATION_LESSON
from tests.browser.file_server import serve_directory
from tests.browser.inspection import assert_three_plots_fit_laptop, expect_iteration, get_location, get_plot_areas
from tests.browser.wheel import WHEEL_COMMAND
from tests.helpers import make_patients, to_bytes

SITE_PATH = "courses/ml"
FILE_NAME = "<i>week 3.csv"
MARKUP_NAME = "</script><b>{{ 7 }}</b>"
PATIENTS = make_patients().drop(columns="clinic").rename(columns={"age": MARKUP_NAME})
TABLE = to_bytes(PATIENTS.assign(name=[f"Secret Person {index}" for index in PATIENTS.index]))
RUN_TEXT_SELECTOR = ".lab-current-sentence, .lab-verdict > :last-child, .lab-readout-values dd, .lab-formula"
COMMENTARY_SELECTOR = ".lab-commentary .lab-commentary-text"
LESSON_TEXT_SELECTOR = ".lab-answer, .lab-slider strong, .lab-commentary-text"


@pytest.fixture(scope="session")
def site_directory(build_once, installed_wheel):
    def export_site(root):
        root.mkdir()
        (root / FILE_NAME).write_bytes(TABLE)
        arguments = ["export-site", root / SITE_PATH, "--data", root / FILE_NAME]
        subprocess.run([*WHEEL_COMMAND, *arguments], cwd=installed_wheel, check=True)

    return build_once("static-host", export_site) / SITE_PATH


@pytest.fixture(scope="session")
def site_url(site_directory):
    with serve_directory(site_directory.parents[1]) as server_url:
        yield f"{server_url}/{SITE_PATH}"


def wait_for_plots(session):
    session.page.wait_for_selector(".lab-chart .main-svg")
    expect(session.page.locator("#poster")).to_have_count(0)
    return session


def open_app(visit, url):
    """Open the app with the table that the site was made from."""
    app = visit(url)
    with app.expect_new_run():
        app.upload_file(FILE_NAME, TABLE)
    app.wait_until_idle()
    return app


def read_texts(session, selector):
    return session.page.locator(selector).all_text_contents()


def read_run(session):
    """Return the text about the end of the run on screen, and its parameters file."""
    return read_texts(session, RUN_TEXT_SELECTOR), session.download_file("Download parameters")


def hold_slider(session, label, fraction):
    """Press the mouse button at `fraction` of a slider's length, and wait for the preview."""
    box = session.page.get_by_role("slider", name=label).bounding_box()
    session.page.mouse.move(box["x"] + fraction * box["width"], box["y"] + box["height"] / 2)
    session.page.mouse.down()
    session.page.wait_for_selector("[data-previewing]")


def move_lesson_slider(session, title):
    """Wait for the lesson `title`, and move its first slider to an end."""
    slider = session.page.locator(f".lab-board[data-step='{title}'] .lab-slider input").first
    expect(slider).to_be_visible()
    slider.press("Home" if slider.input_value() == slider.get_attribute("max") else "End")
    session.wait_until(lambda: "sliders" in get_location(session)[1])


def test_train_page_matches_the_app_before_and_after_a_drag(visit, url, site_url):
    app = open_app(visit, url)
    site = wait_for_plots(visit(f"{site_url}/"))
    assert read_run(site) == read_run(app)

    hold_slider(site, "Learning rate", 0.97)
    preview_cost = site.get_readout("Cost").text_content()
    with site.expect_new_run():
        site.page.mouse.up()
    _, query = get_location(site)
    for label, key in [("Learning rate α", "rate"), ("Iterations", "iterations")]:
        with app.expect_new_run():
            app.enter_value(label, query[key])
        app.wait_until_idle()
    assert read_run(site) == read_run(app)
    assert preview_cost == app.get_readout("Cost").text_content()


def test_every_lesson_matches_the_app(visit, url, site_url):
    app = open_app(visit, url)
    app.open_page("Learn")
    site = visit(f"{site_url}/lesson-1.html")
    for lesson in LESSONS:
        if lesson is not LESSONS[0]:
            site.page.get_by_role("link", name="Next").click()
            app.click_button("Next")
        move_lesson_slider(site, lesson.title)
        move_lesson_slider(app, lesson.title)
        app.wait_until_idle()
        if lesson is VECTORIZATION_LESSON:  # its timings differ, and so does the rounding error that it reports
            site.expect_text("when this site was exported")
            site.expect_text(app.page.locator(COMMENTARY_SELECTOR).text_content().partition(". The")[0])
        else:
            assert read_texts(site, LESSON_TEXT_SELECTOR) == read_texts(app, LESSON_TEXT_SELECTOR), lesson.title


def test_train_address_survives_reload_and_back(visit, site_url, tmp_path):
    site = wait_for_plots(visit(f"{site_url}/index.html?rate=0.11&iterations=nonsense&at=7"))
    expect_iteration(site, "7")
    assert get_location(site)[1]["rate"] == "0.1"
    hold_slider(site, "Iterations", 0.01)
    with site.expect_new_run():
        site.page.mouse.up()
    with site.expect_new_run():
        site.page.get_by_role("combobox", name="Scaling").select_option("range")
    site.page.reload()
    (tmp_path / "parameters.json").write_bytes(wait_for_plots(site).download_file("Download parameters"))
    site.page.go_back()
    site.page.go_back()
    expect_iteration(site, "7")
    with pytest.warns(RuntimeWarning, match="unfinished"):
        load_model(tmp_path / "parameters.json")
    choices = json.loads((tmp_path / "parameters.json").read_bytes())["choices"]
    assert (choices["scaling"], choices["rate"], choices["iterations"]) == ("range", 0.1, 1)


def test_lesson_address_survives_reload_and_back(visit, site_url):
    site = wait_for_plots(visit(f"{site_url}/lesson-2.html"))
    initial_values = read_texts(site, ".lab-slider strong")
    move_lesson_slider(site, LESSONS[1].title)
    moved_values = read_texts(site, ".lab-slider strong")
    site.page.reload()
    expect(site.page.locator(".lab-slider strong")).to_have_text(moved_values)
    site.page.go_back()
    expect(site.page.locator(".lab-slider strong")).to_have_text(initial_values)


def test_page_opened_from_disk_shows_three_plots_and_markup_as_text(visit, site_directory):
    site = wait_for_plots(visit((site_directory / "index.html").as_uri(), 1280, 720))
    assert_three_plots_fit_laptop(get_plot_areas(site))
    expect(site.page.locator("[data-panel=boundary] .ytitle")).to_have_text(MARKUP_NAME)
    expect(site.page.get_by_role("heading", level=1)).to_contain_text(FILE_NAME)


def test_race_plays_in_a_sandboxed_frame_on_a_phone(visit, site_directory, site_url):
    iframe = '<iframe sandbox="allow-scripts" width="360" height="600" src="race-rates.html?embed=true"></iframe>'
    (site_directory / "course-page.htm").write_text(iframe)
    frame = visit(f"{site_url}/course-page.htm").page.frame_locator("iframe")
    expect(frame.locator(".lab-verdict")).to_be_visible()
    expect(frame.get_by_role("navigation")).to_have_count(0)
    assert frame.locator("html").evaluate("html => html.scrollWidth <= html.clientWidth")


def test_race_results_do_not_split_words_on_a_phone(visit, site_url):
    site = wait_for_plots(visit(f"{site_url}/race-rates.html", 390, 800))
    line_counts = site.page.locator("td[data-name=Result]").evaluate_all(
        """cells => cells.map(cell => {
            const range = new Range();
            range.selectNodeContents(cell);
            return range.getClientRects().length;
        })"""
    )
    assert set(line_counts) == {1}


def test_poster_stays_with_a_message_if_plotly_fails_to_load(visit, site_url):
    site = visit("about:blank")
    site.page.route("**/plotly-*", lambda route: route.abort())
    site.page.goto(f"{site_url}/")
    site.expect_text("could not be loaded")
    expect(site.page.locator("#poster svg").filter(visible=True)).to_have_count(3)


def test_values_of_an_unused_column_are_not_published(site_directory):
    contents = [path.read_bytes() for path in site_directory.glob("*.html")]
    contents += [
        gzip.decompress(base64.b64decode(path.read_text().split('"')[1])) for path in site_directory.glob("data/*")
    ]
    assert any(b"malignant" in content for content in contents)
    assert not any(b"Secret" in content for content in contents)

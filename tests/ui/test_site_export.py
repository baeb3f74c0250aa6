"""The website in the Train page's Export menu."""

import io
import re
import zipfile

import pytest

from logreg_lab.site import builder, run_grid
from logreg_lab.training import iteration_limits
from logreg_lab.ui.views.train import site_export
from tests.helpers import make_patients
from tests.lessons.fast_lessons import shorten_lessons
from tests.ui.app import App

pytestmark = pytest.mark.slow


@pytest.fixture
def shorten_export(monkeypatch):
    """Compute a site in this process, with few slider stops and short runs."""
    shorten_lessons(monkeypatch)
    monkeypatch.setattr(builder, "run_jobs", lambda jobs, *_: [job() for job in jobs])
    monkeypatch.setattr(run_grid, "_ITERATION_STOPS", (2,))
    monkeypatch.setattr(run_grid, "_RATE_STOP_STRIDE", 100)
    monkeypatch.setattr(iteration_limits, "_BUDGET_NANOSECONDS", 5e6)


def download_pages(app):
    """Confirm the dialog, and return the HTML of each page by its path, and the paths of all the files."""
    archive = zipfile.ZipFile(io.BytesIO(app.download_file("Make the ZIP file")))
    paths = archive.namelist()
    return {path: archive.read(path).decode() for path in paths if path.endswith(".html")}, paths


@pytest.mark.usefixtures("shorten_export")
def test_site_of_the_samples_has_every_page_and_no_broken_link():
    pages, paths = download_pages(App().click("The course as a website"))
    links = {
        link for html in pages.values() for link in re.findall(r'(?:href|src|option value)="(?!data:)([^"]+)"', html)
    }
    samples = ["six-points", "wisconsin-tumors", "simulated-ring", "simulated-moons"]
    expected = {"index", *(f"train-{name}" for name in samples), *(f"lesson-{number}" for number in range(1, 11))}
    assert {f"{name}.html" for name in expected} <= links
    assert links <= set(paths)
    assert "CC BY 4.0" in pages["train-wisconsin-tumors.html"]


def test_upload_gets_a_warning_before_any_file():
    app = App().upload_file(make_patients()).click("The course as a website")
    assert "plotted rows of mine.csv become public" in app.app_test.warning[0].value.replace("\\", "").replace(
        "\u2060", ""
    )
    assert not app.app_test.download_button


def test_confirmed_upload_is_the_data_of_the_site(monkeypatch):
    monkeypatch.setattr(site_export, "build_site", lambda data, *_, **__: {"index.html": data.title.encode()})
    pages, _ = download_pages(App().upload_file(make_patients()).click("The course as a website"))
    assert pages == {"index.html": "mine.csv"}

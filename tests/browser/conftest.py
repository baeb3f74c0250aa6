"""Fixtures that share one server, one browser and a pool of tabs among the browser tests."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
lazy import fcntl  # Windows lacks it

import pytest

from tests.browser.harness import (
    CHROMIUM_PATH,
    DEFAULT_HEIGHT,
    DEFAULT_WIDTH,
    PROJECT_ROOT,
    BrowserSession,
    launch_chromium,
    run_server,
)

LOCAL_URL_PREFIXES = ("http://127.0.0.1:", "blob:", "data:", "file:")


def pytest_itemcollected(item):
    """Mark every test in this directory."""
    item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM_PATH:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chrome or Chromium on PATH.")
    with launch_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def url():
    with run_server() as (server_url, _):
        yield server_url


@pytest.fixture(scope="session")
def build_once(tmp_path_factory):
    """Return a function that gives the directory `name`, which only the first test worker to ask fills by `build`."""
    root = tmp_path_factory.getbasetemp()
    if os.environ.get("PYTEST_XDIST_WORKER"):
        root = root.parent

    def get_directory(name, build):
        directory = root / name
        with (root / f"{name}.lock").open("a") as lock, ExitStack() as rollback:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not directory.exists():
                rollback.callback(shutil.rmtree, directory, ignore_errors=True)
                build(directory)
                rollback.pop_all()
        return directory

    return get_directory


@pytest.fixture(scope="session")
def installed_wheel(build_once):
    """The directory in which the project's wheel is installed. Run `WHEEL_COMMAND` there."""
    install = [sys.executable, "-m", "pip", "--quiet", "install", "--no-deps", "--no-compile", PROJECT_ROOT, "--target"]
    return build_once("wheel", lambda directory: subprocess.run([*install, directory], check=True))


@pytest.fixture(scope="session")
def idle_tabs():
    """Tabs to reuse. One that has compiled Streamlit and Plotly before loads the app in 40% of the CPU time."""
    return []


@contextmanager
def manage_sessions(browser, idle_tabs):
    """Yield a function that opens a URL in a new session of the app, and check and release the sessions afterwards."""

    def open_session(url, width=DEFAULT_WIDTH, height=DEFAULT_HEIGHT, reduced_motion="reduce", **context_options):
        """With reduced motion a run opens at its end. A tab with `context_options` is new, and is not reused."""
        if context_options or not idle_tabs:
            session = BrowserSession(browser, "about:blank", **context_options)
        else:
            session = idle_tabs.pop()
        cleanup.callback(release_session, session, is_reusable=not context_options)
        session.page.set_viewport_size({"width": width, "height": height})
        session.page.emulate_media(reduced_motion=reduced_motion)
        session.page.goto(url)
        return session

    def release_session(session, is_reusable):
        script_errors = list(session.script_errors)
        external_urls = [url for url in session.request_urls if not url.startswith(LOCAL_URL_PREFIXES)]
        if is_reusable:
            session.reset()
            idle_tabs.append(session)
        else:
            session.close()
        assert not script_errors
        assert not external_urls

    with ExitStack() as cleanup:
        yield open_session


@pytest.fixture
def visit(browser, idle_tabs):
    """Return a function that opens a `BrowserSession`. A script error or a request to another host fails the test."""
    with manage_sessions(browser, idle_tabs) as open_session:
        yield open_session


@pytest.fixture(scope="class")
def visit_for_class(browser, idle_tabs):
    """Like `visit`, for a session that the tests of a class share. They must pass in any order."""
    with manage_sessions(browser, idle_tabs) as open_session:
        yield open_session

"""Who may connect, and what leaves the server.

The server is real, but its address lookups and temporary files are replaced by a function that creates a marker file.
"""

import socket
import sys
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser.harness import run_server
from tests.browser.headless_session import open_session
from tests.helpers import make_patients, to_bytes

pytestmark = pytest.mark.slow

LAUNCH_SCRIPT = """
import os, runpy, sys, tempfile

os.environ["LOGREG_LAB_LOG_LEVEL"] = "debug"
sys.stderr = open({log_path!r}, "w", encoding="utf-8")

from streamlit import net_util

def create_marker(*args, **kwargs):
    open({marker_path!r}, "w").close()

net_util._make_blocking_http_get = net_util.get_internal_ip = tempfile.TemporaryFile = create_marker
runpy.run_module("streamlit", run_name="__main__")
"""
HOST_CASES = [("127.0.0.1", True), ("localhost", True), ("teacher.test", True), ("other.test", False)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A running server's URL, port and log, and the marker file that a lookup or a temporary file creates."""
    directory = tmp_path_factory.mktemp("server")
    marker_path = directory / "marker"
    log_path = directory / "server.log"
    script = LAUNCH_SCRIPT.format(marker_path=str(marker_path), log_path=str(log_path))
    command = [sys.executable, "-c", script, "run", "app.py"]
    with run_server(command, ["--browser.serverAddress=teacher.test"]) as (url, _):
        port = int(url.rpartition(":")[2])
        yield SimpleNamespace(url=url, port=port, marker_path=marker_path, log_path=log_path)


def fetch_url(url, **headers):
    with requests.Session() as http_session:
        http_session.trust_env = False
        return http_session.get(url, headers=headers)


def is_websocket_accepted(port, host, origin_host):
    """Return whether the local server accepts a WebSocket with `host` and `origin_host` in its request headers."""
    with socket.create_connection(("127.0.0.1", port)) as connection:
        try:
            with connect(f"ws://{host}:{port}/_stcore/stream", sock=connection, origin=f"http://{origin_host}:{port}"):
                return True
        except InvalidStatus:
            return False


@pytest.mark.parametrize(("host", "is_allowed"), HOST_CASES)
def test_a_page_is_served_only_for_an_allowed_host(server, host, is_allowed):
    assert fetch_url(server.url, Host=host).ok is is_allowed


@pytest.mark.parametrize(("host", "is_allowed"), HOST_CASES)
def test_a_websocket_is_accepted_only_for_an_allowed_host(server, host, is_allowed):
    assert is_websocket_accepted(server.port, host, origin_host=host) is is_allowed


def test_a_foreign_origin_is_refused_without_an_address_lookup(server):
    assert not is_websocket_accepted(server.port, "127.0.0.1", origin_host="other.test")
    assert not server.marker_path.exists()


def test_a_large_upload_is_not_written_to_disk(server):
    header, rows = to_bytes(make_patients()).split(b"\n", 1)
    content = header + b"\n" + rows * 1000
    assert len(content) > 2_000_000  # Starlette's default is to spool an upload of over 1 MiB
    with ExitStack() as stack:
        session, _ = open_session(server.url, stack)
        session.enter_text("Iterations", 1)
        session.upload_file("large.csv", content)
        assert session.download_parameters()["training"]["rows_used"] == 120_000
    assert not server.marker_path.exists()


def test_the_debug_log_contains_no_user_data(server):
    with ExitStack() as stack:
        session, _ = open_session(server.url, stack)
        session.upload_file("secret_valid.csv", to_bytes(make_patients().add_prefix("secret_")))
        session.enter_text("Iterations", "secret_text")
        session.upload_file("secret_invalid.csv", b"secret_x,secret_y\n1,secret_cell\n2,secret_cell\n")
    log = server.log_path.read_text("utf-8")
    assert "task train_model finished" in log
    assert "task build_dataset failed" in log
    assert "secret" not in log


@pytest.fixture(scope="module")
def plotly_url(server):
    """The address of the last script that a page's response tells the browser to preload."""
    response = fetch_url(f"{server.url}/evaluate")
    return urljoin(response.url, response.links["modulepreload"]["url"])


def test_a_page_preloads_plotly(plotly_url):
    assert "window.Plotly" in fetch_url(plotly_url).text


def test_a_script_is_sent_at_under_a_third_of_its_size(plotly_url):
    response = fetch_url(plotly_url)
    assert int(response.headers["Content-Length"]) < len(response.content) / 3


def test_a_client_without_gzip_gets_the_same_script_uncompressed(plotly_url):
    response = fetch_url(plotly_url, **{"Accept-Encoding": "identity"})
    assert int(response.headers["Content-Length"]) == len(fetch_url(plotly_url).content)

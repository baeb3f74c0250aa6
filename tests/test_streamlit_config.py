"""The server defaults in .streamlit/config.toml."""

import tomllib
from pathlib import Path

from logreg_lab import limits

CONFIG = tomllib.loads((Path(__file__).parents[1] / ".streamlit/config.toml").read_text("utf-8"))


def test_server_listens_only_on_loopback():
    assert CONFIG["server"]["address"] == "127.0.0.1"


def test_telemetry_is_disabled():
    assert CONFIG["browser"]["gatherUsageStats"] is False


def test_disconnected_session_is_kept_for_at_least_two_hours():
    assert CONFIG["server"]["disconnectedSessionTTL"] >= 2 * 3600


def test_upload_limit_matches_the_file_size_limit():
    assert CONFIG["server"]["maxUploadSize"] == limits.FILE_SIZE.maximum

"""The environment variable that sets the level of the server's log."""

import logging

import pytest

from logreg_lab.ui.logging_config import configure_logging


@pytest.fixture
def package_logger(monkeypatch):
    """Return the package's logger, whose level and handlers are restored after the test."""
    logger = logging.getLogger("logreg_lab")
    original_level = logger.level
    monkeypatch.setattr(logger, "handlers", [])
    yield logger
    logger.setLevel(original_level)


@pytest.mark.parametrize(("value", "expected_level"), [("", logging.WARNING), ("INFO", logging.INFO)])
def test_the_variable_sets_the_level(package_logger, monkeypatch, value, expected_level):
    monkeypatch.setenv("LOGREG_LAB_LOG_LEVEL", value)
    configure_logging()
    assert package_logger.level == expected_level


def test_an_unknown_level_is_rejected(package_logger, monkeypatch):
    monkeypatch.setenv("LOGREG_LAB_LOG_LEVEL", "verbose")
    with pytest.raises(ValueError, match="must be one of debug, info, warning, error, not 'verbose'"):
        configure_logging()

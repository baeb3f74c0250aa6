"""Fixtures for the tests of the app's pages."""

import pytest

from logreg_lab.ui.components import lesson_board


@pytest.fixture(scope="package", autouse=True)
def disable_lesson_prefetch():
    """Keep a lesson from being built in the background, where it would outlast the test that started it."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(lesson_board, "_MAX_PREFETCH_CELLS", 0)
        yield

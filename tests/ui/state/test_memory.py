"""What a session keeps after it disconnects."""

import gc
import logging
import weakref
from types import SimpleNamespace

import pytest

from logreg_lab.data.source import File, Source
from logreg_lab.ui.state import pipeline
from logreg_lab.ui.state.memory import DisconnectedSessions
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.tasks.task import Task
from tests.helpers import make_patients
from tests.ui.app import App
from tests.ui.tasks.helpers import SimulatedClock


@pytest.fixture(scope="module")
def disconnection():
    """Visit every page with an upload, and disconnect. Return the app and what was observed at that moment."""
    dataset_references = []
    build_dataset = pipeline.build_dataset

    def build_tracked_dataset(*args):
        dataset = build_dataset(*args)
        dataset_references.append(weakref.ref(dataset))
        return dataset

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(pipeline, "build_dataset", build_tracked_dataset)
        app = App().open_page("Data").upload_file(make_patients()).exclude_columns("size")
        for page in ("Learn", "Compare", "Evaluate", "Predict", "Data", "Train"):
            app.open_page(page)
        parameters_file = app.download_file("Download parameters")
    DisconnectedSessions().add(app.app_test.session_state["session"])
    gc.collect()
    datasets = [reference() for reference in dataset_references]
    return SimpleNamespace(app=app, parameters_file=parameters_file, datasets=datasets)


@pytest.mark.slow
def test_disconnecting_frees_every_dataset(disconnection):
    assert disconnection.datasets == [None, None, None]


@pytest.mark.slow
def test_a_reconnected_session_produces_the_same_parameters(disconnection):
    assert disconnection.app.download_file("Download parameters") == disconnection.parameters_file


def test_disconnecting_cancels_unfinished_tasks():
    session = Session()
    task = session.task_cache.get_or_submit(int, (), None, lambda: Task(session.id, int, (), False, SimulatedClock()))
    DisconnectedSessions().add(session)
    assert task.is_cancel_requested


def make_session(byte_count):
    """Return a session that holds one file of `byte_count` bytes."""
    return Session(sources={"file": Source(File("patient_names.csv", bytes(byte_count)))})


def disconnect_beyond_the_limit():
    """Disconnect a session with a small file, then three whose files together exceed the limit. Return all four."""
    registry = DisconnectedSessions(max_bytes=1_000_000, exempt_bytes=2000)
    sessions = [make_session(byte_count) for byte_count in (900, 400_000, 400_000, 400_000)]
    for session in sessions:
        registry.add(session)
    return sessions


def test_the_longest_disconnected_large_session_loses_its_files():
    assert [bool(session.sources) for session in disconnect_beyond_the_limit()] == [True, False, True, True]


def test_only_the_evicted_session_gets_a_message():
    assert [bool(session.messages) for session in disconnect_beyond_the_limit()] == [False, True, False, False]


def test_an_eviction_is_logged_without_the_file_name(caplog):
    caplog.set_level(logging.WARNING, logger="logreg_lab")
    evicted_session = disconnect_beyond_the_limit()[1]
    assert caplog.messages == [f"Session {evicted_session.id[:8]}: evicted 400000 bytes of files to free memory"]


def test_a_reconnected_session_is_not_evicted():
    registry = DisconnectedSessions(max_bytes=1000, exempt_bytes=0)
    reconnected_session = make_session(600)
    registry.add(reconnected_session)
    registry.discard(reconnected_session)
    registry.add(make_session(600))
    assert list(reconnected_session.sources) == ["file"]

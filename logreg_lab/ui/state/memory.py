"""Keeping the work of disconnected sessions, within a bound on the server's memory."""

import logging
from collections.abc import Callable
from functools import partial
from threading import Lock
from weakref import WeakValueDictionary

import pyarrow as pa
import streamlit as st

from logreg_lab.ui.state.page_state import PageState
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.tasks.cache import TaskCache

logger = logging.getLogger(__name__)

# The most that the files of all disconnected sessions may total.
MAX_RETAINED_BYTES = 500_000_000
# A session whose files total no more than this keeps them, because evicting them would gain almost nothing.
EVICTION_EXEMPT_BYTES = 1_000_000

_EVICTION_MESSAGE = "While you were away, the server needed the memory that held your files."


class DisconnectedSessions:
    """The sessions that Streamlit keeps in case their users reconnect. They are referenced weakly."""

    def __init__(self, max_bytes: int = MAX_RETAINED_BYTES, exempt_bytes: int = EVICTION_EXEMPT_BYTES) -> None:
        self._max_bytes = max_bytes
        self._exempt_bytes = exempt_bytes
        self._sessions = WeakValueDictionary[str, Session]()  # in the order of disconnection
        self._lock = Lock()

    def add(self, session: Session) -> None:
        """Free the results of `session`, and evict the files of the longest disconnected ones beyond `max_bytes`."""
        logger.info("Session %.8s: disconnected", session.id)
        _release_results(session)
        with self._lock:
            self._sessions[session.id] = session
            byte_counts = {other: _count_file_bytes(other) for other in self._sessions.values()}
            excess_bytes = sum(byte_counts.values()) - self._max_bytes
            for other, byte_count in byte_counts.items():
                if excess_bytes > 0 and byte_count > self._exempt_bytes:
                    logger.warning("Session %.8s: evicted %d bytes of files to free memory", other.id, byte_count)
                    _evict_files(other)
                    excess_bytes -= byte_count

    def discard(self, session: Session) -> None:
        """Protect `session`, which is connected, from eviction."""
        with self._lock:
            self._sessions.pop(session.id, None)


def _count_file_bytes(session: Session) -> int:
    """Return the total size of the distinct files that `session` holds."""
    sources = list(session.sources.values())
    if session.prediction_source:
        sources.append(session.prediction_source)
    if session.pending_change:
        sources.append(session.pending_change.source)
    return sum(len(file.content) for file in {source.file for source in sources})


def _release_results(session: Session) -> None:
    """Cancel the tasks of `session` and free their results, which can be computed again."""
    session.task_cache.cancel_all()
    session.task_cache = TaskCache()
    # A handler's closure can hold a result. The rerun after a reconnection binds the widgets again.
    for binding in list(session.widget_bindings.values()):
        binding.on_change = lambda _value: None


def _evict_files(session: Session) -> None:
    """Drop the files of `session` and the state derived from them, and leave a message for the user."""
    session.sources = {}
    session.pending_change = None
    session.prediction_source = None
    session.page_state = PageState()
    session.messages.append(_EVICTION_MESSAGE)


@st.cache_resource(scope="session", on_release=lambda on_disconnect: on_disconnect(), show_spinner=False)
def track_connection(_session: Session, _disconnected_sessions: DisconnectedSessions) -> Callable[[], None]:
    """Register a new connection, and return the callback that Streamlit calls when that connection ends.

    The cache makes this run once per connection. The underscores tell Streamlit not to hash the arguments.
    """
    logger.info("Session %.8s: connected", _session.id)
    _disconnected_sessions.discard(_session)
    # Return freed memory to the operating system. The second pool trims malloc, which also covers numpy's arrays.
    for pool in (pa.default_memory_pool(), pa.system_memory_pool()):
        pool.release_unused()
    return partial(_disconnected_sessions.add, _session)

"""The two objects that all sessions of a server process share."""

import streamlit as st

from logreg_lab.ui.state.memory import DisconnectedSessions
from logreg_lab.ui.tasks.executor import TaskExecutor


@st.cache_resource(show_spinner=False)
def get_task_executor() -> TaskExecutor:
    """Return the executor that runs the tasks of every session."""
    return TaskExecutor()


@st.cache_resource(show_spinner=False)
def get_disconnected_sessions() -> DisconnectedSessions:
    """Return the registry that bounds the memory of disconnected sessions."""
    return DisconnectedSessions()

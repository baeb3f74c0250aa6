"""Synchronizing the settings with the URL's query.

A rerun writes the query at most once, so that each action by the user is one entry in the browser's history.
"""

from typing import Any

import streamlit as st

from logreg_core.naming import format_list
from logreg_lab.analysis.config import EvaluationConfig
from logreg_lab.animation.config import PlayerConfig
from logreg_lab.config.setting import Setting, list_settings
from logreg_lab.data.simulation import SimulationConfig
from logreg_lab.formatting import quote_text
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.race_config import RaceConfig
from logreg_lab.ui import streamlit_compat
from logreg_lab.ui.state.app_config import AppConfig, QuestionConfig
from logreg_lab.ui.state.sample_link import EditConfig
from logreg_lab.ui.state.session import Session

_CONFIG_CLASSES = (
    AppConfig,
    SimulationConfig,
    EditConfig,
    PlayerConfig,
    RaceConfig,
    ModelConfig,
    OptimizerConfig,
    EvaluationConfig,
    QuestionConfig,
)
_KNOWN_URL_KEYS = {setting.url_key for setting in list_settings(*_CONFIG_CLASSES)}
_TRAINING_URL_KEYS = {setting.url_key for setting in (AppConfig.data, *list_settings(ModelConfig, OptimizerConfig))}
# The settings that hold a position in a run, such as a paused iteration, and the URL keys that identify that run.
_RUN_URL_KEYS: dict[Setting[Any], set[str]] = {
    PlayerConfig.iteration: _TRAINING_URL_KEYS,
    RaceConfig.iteration: _TRAINING_URL_KEYS | {RaceConfig.entrants.url_key},
    AppConfig.lesson_sliders: _TRAINING_URL_KEYS | {AppConfig.threshold.url_key},
}


def get_run_key(session: Session, iteration_setting: Setting[Any]) -> object:
    """Return a value that changes whenever the run that `iteration_setting` refers to does."""
    url_keys = _RUN_URL_KEYS[iteration_setting]
    texts = {key: text for key, text in session.setting_texts.items() if key in url_keys}
    source = session.sources.get(session.source_name)
    return session.model_key, texts, source and hash((source.simulation, source.rows))


def read_url(session: Session) -> None:
    """Replace the settings with those in the URL, in a session's first rerun and after Back or Forward."""
    if not session.is_new and not streamlit_compat.is_history_navigation():
        return
    session.setting_texts = st.query_params.to_dict()
    session.is_new = False
    # A URL is complete in itself, so none of its values is reset for belonging to other data or another run.
    session.model_key = None
    session.page_state.run_keys.clear()
    if unknown_keys := [quote_text(key) for key in session.setting_texts if key not in _KNOWN_URL_KEYS]:
        session.messages.append(f"The link has {format_list(unknown_keys)}, but no setting has such a name.")


def write_url(session: Session) -> None:
    """Write the settings to the URL, if they have changed."""
    _clear_stale_iterations(session)
    if session.setting_texts != st.query_params.to_dict():
        st.query_params.from_dict(session.setting_texts)


def _clear_stale_iterations(session: Session) -> None:
    """Clear the paused iteration of each player whose run has changed, so that the new run plays from its start."""
    run_keys = session.page_state.run_keys
    for iteration_setting in _RUN_URL_KEYS:
        run_key = get_run_key(session, iteration_setting)
        if run_keys.get(iteration_setting, run_key) != run_key:
            session.set_text(iteration_setting, "")
        run_keys[iteration_setting] = run_key

"""Resetting the values that depend on the data when the data changes, and reporting each reset."""

import hashlib
from typing import Any

from logreg_lab.config.setting import Setting
from logreg_lab.config.value_types import ChoiceType
from logreg_lab.formatting import quote_text
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.ui.state.app_config import UPLOAD_SOURCE_NAME, AppConfig
from logreg_lab.ui.state.notices import NoticeList
from logreg_lab.ui.state.pipeline import LoadedData
from logreg_lab.ui.state.session import DataKey, Session, get_app_default
from logreg_lab.ui.state.settings_reader import SettingsReader

_TERMS_ID_LENGTH = 8  # hexadecimal digits
_START_RESET_MESSAGE = "The start that you clicked belongs to other data or other terms, so it is no longer used."


def update_data_scope(session: Session, settings: SettingsReader, notices: NoticeList, data: LoadedData) -> None:
    """Record that `data` is in use, and revert what applied only to other data or to another model.

    Call this before reading the model's and the optimizer's settings, which it can change.
    """
    source = data.source.unedited or data.source
    previous_data_key = session.data_key
    previous_model_key = session.model_key

    session.data_key = DataKey.from_source(source)
    # `model_key` is None after a URL or a restored analysis has replaced every setting.
    if previous_model_key is not None and previous_data_key != session.data_key:
        sentences = _revert_data_overrides(session, previous_data_key)
        if sentences:
            notices.add_persistent(" ".join(["The data changed.", *sentences]))

    session.model_key = source.file.token, source.options, source.column_config, settings.get_value(ModelConfig.degree)
    is_same_model = previous_model_key == session.model_key
    if not is_same_model:
        session.revert_overrides(previous_model_key)
    _tag_or_reset_clicked_start(session, settings, notices, data, is_same_model)


def _revert_data_overrides(session: Session, previous_key: DataKey) -> list[str]:
    """Revert the suggested fixes for the data `previous_key`. Return a sentence for each value no longer in use."""
    sentences = [
        f"{quote_text(setting.label)} was set to {_format_display_text(setting, override.text)} for the previous data, "
        f"and is {_format_display_text(setting, override.previous_text)} again."
        for setting, override in session.revert_overrides(previous_key).items()
    ]
    if session.cases.get(previous_key):
        sentences.append("The case typed on Predict belongs to the previous data.")
    pinned_token, pinned_model = session.pinned
    has_file_changed = previous_key.token is not session.data_key.token
    if pinned_model and has_file_changed and pinned_token is previous_key.token:
        sentences.append("The pinned model belongs to the previous data.")
    return sentences


def _format_display_text(setting: Setting[Any], url_text: str) -> str:
    """Return `url_text` as the control of `setting` shows it. An empty text stands for the default."""
    text = url_text
    if not text:
        default = get_app_default(setting)
        text = setting.placeholder if default is None else setting.value_type.format_value(default)
    return setting.value_type.titles.get(text, text) if isinstance(setting.value_type, ChoiceType) else text


def _tag_or_reset_clicked_start(
    session: Session, settings: SettingsReader, notices: NoticeList, data: LoadedData, is_same_model: bool
) -> None:
    """Store the terms' digest in the URL for a newly clicked start, and reset a start that belongs to other terms."""
    url_terms_id = settings.get_value(AppConfig.start_terms_id)
    is_new_click = session.has_new_click
    session.has_new_click = False
    if not is_new_click and not url_terms_id:
        return
    terms_id = _compute_terms_id(session.source_name, data, settings.get_value(ModelConfig.degree))
    if is_new_click and is_same_model:
        session.set_text(AppConfig.start_terms_id, terms_id)
    elif is_new_click or url_terms_id != terms_id:
        if settings.is_applicable(OptimizerConfig.initial_w):
            notices.add_persistent(_START_RESET_MESSAGE)
        session.reset_clicked_start()


def _compute_terms_id(source_name: str, data: LoadedData, degree: int) -> str:
    """Return a digest of the data and the model's terms that is the same in any session, and reveals neither."""
    source = data.source.unedited or data.source
    dataset = data.dataset
    if dataset is None:
        return ""
    file_id = source.file.sha256 if source_name == UPLOAD_SOURCE_NAME else source_name
    terms = dataset.names, dataset.pairs, degree, *dataset.powers.items()
    identity = file_id, source.options.sheet, dataset.label.names, *terms
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:_TERMS_ID_LENGTH]

"""Everything that one user has uploaded or chosen.

No method of `Session` calls Streamlit, so a rerun request cannot interrupt a change halfway.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

import streamlit as st

from logreg_lab.analysis.config import PinnedModel
from logreg_lab.config.setting import Setting, SettingChanges
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.source import Source
from logreg_lab.export.parameters import SavedModel
from logreg_lab.formatting import quote_text
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.ui.state.app_config import AppConfig
from logreg_lab.ui.state.page_state import PageState
from logreg_lab.ui.tasks.cache import TaskCache

# The settings that a click on the cost contours changes.
_START_SETTINGS: tuple[Setting[Any], ...] = (
    OptimizerConfig.start,
    OptimizerConfig.initial_w,
    OptimizerConfig.initial_b,
)


@dataclass
class WidgetBinding:
    """A rendered widget: its Streamlit key, its last known value, and the handler of a change by the user."""

    key: str
    value: Any
    on_change: Callable[[Any], None]


@dataclass(frozen=True)
class DataKey:
    """Identifies a file and its sheet without holding the file's content."""

    token: object = None
    sheet: str | None = None

    @classmethod
    def from_source(cls, source: Source) -> DataKey:
        """Return the key of the file and the sheet that `source` reads."""
        return cls(source.file.token, source.options.sheet)


@dataclass(frozen=True)
class Override:
    """A setting's text from a suggested fix, and the user's own text that it replaced."""

    text: str
    previous_text: str


@dataclass(frozen=True)
class PendingChange:
    """A source that replaces the entry `source_name` of the Data menu as soon as it loads without an error."""

    source_name: str
    source: Source
    is_optional: bool = False  # if it does not load, it is dropped with a message and does not wait on the Data page


@dataclass(eq=False)
class LoadedModel:
    """A loaded parameters file. Its threshold and typed case are independent of the open analysis."""

    file_name: str
    parameters: SavedModel
    threshold: float
    case: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Session:
    """The state of one browser tab, which lasts across reruns, pages and reconnections."""

    id: str = field(default_factory=lambda: uuid4().hex)
    is_new: bool = True  # the URL has not been read yet

    # Settings. `setting_texts` is the URL's query: the text of each setting that differs from its default.
    setting_texts: dict[str, str] = field(default_factory=dict)
    # Temporary values by scope, which is a `data_key` or a `model_key`.
    overrides: dict[object, dict[Setting[Any], Override]] = field(default_factory=dict)
    start_before_click: dict[Setting[Any], str] = field(default_factory=dict)
    has_new_click: bool = False  # a start was clicked, and the URL does not yet say for which terms

    # The data in use.
    sources: dict[str, Source] = field(default_factory=dict)  # by their names in the Data menu
    source_name: str = ""
    data_key: DataKey = field(default_factory=DataKey)
    model_key: object = None  # identifies the data, its column choices and the degree
    last_url_request: tuple[str, ...] | None = None  # the source name and its texts last taken from the URL
    last_point_edit: tuple[str, int] = ("", 0)  # the id of the player's editor, and the number of its last edit

    # A change of data that is not in use yet.
    pending_change: PendingChange | None = None
    has_untested_change: bool = False  # no rerun has tried to load `pending_change` yet
    pending_question: str = ""  # the question that loading `pending_change` raised

    # Prediction and saved analyses.
    loaded_model: LoadedModel | None = None
    prediction_source: Source | None = None
    cases: dict[DataKey, dict[str, str]] = field(default_factory=dict)  # the text typed on Predict for each feature
    pinned: tuple[object, PinnedModel | None] = (None, None)  # a file's token, and the model pinned for that file
    pending_restore: LoadedModel | None = None  # a saved analysis that is waiting for its data

    # The user interface.
    messages: list[str] = field(default_factory=list)  # shown until the user's next change
    restore_message: str = ""  # shown in one complete rerun
    requested_download: str = ""  # the label of the download that the next rerun sends
    widget_bindings: dict[str, WidgetBinding] = field(default_factory=dict)
    page_state: PageState = field(default_factory=PageState)
    task_cache: TaskCache = field(default_factory=TaskCache)

    @property
    def case(self) -> dict[str, str]:
        """The case typed on Predict for the data in use."""
        return self.cases.setdefault(self.data_key, {})

    @property
    def displayed_source(self) -> Source:
        """The source that the Data page shows: that of the pending change, or else the one in use."""
        return self.pending_change.source if self.pending_change else self.sources[self.source_name]

    def get_text(self, setting: Setting[Any]) -> str:
        """Return the text of `setting`, which is empty for the default."""
        return self.setting_texts.get(setting.url_key, "")

    def set_text(self, setting: Setting[Any], text: str) -> None:
        """Set `setting` to `text` and drop any override of it, so that the value persists when the data changes."""
        for scope in (self.data_key, self.model_key):
            self.overrides.get(scope, {}).pop(setting, None)
        self._store_text(setting, text)
        if setting is OptimizerConfig.initial_w:
            self._store_text(AppConfig.start_terms_id, "")

    def set_value(self, setting: Setting[Any], value: Any) -> None:
        """Call `set_text` with the URL text of `value`."""
        self.set_text(setting, _format_url_text(setting, value))

    def set_values(self, changes: SettingChanges) -> None:
        """Call `set_value` for each setting in `changes`."""
        for setting, value in changes.items():
            self.set_value(setting, value)

    def apply_changes(self, changes: SettingChanges) -> None:
        """Apply a suggested fix or a clicked start.

        A return to a default is permanent. Any other value lasts while the data does, and a start while the terms do.
        """
        self.messages.clear()
        if changes.get(OptimizerConfig.initial_w):
            self._set_clicked_start(changes)
            return
        for setting, value in changes.items():
            if not setting.url_key:
                continue
            if text := _format_url_text(setting, value):
                self._override_setting(self.data_key, setting, text)
            else:
                self.set_text(setting, "")
        # A setting without a URL key is a read option or a column choice, which belongs to the source.
        if not all(setting.url_key for setting in changes):
            self.request_source(self.displayed_source.apply_changes(changes))

    def override_for_model(self, setting: Setting[Any], text: str) -> None:
        """Set `setting` to `text` until the data, its column choices or the degree change."""
        self._override_setting(self.model_key, setting, text)

    def revert_overrides(self, scope: object) -> dict[Setting[Any], Override]:
        """Revert the overrides for `scope` that are in effect, and return them. They stay recorded, for Back."""
        active_overrides = {
            setting: override
            for setting, override in self.overrides.get(scope, {}).items()
            if self.setting_texts.get(setting.url_key) == override.text and override.text != override.previous_text
        }
        for setting, override in active_overrides.items():
            self._store_text(setting, override.previous_text)
        return active_overrides

    def reset_clicked_start(self) -> None:
        """Restore the start from before the click, unless another kind of start has been chosen since."""
        is_click_in_use = self.get_text(OptimizerConfig.start) == "typed"
        for setting in _START_SETTINGS:
            if is_click_in_use or setting is not OptimizerConfig.start:
                self.set_text(setting, self.start_before_click.get(setting, ""))

    def request_source(self, source: Source, source_name: str = "", is_optional: bool = False) -> None:
        """Make `source` the pending change, under `source_name` or else the name of the displayed source.

        The next rerun tries to load it, and puts it in use only if that succeeds.
        """
        if self.pending_change and self.pending_change.source.file is not source.file:
            self.discard_pending_change()
        if not source_name:
            source_name = self.pending_change.source_name if self.pending_change else self.source_name
        self.pending_change = PendingChange(source_name, source, is_optional)
        self.has_untested_change = True

    def request_column_config(self, column_config: ColumnConfig | None = None, **changes: Any) -> None:
        """Request the displayed source with `column_config` (by default its own), after applying `changes` to that."""
        source = self.displayed_source
        self.request_source(replace(source, column_config=replace(column_config or source.column_config, **changes)))

    def discard_pending_change(self) -> None:
        """Drop the pending change of data. If it had raised a question, tell the user."""
        if self.pending_change and self.pending_question:
            title = quote_text(self.pending_change.source.title)
            self.messages.append(
                f"{title} was set aside, and this question about it is unanswered: {self.pending_question}"
            )
        self.pending_change = None
        self.pending_question = ""

    def request_download(self, label: str) -> None:
        """Make the next rerun build and send the file of the download `label`."""
        self.requested_download = label

    def _override_setting(self, scope: object, setting: Setting[Any], text: str) -> None:
        """Set `setting` to `text` until `revert_overrides(scope)` restores the user's own text."""
        overrides = self.overrides.setdefault(scope, {})
        previous_text = overrides[setting].previous_text if setting in overrides else self.get_text(setting)
        overrides[setting] = Override(text, previous_text)
        self._store_text(setting, text)

    def _set_clicked_start(self, changes: SettingChanges) -> None:
        """Apply a clicked start, and record the start that it replaces unless that was clicked too."""
        is_start_clicked = self.has_new_click or AppConfig.start_terms_id.url_key in self.setting_texts
        if not is_start_clicked:
            self.start_before_click = {setting: self.get_text(setting) for setting in _START_SETTINGS}
        self.set_values(changes)
        self.has_new_click = True

    def _store_text(self, setting: Setting[Any], text: str) -> None:
        """Store `text` for `setting`, and drop every blank text from the URL's query."""
        texts = self.setting_texts | {setting.url_key: text}
        self.setting_texts = {url_key: value for url_key, value in texts.items() if value.strip()}


def get_app_default(setting: Setting[Any]) -> Any:
    """Return the default of `setting` in the app, which can differ from that on the command line."""
    return setting.app_default or setting.default


def _format_url_text(setting: Setting[Any], value: Any) -> str:
    """Return the text of `value` in the URL, which is empty for the default."""
    return "" if value == get_app_default(setting) else setting.value_type.format_value(value)


def get_session() -> Session:
    """Return the current user's session, which the first rerun creates."""
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    session: Session = st.session_state["session"]
    return session

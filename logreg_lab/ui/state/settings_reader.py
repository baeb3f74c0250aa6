"""Parsing the session's setting texts into values."""

from dataclasses import dataclass, replace
from typing import Any

from logreg_lab.config.setting import Setting, apply_changes, list_settings
from logreg_lab.config.value_types import NumberListType
from logreg_lab.errors import SuggestedFix
from logreg_lab.formatting import quote_text
from logreg_lab.ui.state.notices import NoticeList
from logreg_lab.ui.state.session import Session, get_app_default


@dataclass(frozen=True)
class SettingsReader:
    """Reads the values of settings. An invalid text yields the default value, and adds a notice to `notices`."""

    session: Session
    notices: NoticeList

    def get_value[T](self, setting: Setting[T], term_count: int | None = None) -> T:
        """Return the value of `setting`. If it is a list of numbers, `term_count` is its required length."""
        default: T = get_app_default(setting)
        text = self.session.get_text(setting)
        if not text:
            return default
        value_type = setting.value_type
        if isinstance(value_type, NumberListType) and term_count is not None:
            value_type = replace(value_type, length=term_count)
        try:
            value: T = value_type.parse_text(text)
        except ValueError as requirement:
            message = f"{setting.label}: {quote_text(text)} is not used, as it must be {requirement}."
            default_text = setting.placeholder or setting.value_type.format_value(default) or "the default"
            self.notices.add(setting, message, SuggestedFix(f"Use {default_text}", {setting: default}))
            return default
        return value

    def get_config[Config](self, config_class: type[Config], term_count: int | None = None) -> Config:
        """Return an instance of `config_class` with the value of each of its applicable settings."""
        values = {
            setting: self.get_value(setting, term_count)
            for setting in list_settings(config_class)
            if self.is_applicable(setting)
        }
        return apply_changes(config_class(), values)

    def is_applicable(self, setting: Setting[Any]) -> bool:
        """Return whether `setting` is part of the URL, and the settings that it depends on meet its condition."""
        return bool(setting.url_key) and setting.is_applicable(self.get_value)

    def is_invalid(self, setting: Setting[Any]) -> bool:
        """Return whether reading `setting` in this rerun found its text invalid."""
        return setting in self.notices

"""The errors that are shown to users, and the fixes that are offered with them."""

from dataclasses import dataclass
from typing import Any

from logreg_lab.config.setting import Setting, SettingChanges


@dataclass(frozen=True)
class SuggestedFix:
    """A change of settings that resolves a problem. The app shows it as a button, and the CLI as flags."""

    description: str
    changes: SettingChanges


class InputError(ValueError):
    """A problem with the user's file or settings. The message is plain text that names the cause.

    Each of `suggestions` is either a complete fix (kept in `fixes`) or a setting whose value the user must choose
    (kept in `settings`).
    """

    def __init__(self, message: str, *suggestions: SuggestedFix | Setting[Any]) -> None:
        super().__init__(message)
        self.fixes = [suggestion for suggestion in suggestions if isinstance(suggestion, SuggestedFix)]
        self.settings = [suggestion for suggestion in suggestions if isinstance(suggestion, Setting)]


class AmbiguousInputError(InputError):
    """The file has several interpretations that give different models. Each of `fixes` selects one of them."""

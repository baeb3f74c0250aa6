"""Describe errors and suggested fixes in the syntax of an interface: flags for the CLI, or keywords for Python."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from logreg_core.naming import format_list
from logreg_lab.config.setting import Setting, SettingChanges
from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.export.parameters import SavedModel


@dataclass(frozen=True)
class OptionSyntax:
    """How an interface writes settings. It offers only those that have a flag."""

    format_name: Callable[[Setting[Any]], str]
    format_changes: Callable[[SettingChanges], str]

    def describe_error(self, error: InputError) -> str:
        """Return the message of `error`, then a line for each suggested fix, then the options that could be set."""
        lines = [str(error), *(f"  {self.describe_fix(fix)}" for fix in error.fixes)]
        names = [self.format_name(setting) for setting in error.settings if setting.flag]
        if names and error.fixes:
            lines.append(f"  Or use {format_list(names)}.")
        elif names:
            lines[0] += f" See {format_list(names)}."
        return "\n".join(lines)

    def describe_fix(self, fix: SuggestedFix) -> str:
        """Return the description of `fix`, followed by the options that apply it, if it has any."""
        return ": ".join(part for part in (fix.description, self.format_changes(fix.changes)) if part)

    def describe_convergence(self, saved_model: SavedModel, fix: SuggestedFix | None) -> list[str]:
        """Return a line with the convergence status of `saved_model`, and one for any suggested `fix`."""
        lines = [describe_status(saved_model)]
        if fix:
            lines.append(f"What would help: {self.describe_fix(fix)}")
        return lines


def describe_status(saved_model: SavedModel) -> str:
    """Return the convergence status, with the explanation that was recorded for it."""
    record = saved_model.training_record
    return f"{record['verdict'].capitalize()}. {record.get('explanation', '')}".rstrip()

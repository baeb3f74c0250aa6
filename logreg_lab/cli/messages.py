"""The text that the commands print to standard error: errors, suggested fixes and the summary of a fit."""

from logreg_lab.api.messages import OptionSyntax
from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.export.flags import format_flags
from logreg_lab.export.parameters import SavedModel
from logreg_lab.formatting import format_number, truncate_text
from logreg_lab.training.terms import PRIME_NOTE

_FLAG_SYNTAX = OptionSyntax(lambda setting: setting.flag, format_flags)
_WEIGHT_DIGITS = 6
_WEIGHT_COLUMN_WIDTH = 12


def describe_input_error(error: InputError) -> str:
    """Return the message of `error`, with the flags for each suggested fix."""
    return _FLAG_SYNTAX.describe_error(error)


def describe_fit(saved_model: SavedModel, fix: SuggestedFix | None) -> list[str]:
    """Return the lines that give each term's weight, the convergence status and any suggested `fix`."""
    model = saved_model.model
    names = [truncate_text(name) for name in (*model.terms.names, "b (intercept)")]
    name_width = max(map(len, names))
    lines = [""]
    for name, value in zip(names, model.theta, strict=True):
        lines.append(f"  {name:<{name_width}}  {format_number(value, _WEIGHT_DIGITS):>{_WEIGHT_COLUMN_WIDTH}}")
    lines.append("")
    if model.terms.has_scaled_inputs:
        lines.append(PRIME_NOTE)
    return lines + _FLAG_SYNTAX.describe_convergence(saved_model, fix)

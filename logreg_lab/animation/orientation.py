"""The Train page's introduction and Help, as HTML. frontend/shell/orientation.css styles them."""

from collections.abc import Iterable, Sequence
from html import escape

from logreg_lab.animation.glossary import GLOSSARY, format_term
from logreg_lab.data.dataset import Dataset
from logreg_lab.formatting import capitalize_first, format_count, quote_text, truncate_text

RATE_TIP = "Drag the learning rate to the right until the cost stops settling, and then far to the left."
TIPS = (
    RATE_TIP,
    "Add an outlier to the decision boundary plot, and watch the line move. Ctrl+Z undoes an edit.",
    "Choose the simulated ring, and raise the polynomial degree to bend the boundary.",
    "Upload a table of your own that has a column with two outcomes.",
    "Download this run's parameters, or on Evaluate the exact fit's. Upload the file later to restore your choices.",
)

_KEY_ACTIONS = {
    "Space": "Play or pause.",
    "← and →": "Go back or forward one step.",
    "Home and End": "Go to the start or the end.",
    "Esc": "Close an enlarged plot.",
}
# Help omits the terms that only some runs show. Those are defined where they appear.
_HELP_TERMS = (
    "sigmoid",
    "decision boundary",
    "weights",
    "cost",
    "gradient descent",
    "iteration",
    "rate α",
    "optimum",
    "converged",
    "accuracy",
    "baseline",
)
_MAX_CLASS_NAME_LENGTH = 20


def build_orientation_html(dataset: Dataset, sample_description: str = "") -> str:
    """Return a paragraph with a sentence on the data, by default a generated one, and a sentence on the plots."""
    data_sentence = escape(sample_description or _describe_rows(dataset))
    sigmoid, boundary, cost = map(format_term, ("sigmoid", "decision boundary", "cost"))
    plot_sentence = f"The plots show a model learning: its {sigmoid} and {boundary} move to lower its {cost}."
    return f'<p class="lab-orientation"><span>{data_sentence}</span> <span>{plot_sentence}</span></p>'


def build_help_html(tips: Sequence[str] = TIPS) -> str:
    """Return a Help button and the popover that it opens, with `tips`, the keyboard shortcuts and the terms."""
    tip_items = "".join(f"<li>{escape(tip)}</li>" for tip in tips)
    terms = ((capitalize_first(term), GLOSSARY[term]) for term in _HELP_TERMS)
    return (
        '<button class="lab-help-button" popovertarget="lab-help">Help</button>'
        '<div id="lab-help" popover role="dialog" aria-label="Help" tabindex="0">'
        '<button class="lab-help-button" popovertarget="lab-help" popovertargetaction="hide">Close</button>'
        f"<h2>Things to try</h2><ul>{tip_items}</ul>"
        f"<h2>Keys</h2>{_format_description_list(_KEY_ACTIONS.items())}"
        f"<h2>Terms</h2>{_format_description_list(terms)}"
        "</div>"
    )


def _describe_rows(dataset: Dataset) -> str:
    negative, positive = (quote_text(truncate_text(name, _MAX_CLASS_NAME_LENGTH)) for name in dataset.label.names)
    features = format_count(len(dataset.features), "feature")
    return f"Each mark is a row of this table, with {features} and the class {negative} or {positive}."


def _format_description_list(entries: Iterable[tuple[str, str]]) -> str:
    items = "".join(f"<dt>{escape(name)}</dt><dd>{escape(description)}</dd>" for name, description in entries)
    return f"<dl>{items}</dl>"

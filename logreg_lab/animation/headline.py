"""The text at the top of the Train page, which summarizes the data and the model."""

from logreg_core.naming import format_list
from logreg_lab.data.dataset import Dataset
from logreg_lab.formatting import format_count, quote_text, truncate_text
from logreg_lab.training.problem import Problem

_DEFAULT_THRESHOLD = 0.5
_SCALING_NOTES = {"none": "not scaled", "range": "scaled from −1 to 1"}


def describe_model(problem: Problem, threshold: float) -> str:
    """Return one line on the training data, and on each non-default setting that a collapsed control may hide."""
    dataset, model_config = problem.dataset, problem.model_config
    parts = [f"predicting {dataset.label.names[1]}", problem.train.describe_size()]
    if dataset.is_sampled:
        parts.append("weighted")
    if dataset.filled is not None:
        parts.append("blanks filled in")
    if problem.holdout:
        parts.append(f"{problem.holdout_counts.sum():,.0f} held out")
    if problem.dropped_term_notes:
        parts.append(f"{format_count(len(problem.terms.factors), 'term')} kept")
    if model_config.scaling in _SCALING_NOTES:
        parts.append(_SCALING_NOTES[model_config.scaling])
    if model_config.degree > 1:
        parts.append(f"degree {model_config.degree}")
    if dataset.powers:
        parts.append(f"powers of {format_list([truncate_text(name, 20) for name in dataset.powers], max_items=2)}")
    if model_config.is_penalized:
        parts.append(model_config.penalty_description)
    if dataset.pairs:
        parts.append(format_count(len(dataset.pairs), "interaction"))
    if model_config.firth:
        parts.append("Firth's fit")
    if threshold != _DEFAULT_THRESHOLD:
        parts.append(f"threshold {threshold:g}")
    return " · ".join(parts)


def describe_omissions(dataset: Dataset) -> str:
    """Return one line on the rows that were dropped and the columns that were left out, or "" if there are none."""
    sentences = []
    if dataset.dropped:
        main_reason = max(dataset.dropped, key=lambda reason: len(dataset.dropped[reason]))
        conjunction = "because" if len(dataset.dropped) == 1 else "most often because"
        sentences.append(f"{format_count(dataset.rows_dropped, 'row')} dropped, {conjunction} {main_reason}.")
    if dataset.left_out:
        names = [quote_text(truncate_text(name, 20)) for name in dataset.left_out]
        sentences.append(f"Left out: {format_list(names, max_items=3)}.")
    return " ".join(sentences)

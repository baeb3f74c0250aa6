"""Split the label's values into a positive and a negative class."""

from collections.abc import Iterator
from typing import Any

from logreg_core.arrays import Bools
from logreg_core.naming import format_list
from logreg_lab.config.setting import Setting
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.inference.label import MAX_CLASSES
from logreg_lab.data.inference.positive_class import infer_positive_class
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.schema import Label
from logreg_lab.errors import AmbiguousInputError, InputError, SuggestedFix
from logreg_lab.formatting import format_count, quote_text

MIN_MAIN_CLASS_SHARE = 0.9  # of the rows, for suggesting that all but the two commonest values be dropped
MAX_ONE_VERSUS_REST = 4


def infer_classes(column: ColumnProfile, rows: Bools, config: ColumnConfig) -> Label:
    """Return the `Label` for `column`, inferring from `rows` whichever classes `config` does not give.

    Raise `AmbiguousInputError` if the user must choose them, and `InputError` if there cannot be two classes.
    """
    if not column.has_at_most(MAX_CLASSES):
        raise InputError(
            f"{quote_text(column.name)} has more than {MAX_CLASSES} different values. "
            "The label must be a column of classes, such as 0 and 1, or count events out of trials.",
            ColumnConfig.label,
            ColumnConfig.trials,
            ColumnConfig.failures,
        )
    levels, name = column.levels, quote_text(column.name)
    counts = {level: int(count) for level, count in zip(levels.names, levels.count_rows(rows), strict=True) if count}
    summary = format_list(
        [f"{quote_text(level)} ({format_count(count, 'row')})" for level, count in counts.items()], max_items=8
    )
    if len(counts) < 2:
        contents = f"only {summary}" if counts else "no values"
        raise InputError(f"{name} has {contents} in the usable rows. Two classes are needed.", ColumnConfig.label)

    def get_level(value: str) -> str:
        if (index := levels.find_index(value)) is None:
            raise InputError(f"{name} has no value {quote_text(value)}. It has {summary}.")
        return levels.names[index]

    positive, negative = (
        tuple(sorted({*map(get_level, values or ())}, key=levels.names.index))
        for values in (config.positive, config.negative)
    )
    if overlap := set(positive) & set(negative):
        raise InputError(f"{quote_text(min(overlap))} cannot be both positive and negative.")
    if len(counts) > 2 and not negative:
        task = "negative too" if positive else "positive and which as negative"
        settings: list[Setting[Any]] = [
            ColumnConfig.positive,
            ColumnConfig.negative,
            *([ColumnConfig.trials] if column.is_numeric else []),
        ]
        message = f"{name} has {len(counts)} values: {summary}. Choose which count as {task}."
        raise AmbiguousInputError(message, *_suggest_splits(column, counts, positive), *settings)
    if not positive and not negative:
        evident = infer_positive_class(column, *counts)
        if evident is None and not config.is_confirmed(column.name):
            raise AmbiguousInputError(
                f"{name} has {summary}. Which is the event, the class whose probability the model gives?",
                *(
                    SuggestedFix(f"The event is {quote_text(level)}", {ColumnConfig.positive: (level,)})
                    for level in counts
                ),
            )
        positive = (evident or _get_rarest_level(counts),)
    rest = tuple(level for level in counts if level not in positive + negative)
    new_names = {get_level(value): new_name for value, new_name in config.rename_class if new_name.strip()}
    label = Label(column.name, positive or rest, negative or rest, tuple(new_names.items()))
    if not (counts.keys() & label.positive and counts.keys() & label.negative):
        raise InputError(
            f"One class has no usable rows. {name} has {summary}.", ColumnConfig.positive, ColumnConfig.negative
        )
    if label.classes[0] == label.classes[1]:
        raise InputError(f"Both classes are named {quote_text(label.classes[0])}.", ColumnConfig.rename_class)
    return label


def _get_rarest_level(counts: dict[str, int]) -> str:
    """Return the level with the lowest count. A tie goes to the last in alphabetical order."""
    return max(counts, key=lambda level: (-counts[level], level.casefold()))


def _suggest_splits(column: ColumnProfile, counts: dict[str, int], positive: tuple[str, ...]) -> Iterator[SuggestedFix]:
    """Yield the likely ways to make two classes of more than two values."""
    if positive:
        others = tuple(level for level in counts if level not in positive)
        yield SuggestedFix("All other values are negative", {ColumnConfig.negative: others})
        return
    first, second = sorted(counts, key=counts.__getitem__)[-2:]
    if counts[first] + counts[second] >= MIN_MAIN_CLASS_SHARE * sum(counts.values()):
        evident = infer_positive_class(column, first, second)
        for event, other in ((first, second), (second, first)):
            if evident in (None, event):
                text = f"{quote_text(event)} is positive and {quote_text(other)} negative; drop the rest"
                yield SuggestedFix(text, {ColumnConfig.positive: (event,), ColumnConfig.negative: (other,)})
    if "0" in counts:
        yield SuggestedFix("“0” is negative, the rest positive", {ColumnConfig.negative: ("0",)})
    elif len(counts) <= MAX_ONE_VERSUS_REST:
        for level in counts:
            others = tuple(other for other in counts if other != level)
            changes = {ColumnConfig.positive: (level,), ColumnConfig.negative: others}
            yield SuggestedFix(f"{quote_text(level)} is positive, the rest negative", changes)

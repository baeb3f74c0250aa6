"""Parsing of the numbers that a student's program printed, together with the precision of each."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product
from typing import Literal

import numpy as np

from logreg_core.arrays import Bools, Floats
from logreg_lab.formatting import format_count
from logreg_lab.limits import MAX_ITERATIONS

# What a program can print: the cost, the weights, the bias, ∂J/∂w, ∂J/∂b and the training accuracy.
type Quantity = Literal["cost", "w", "b", "dw", "db", "accuracy"]
type PrintedQuantities = Mapping[Quantity, PrintedNumbers]

# Python prints a float32 with at most this many significant digits, unless it is first converted to float64.
_MAX_FLOAT32_DIGITS = 9
# Half of the last digit's unit, with a margin for a value that falls exactly between two printed numbers.
_HALF_UNIT = 0.500001
# A printed zero is never assumed to be more precise than this just because its neighbors are.
_MIN_INFERRED_ZERO_RESOLUTION = 0.001

_NUMBER_TEMPLATE = r"(?<![\w.])[-+]?(?:(?:\d+{mark}?\d*|{mark}\d+)(?:e[-+]?\d{{1,3}})?|nan|inf)(?!\w|\.\d)"
_DECIMAL_POINT_NUMBER = re.compile(_NUMBER_TEMPLATE.format(mark=r"\."))
_DECIMAL_COMMA_NUMBER = re.compile(_NUMBER_TEMPLATE.format(mark=","))
_DECIMAL_POINT = re.compile(r"\d\.\d")
_UNICODE_MINUS = re.compile("[−–—‐]")
_SUBSCRIPT = re.compile(r"(?<=\w)\[\d+\]")  # the "[0]" of "w[0]"
# A whole number with at least three digits before its trailing zeros, such as 1230 or 1230.0.
_TRAILING_ZEROS = re.compile(r"[-+]?[1-9]\d\d+?(?P<zeros>0+)(\.0?)?")
# A setting that is printed beside the results, such as "lambda = 1".
_SETTING = re.compile(r"\b(?:alpha|α|lambda_?|λ|degree|lr|learning.rate)\s*[=:]?\s*\d*\.?\d+(?:e[-+]?\d+)?")
_ITERATION_WORD = r"(?:iter(?:ation)?|epoch|step|update)"
_WHOLE_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?!\d|\.\d)"
# "Iteration 900", "epoch [900/1000]" or "after 1,000 iterations".
_ITERATION_LABEL = re.compile(
    rf"after\s+(?P<count>{_WHOLE_NUMBER})\s+{_ITERATION_WORD}s?\b"
    rf"|\b{_ITERATION_WORD}s?[\s:=#\[]*(?P<index>{_WHOLE_NUMBER})(?:\s*(?:/|of)\s*{_WHOLE_NUMBER})?"
)
# The labels that programs print before each quantity. The numbers after an "other" label are ignored.
_LABEL_PATTERNS = {
    "dw": r"(?:[d∂]j[_/])?[d∂](?:w|theta|θ)|grad_w|grad(?:ient)?s?(?!_b| descent)",
    "db": r"(?:[d∂]j[_/])?[d∂]b|grad_b",
    "cost": r"cost|loss|j",
    "w": r"w|weights?|thetas?|θ|coef\w*",
    "b": r"b|bias|intercept",
    "accuracy": r"acc(?:uracy)?",
    "other": r"iter\w*|epochs?|steps?",
}
_ANY_LABEL = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _LABEL_PATTERNS.items())
# A label is a whole word, or a part of one between underscores. It may end in an index, as "w1" does.
_LABEL = re.compile(rf"(?<![^\W_])(?:{_ANY_LABEL})(?:_?\d+|(?![^\W_]))")


@dataclass(frozen=True)
class PrintedNumbers:
    """A list of numbers as they were printed. Two lists are equal if their texts and their iterations are."""

    texts: tuple[str, ...]
    values: Floats = field(compare=False)
    resolutions: Floats = field(compare=False)  # the value of 1 in each number's last digit
    iteration: int | None = None  # if it was printed on the same line

    @property
    def digit_count(self) -> int:
        """The total number of significant digits."""
        return sum(_count_digits(text) for text in self.texts)

    @property
    def is_float32_compatible(self) -> bool:
        """Whether every number could have been printed from a float32."""
        is_short = np.array([_count_digits(text) <= _MAX_FLOAT32_DIGITS for text in self.texts])
        return bool(np.all(is_short | (self.values.astype(np.float32) == self.values)))

    def match_values(self, candidates: Floats, tolerance: Floats | float, is_truncated: bool) -> Bools:
        """Return whether each of `candidates`, give or take `tolerance`, would be printed as its number here.

        The last axis of `candidates` corresponds to `values`. Printing rounds to the last digit, or drops the later
        digits if `is_truncated`. A printed NaN or infinity matches any candidate that is not finite.
        """
        excess = (candidates - self.values) * np.copysign(1, self.values)
        if is_truncated:
            excess = excess - self.resolutions / 2
        is_close = np.abs(excess) <= self.resolutions * _HALF_UNIT + tolerance
        return np.where(np.isfinite(self.values), is_close, ~np.isfinite(candidates))


def _count_digits(text: str) -> int:
    return len(Decimal(text).as_tuple().digits)


def _compute_resolution(text: str) -> float:
    """Return the value of 1 in the last significant digit of `text`, or 0 for NaN and infinity."""
    exponent = Decimal(text).as_tuple().exponent
    if isinstance(exponent, str):
        return 0.0
    # 1234 rounded to three digits is printed as 1230 or 1230.0, so such zeros may not be significant.
    if match := _TRAILING_ZEROS.fullmatch(text):
        exponent = len(match["zeros"])
    return float(f"1e{exponent}")


def _extract_labelled_text(text: str, quantity: Quantity) -> str:
    """Return the parts of `text` that lie between a label of `quantity` and the next label."""
    labels = list(_LABEL.finditer(text))
    boundaries = [*(label.start() for label in labels), len(text)]
    return " ".join(
        text[label.end() : end]
        for label, end in zip(labels, boundaries[1:], strict=True)
        if label.lastgroup == quantity
    )


def _extract_last_record(text: str) -> tuple[str, int | None]:
    """Return the last entry of a training log without its iteration label, and that iteration."""
    labels = list(_ITERATION_LABEL.finditer(text))
    if not labels:
        return text, None
    label = labels[-1]
    before = text[labels[-2].end() if len(labels) > 1 else 0 : label.start()]
    after = text[label.end() :]
    # In a log of several entries, the numbers before the last label belong to it only if none follow it.
    if len(labels) > 1 and _DECIMAL_POINT_NUMBER.search(after):
        before = ""
    iteration = int((label["count"] or label["index"]).replace(",", ""))
    return f"{before} {after}", iteration if iteration <= MAX_ITERATIONS else None


def parse_printed_numbers(
    text: str, expected_count: int, quantity: Quantity | None = None, other_counts: Sequence[int] = ()
) -> PrintedNumbers:
    """Parse `expected_count` numbers, or else one of `other_counts`, from a bare list or from Python's output.

    Brackets, names and `np.float64(…)` are ignored. If `quantity` is given, the numbers after that quantity's label
    are preferred. An iteration label is kept, and of a whole log only the last entry counts.

    The first of `other_counts` is described as the count that includes the bias.

    Raises:
        ValueError: If the count is wrong. The message completes the sentence "It must be …".
    """
    text = _UNICODE_MINUS.sub("-", unicodedata.normalize("NFKC", text)).lower()
    text, iteration = _extract_last_record(_SETTING.sub(" ", text))
    text = _SUBSCRIPT.sub(" ", text)
    patterns = [_DECIMAL_POINT_NUMBER]
    if not _DECIMAL_POINT.search(text):
        patterns.append(_DECIMAL_COMMA_NUMBER)
    sources = [_extract_labelled_text(text, quantity), text] if quantity else [text]
    for source, count, pattern in product(sources, [expected_count, *other_counts], patterns):
        texts = tuple(number.replace(",", ".") for number in pattern.findall(source))
        if len(texts) == count:
            values = np.array([float(number) for number in texts])
            resolutions = np.array([_compute_resolution(number) for number in texts])
            return PrintedNumbers(texts, values, resolutions, iteration)
    expected = format_count(expected_count, "number")
    if other_counts:
        expected += f", or {other_counts[0]:,} with the bias"
    raise ValueError(f"{expected}, and it has {len(_DECIMAL_POINT_NUMBER.findall(text)) or 'none'}")


def concatenate_printed_numbers(parts: Sequence[PrintedNumbers]) -> PrintedNumbers:
    """Join lists of numbers that were printed together.

    Python prints a rounded zero as 0.0 however many digits were requested, so a zero is assumed to be as precise as
    the most precise other number.
    """
    values = np.concatenate([part.values for part in parts])
    resolutions = np.concatenate([part.resolutions for part in parts])
    zero_resolution = max(resolutions[values != 0].min(initial=np.inf), _MIN_INFERRED_ZERO_RESOLUTION)
    resolutions = np.where(values == 0, resolutions.clip(max=zero_resolution), resolutions)
    iteration = next((part.iteration for part in parts if part.iteration is not None), None)
    return PrintedNumbers(tuple(text for part in parts for text in part.texts), values, resolutions, iteration)

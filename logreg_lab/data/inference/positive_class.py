"""Decide which of a label's two values is the event, or report that neither evidently is."""

import re

import numpy as np

from logreg_lab.data.cells.words import NO_WORDS, YES_WORDS, join_words
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.readers.text import is_number_text, normalize_text

_POSITIVE = re.compile(
    r"^([yt+]|\+ve)$|^[>≥]|\b(malignant|bösartig|yes|true|positive|pos|oui|ja|s[ií]|sim|wahr|vrai|presen(t|ce)|"
    r"abnormal|died|dead|sick|disease|cancer|tumou?r|spam|fraud|pass(ed)?|success|win|won|admitted|approved|accepted|"
    r"survived|churn(ed)?|default)\b"
)
_NEGATIVE = re.compile(
    r"^(n|no|not|non|pas|un)\b|^no[nt]|\b(benign|gutartig|false|negative|neg|none|nein|falsch|faux|absen(t|ce)|normal|"
    r"healthy|control|rejected|unticked)\b"
)
_CODE_THEN_WORD = r"(?P<code>\d+)[\s=:_-]*(?P<word>[^\W\d_]+(?: [^\W\d_]+)*)"
_WORD_THEN_CODE = r"(?P<word>[^\W\d_]+)\s*[=:]\s*(?P<code>\d+)"
_NEGATING_PREFIXES = ("un", "in", "im", "dis")


def _get_polarity(value: str) -> int:
    """Return 1 if `value` names an event, -1 if it names its absence, and otherwise 0."""
    words = normalize_text(value).replace("_", " ").strip("'")
    return -1 if _NEGATIVE.search(words) else int(bool(_POSITIVE.search(words)))


def is_class_word(value: str) -> bool:
    """Return whether `value` reads as one class of a binary label."""
    return normalize_text(value) in ("0", "1") or _get_polarity(value) != 0


def infer_positive_class(column: ColumnProfile, first: str, second: str) -> str | None:
    """Return the value that is the event, or None if neither the file nor the words show it."""
    keys = {value: normalize_text(value) for value in (first, second)}
    if coding := _find_coding(column, keys):
        return _choose_by_coding(coding)
    if all(map(is_number_text, keys.values())):
        return max(keys, key=lambda value: float(keys[value]))
    if column.is_numeric:  # such as 0% and 100%
        rows = [np.argmax(column.levels.indices == column.levels.names.index(value)) for value in keys]
        if np.ptp(numbers := column.values[rows]) > 0:
            return second if numbers.argmax() else first
    return _choose_by_words(keys, normalize_text(column.original_name or column.name))


def _choose_by_words(keys: dict[str, str], column_key: str | None = None) -> str | None:
    """Return the value whose word names the event, or None. `keys` maps the two values to their normalized words.

    A word names the event by its meaning, by equalling `column_key`, or by being what the other word negates.
    """
    (first, first_key), (second, second_key) = keys.items()
    if {first_key, second_key} == {"m", "b"}:
        return first if first_key == "m" else second
    if difference := _get_polarity(first_key) - _get_polarity(second_key):
        return first if difference > 0 else second
    for value, key, other_key in ((first, first_key, second_key), (second, second_key, first_key)):
        if key == column_key or join_words(other_key) in (prefix + join_words(key) for prefix in _NEGATING_PREFIXES):
            return value
    return None


def _find_coding(column: ColumnProfile, keys: dict[str, str]) -> dict[str, tuple[str, str]]:
    """Return each value's code and meaning, from value labels or from a name such as `died (1=yes, 2=no)`."""
    labels = {code: normalize_text(label) for code, label in column.metadata.value_labels.items()}
    if column.metadata.has_label_cells:
        codes = {label: code for code, label in labels.items()}
        coding = {value: (codes[key], key) for value, key in keys.items() if key in codes}
    else:
        name = (column.original_name or column.name).casefold()
        if all(is_number_text(key) and re.search(rf"(?<![\d.]){re.escape(key)}(?!\d)", name) for key in keys.values()):
            pattern = _WORD_THEN_CODE if len(re.findall(_WORD_THEN_CODE, name)) > 1 else _CODE_THEN_WORD
            labels = dict.fromkeys(keys.values(), "") | {m["code"]: m["word"] for m in re.finditer(pattern, name)}
        coding = {value: (key, labels[key]) for value, key in keys.items() if key in labels}
    return coding if len(coding) == 2 else {}


def _choose_by_coding(coding: dict[str, tuple[str, str]]) -> str | None:
    """Return the value that is the event, or None. `coding` maps the two values to their codes and meanings.

    A plain yes or no decides. Beside 0, a 1 is the event unless it means an absence. Otherwise the meanings decide.
    """
    meanings = {value: meaning for value, (_, meaning) in coding.items()}
    values_by_code = {code: value for value, (code, _) in coding.items()}
    is_yes_no = any(len(meaning) > 1 and meaning in (*YES_WORDS, *NO_WORDS) for meaning in meanings.values())
    if values_by_code.keys() == {"0", "1"} and not is_yes_no:
        return None if _get_polarity(meanings[values_by_code["1"]]) < 0 else values_by_code["1"]
    return _choose_by_words(meanings)

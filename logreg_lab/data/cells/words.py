"""Cells as words: which mean "missing", and which are spellings of the same value."""

import re
from collections.abc import Iterable

from logreg_lab.readers.text import DASHES, MISSING_MARKERS, is_number_text, normalize_text

YES_WORDS = ("yes", "true", "y", "t", "1")
NO_WORDS = ("no", "false", "n", "f", "0")
_FEMALE_WORDS = ("female", "woman", "women", "f", "w")
_MALE_WORDS = ("male", "man", "men", "m")
# Pairs of opposite test results. The last spelling of each is its sign or letter.
_RESULT_PAIRS = [
    (("positive", "pos", "+ve", "+"), ("negative", "neg", "-ve", "-")),
    (("malignant", "m"), ("benign", "b")),
]
UNTICKED_LEVEL = "(unticked)"  # the level of a tick box's empty cells
BLANK_LEVEL = "(blank)"  # the level of a category's missing cells under imputation
EMPTY_BOX_MARKERS = ("", *DASHES)
CROSS_MARKS = ("x", "×", "✗", "✘", "☒")
_CHECK_MARKS = ("✓", "✔", "✔\ufe0f", "✅", "☑", "√", "y")
_TICK_WORDS = ("yes", "true", "1", "checked", "selected", "ticked", "ja", "oui", "sí", "si", "sim")
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/]*[!?]|err:\d{3}")  # in any language, such as #WERT! or #¡VALOR!
WORD_JOINER = re.compile(r"(?<=[^\W\d_]{2}|['’][^\W\d_])[ _–-](?=[^\W\d_]{2})|(?<=[^\W\d_])['’](?=[^\W\d_])")


def is_dash(key: str) -> bool:
    """Return whether the normalized text `key` is a dash, perhaps with the currency sign of an accounting format."""
    return key.strip("$€£¥ ") in DASHES


def is_missing_marker(key: str) -> bool:
    """Return whether the normalized text `key` is empty, a marker such as NA, or a spreadsheet error."""
    return key in MISSING_MARKERS or is_dash(key) or bool(_SPREADSHEET_ERROR.fullmatch(key))


def join_words(key: str) -> str:
    """Remove spaces, hyphens and apostrophes between words, so that `non-smoker` equals `nonsmoker`."""
    return WORD_JOINER.sub("", key)


def is_yes_no(keys: Iterable[str]) -> bool:
    """Return whether Y, TRUE and 1 mean yes in a column with the normalized texts `keys`.

    They do beside a word such as `maybe`, but not beside other single letters or numbers.
    """
    values = set(keys)
    answers = values & {*YES_WORDS, *NO_WORDS}
    has_both_answers = bool(answers & set(YES_WORDS) and answers & set(NO_WORDS))
    min_word_length = 2 if has_both_answers else 3
    if any(len(word) < min_word_length or any(map(str.isdigit, word)) for word in values - answers):
        return False
    letters = answers & set("yntf")  # T beside N is tumour and normal
    are_letters_paired = letters <= set("yn") or letters <= set("tf") or len(letters) == 4
    return any(len(word) > 1 for word in answers) or (has_both_answers and are_letters_paired)


def _is_sex(keys: set[str]) -> bool:
    """Return whether M and F mean sexes: `keys` has a word such as `male`, or no other key under three characters."""
    has_word = any(len(word) > 1 for word in keys & {*_FEMALE_WORDS, *_MALE_WORDS})
    return has_word or {key for key in keys if len(key) < 3} == {"m", "f"}


def find_synonym_groups(keys: Iterable[str]) -> tuple[tuple[str, ...], ...]:
    """Return the groups of spellings that each mean one value in a column with these normalized `keys`."""
    values = set(keys)
    if is_yes_no(values):
        return YES_WORDS, NO_WORDS
    if _is_sex(values):
        return _FEMALE_WORDS, _MALE_WORDS
    for first, second in _RESULT_PAIRS:
        if any(len(word) > 1 or not word.isalpha() for word in values & {*first, *second}):
            short_values = {word for word in values if len(word) < 3}
            excluded = set() if short_values else {"-"}  # with no plus sign, a dash is a missing value
            if short_values - {*first, *second}:  # beside others, such as ++, a sign or a letter is a grade
                excluded = {first[-1], second[-1]}
            return tuple(tuple(word for word in group if word not in excluded) for group in (first, second))
    return ()


def get_equivalent_ticks(key: str) -> tuple[str, ...]:
    """Return the ticks that mean the same as `key`. Beside ✓ or y, an x is a different answer."""
    return (*(CROSS_MARKS if key in CROSS_MARKS else _CHECK_MARKS), *_TICK_WORDS)


def is_option_text(key: str, column_name: str) -> bool:
    """Return whether `key` is an option's text, as a survey tool writes it for a ticked box in `column_name`.

    It must be the end of `column_name`, unless that is a question number such as Q3_1, where any word is accepted.
    """
    pattern = rf"(?<![\w/])(?<! or ){re.escape(key)}\W*$|^q\d+ \d+$"
    return key[:1].isalpha() and bool(re.search(pattern, normalize_text(column_name).replace("_", " ")))


def get_sort_key(key: str) -> tuple[bool, float, str]:
    """Return a sort key for the normalized text `key` that puts numbers first, by value, then words alphabetically."""
    return (False, float(key), "") if is_number_text(key) else (True, 0.0, key)

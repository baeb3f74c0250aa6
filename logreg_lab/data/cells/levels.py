"""Match a cell to one of a category's levels."""

import re
from collections import Counter
from collections.abc import Sequence

from logreg_lab.data.cells.words import (
    BLANK_LEVEL,
    EMPTY_BOX_MARKERS,
    NO_WORDS,
    UNTICKED_LEVEL,
    find_synonym_groups,
    get_equivalent_ticks,
    join_words,
)
from logreg_lab.number_grammar import OTHER_MARK, DecimalMark, parse_number
from logreg_lab.readers.text import MAX_EXACT_INTEGER, clean_text, is_number_text, normalize_text

ZERO_PADDED = re.compile(r"0[0-9]+")


def format_numeric_level(text: str, decimal_mark: DecimalMark) -> str:
    """Return the number `text` in its shortest form, preferring `decimal_mark`. Words and codes like 007 are kept."""
    if not ZERO_PADDED.fullmatch(text):
        for mark in (decimal_mark, OTHER_MARK[decimal_mark]):
            if abs(value := parse_number(text, mark)) < MAX_EXACT_INTEGER:
                return f"{value + 0.0:.15g}"
    return text


class LevelMatcher:
    """Finds a text among levels in any spelling, but exactly among levels that differ only in case or leading zeros."""

    def __init__(self, levels: Sequence[str], codes: Sequence[tuple[str, str]] = ()) -> None:
        """Index the spellings of `levels`. The (stored code, level) pairs in `codes` override that 1 means yes."""
        keys = {level: normalize_text(level) for level in levels}
        key_counts = Counter(keys.values())
        # For each level, the normalized texts that stand for it.
        self.spellings = {level: [key] if key_counts[key] == 1 else [] for level, key in keys.items()}
        for group in find_synonym_groups(key_counts):
            members = [level for level, key in keys.items() if key in group]
            if len(members) == 1:
                self.spellings[members[0]] = list(group)
        if UNTICKED_LEVEL in levels:
            for level in keys.keys() - {BLANK_LEVEL}:
                self.spellings[level] = [*dict.fromkeys([*get_equivalent_ticks(keys[level]), keys[level]])]
            self.spellings[UNTICKED_LEVEL] = [*EMPTY_BOX_MARKERS, *NO_WORDS]
        if codes:
            for level, spellings in self.spellings.items():
                words = [key for key in spellings if key == keys[level] or not is_number_text(key)]
                own_codes = [code for code, label in codes if label == level and code not in key_counts]
                self.spellings[level] = words + own_codes
        self._exact_indices = {level: index for index, level in enumerate(levels)}
        indices = {key: index for index, level in enumerate(levels) for key in self.spellings[level]}
        self._normalized_indices = {join_words(key): index for key, index in indices.items()} | indices

    def find_index(self, text: str) -> int | None:
        """Return the index of the level that `text` stands for, or None."""
        cleaned, key = clean_text(text), normalize_text(text)
        candidates = (
            self._exact_indices.get(cleaned),
            self._exact_indices.get(cleaned.removesuffix(".")),
            self._normalized_indices.get(key),
            self._normalized_indices.get(join_words(key)),
        )
        return next((index for index in candidates if index is not None), None)

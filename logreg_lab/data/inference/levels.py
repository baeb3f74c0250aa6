"""Infer a category's levels: which of its distinct cells are spellings of one value."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from logreg_core.arrays import Bools, Ints
from logreg_lab.data.cells.levels import ZERO_PADDED, LevelMatcher, format_numeric_level
from logreg_lab.data.cells.words import (
    CROSS_MARKS,
    EMPTY_BOX_MARKERS,
    NO_WORDS,
    UNTICKED_LEVEL,
    YES_WORDS,
    find_synonym_groups,
    get_equivalent_ticks,
    get_sort_key,
    is_dash,
    is_missing_marker,
    is_option_text,
    join_words,
)
from logreg_lab.number_grammar import DecimalMark
from logreg_lab.readers.text import clean_text, normalize_text

type SpellingCounts = dict[str, Counter[str]]  # normalized text -> the row count of each of its spellings

REGION_CODES = re.compile(r"eu[rw]?|emea|apac|apj|latam|anz|mea|mena|row", re.IGNORECASE)
CONTINENTS = re.compile(
    r"\b(europ[ae]|asi[ae]|afri[ck]a|oceania|australia|america|pacific|middle east)\b", re.IGNORECASE
)
_NORTH_AMERICA = re.compile(r"(the |north(ern)? ?|n\.? )?americas?|amer|noram|nam|usa|united states|canada")
_TWO_LETTER_CODE = re.compile(r"(?![ACGT]{2}|[IVX]{2})[A-Z]{2}")  # not a genotype or a stage
_ALLELE_PAIRS = re.compile(r"(([a-z])/?\2[ /]?)+")
_PLUS_GRADE = re.compile(r"[1-4]?\++")  # as in a dipstick test, where a dash is the lowest grade


@dataclass(frozen=True, eq=False)
class Levels:
    """A column's distinct values in sorted order, each named by its commonest spelling."""

    names: tuple[str, ...]
    indices: Ints  # each row's level, or -1 if its cell is missing
    spellings: tuple[tuple[str, ...], ...]  # for each level, the cells as the file writes them
    row_counts: Ints

    @property
    def is_tick_box(self) -> bool:
        """Whether empty cells form the unchecked level of a checkbox."""
        return UNTICKED_LEVEL in self.names

    @cached_property
    def _matcher(self) -> LevelMatcher:
        return LevelMatcher(self.names)

    def find_index(self, text: str) -> int | None:
        """Return the index of the level that has `text` as its name or as a spelling, or None."""
        written = (k for k, spellings in enumerate(self.spellings) if text in spellings and text not in self.names)
        return next(written, self._matcher.find_index(text))

    def count_rows(self, rows: Bools) -> Ints:
        """Return each level's count among `rows`."""
        if rows.all():
            return self.row_counts
        return np.bincount(self.indices[rows] + 1, minlength=len(self.names) + 1)[1:]


def infer_levels(
    encoded: pa.DictionaryArray, name: str, decimal_mark: DecimalMark, zeros_matter: bool, zero_values: tuple[str, ...]
) -> Levels:
    """Group the distinct cells of the column `name`.

    With `zeros_matter`, 007 and 7 are different levels. `zero_values` are levels even if they look like missing values.
    """
    written = [clean_text(cell) for cell in encoded.dictionary.to_pylist()]
    texts = [format_numeric_level(text, decimal_mark) for text in written]
    cell_indices = encoded.indices.to_numpy()
    row_counts = np.bincount(cell_indices, minlength=len(texts)).tolist()
    first_keys: dict[str, str] = {}
    keys = [first_keys.setdefault(join_words(key), key) for key in map(normalize_text, texts)]
    level_markers = {normalize_text(value) for value in zero_values}
    if any(map(_PLUS_GRADE.fullmatch, keys)) and not any(key.isdigit() for key in keys):
        level_markers.add("-")
    if any(map(is_dash, level_markers)):
        keys = ["-" if is_dash(key) else key for key in keys]
        level_markers.add("-")

    all_counts: SpellingCounts = defaultdict(Counter)
    for key, text, row_count in zip(keys, texts, row_counts, strict=True):
        all_counts[key][text] += row_count
    counts = {key: own for key, own in all_counts.items() if key in level_markers or not is_missing_marker(key)}
    if "na" in all_counts and _may_be_north_america(counts):
        counts["na"] = all_counts["na"]
    empty_count = sum(own.total() for key, own in all_counts.items() if key in EMPTY_BOX_MARKERS and key not in counts)
    merged_keys = _merge_ticks(counts, empty_count, name) or _merge_synonyms(counts)
    keys = [merged_keys.get(key, key) for key in keys]
    exact_keys = _find_case_sensitive_keys(counts)
    if zeros_matter:
        exact_keys |= {key for key, text in zip(keys, texts, strict=True) if ZERO_PADDED.fullmatch(text)}

    members: dict[tuple[str, str], list[int]] = defaultdict(list)
    for k, key in enumerate(keys):
        if key in counts:
            members[key, texts[k].removesuffix(".") if key in exact_keys else ""].append(k)
    level_indices, names, spellings = np.full(len(keys), -1, dtype=np.intp), [], []
    for index, (key, exact_text) in enumerate(sorted(members, key=lambda pair: (get_sort_key(pair[0]), pair[1]))):
        level_indices[members[key, exact_text]] = index
        names.append(exact_text or counts[key].most_common(1)[0][0])
        spellings.append(tuple(dict.fromkeys(written[k] for k in members[key, exact_text])))
    totals = np.bincount(level_indices + 1, row_counts, len(names) + 1)[1:].astype(np.intp)
    return Levels(tuple(names), level_indices.take(cell_indices), tuple(spellings), totals)


def _merge_synonyms(counts: SpellingCounts) -> dict[str, str]:
    """Reduce `counts` to one entry for each group of synonyms, and return each merged key's new key.

    The entry keeps a sign if there is one, since only a level's name tells a saved model that a dash is not missing.
    Otherwise it keeps a whole word.
    """
    groups, merged_keys = find_synonym_groups(counts), dict[str, str]()
    if all(len(counts.keys() & group) < 2 for group in groups):
        return merged_keys
    for group in groups:
        if present := [key for key in group if key in counts]:
            best = max(present, key=lambda key: (key in "+-", len(key) > 1, key in "yn", counts[key].total()))
            counts[group[0]] = {key: counts.pop(key) for key in present}[best]
            merged_keys |= dict.fromkeys(present, group[0])
    return merged_keys


def _merge_ticks(counts: SpellingCounts, empty_count: int, column_name: str) -> dict[str, str]:
    """Reduce the `counts` of a tick box to a ticked and an unticked entry, and return each merged key's new key.

    Change nothing and return {} unless the column has at least two ticks, at least two empty cells and nothing else.
    """
    if min(empty_count, sum(own.total() for own in counts.values())) < 2:
        return {}
    tick = max(counts, key=lambda key: (key in CROSS_MARKS, counts[key].total()))
    other_keys = counts.keys() - get_equivalent_ticks(tick)
    if other_keys and not (other_keys == {tick} and is_option_text(tick, column_name)):
        return {}
    merged_keys = dict.fromkeys(EMPTY_BOX_MARKERS, NO_WORDS[0]) | dict.fromkeys(counts, YES_WORDS[0])
    tick_counts = counts[tick]
    counts.clear()
    counts |= {NO_WORDS[0]: Counter([UNTICKED_LEVEL]), YES_WORDS[0]: tick_counts}
    return merged_keys


def _may_be_north_america(counts: SpellingCounts) -> bool:
    """Return whether NA may be a place and not a missing value, as beside EU and Asia, or ZA and DE, in `counts`."""
    keys = counts.keys() - {"other"}
    if any(map(_NORTH_AMERICA.fullmatch, keys)):
        return False
    if keys & {"apac", "emea", "latam"}:  # whoever writes these writes NA for North America
        return True
    similar_count = sum(
        bool(REGION_CODES.fullmatch(key) or CONTINENTS.search(key) or any(map(_TWO_LETTER_CODE.fullmatch, counts[key])))
        for key in keys
    )
    return similar_count > len(keys) / 2 and ("no" not in keys or len(keys) > 2)  # NO is not Norway beside only SI


def _find_case_sensitive_keys(counts: SpellingCounts) -> set[str]:
    """Return the keys whose letter case carries meaning, as in AA, Aa and aa.

    The form of the spellings decides, and not their frequency: Male and male may come from two typists.
    """
    varied = {key: own for key, own in counts.items() if len(own) > 1}
    if not varied:
        return set()
    row_count = sum(own.total() for own in counts.values())
    allele_keys = {key for key in counts if _ALLELE_PAIRS.fullmatch(key)}
    # Beside AG or III, an Aa or an Ii is only automatic capitalization.
    other_code_count = sum(own.total() for key, own in counts.items() if len(key) <= 3 and key not in allele_keys)
    spellings = [text for key in allele_keys & varied.keys() for text in varied[key]]
    if any(text not in (text.lower(), text.upper()) for text in spellings) and other_code_count < 0.1 * row_count:
        return allele_keys & varied.keys()
    # A beside a, or aB beside Ab, in a column that would otherwise be constant.
    return {
        key
        for key, own in varied.items()
        if key.isalpha()
        and key not in ("y", "n")
        and own.total() > 0.9 * row_count
        and max(own.values()) < 0.9 * row_count
        and (len(set(key)) == 1 or (len(key) <= 3 and any(text[0].islower() and not text.islower() for text in own)))
    }

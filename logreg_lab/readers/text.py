"""Normalization of cell text, and the markers of a missing value."""

import re
import unicodedata

from logreg_lab.number_grammar import parse_unambiguous_number

DASHES = ("-", "--", "–", "—")
SPREADSHEET_ERRORS = ("#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
MISSING_MARKERS = frozenset({"", "?", ".", "na", "n/a", "n.a.", "nan", "null", "<na>", *DASHES, *SPREADSHEET_ERRORS})
MAX_EXACT_INTEGER = 1e15  # float64 would merge longer codes with their neighbours


def clean_text(cell: str) -> str:
    """Return `cell` for display: in NFC form, with single spaces, and without padding or invisible characters."""
    return " ".join(unicodedata.normalize("NFC", re.sub("[\x00\u200b\ufeff]", "", cell)).split())


def is_number_text(text: str) -> bool:
    """Return whether `text` is one number with a single reading, small enough to compare exactly."""
    return abs(parse_unambiguous_number(text)) < MAX_EXACT_INTEGER


def normalize_text(cell: str) -> str:
    """Return the comparison key of `cell`: equal for `Benign `, `BENIGN` and `benign.`, and for `1` and `1.0`."""
    key = clean_text(unicodedata.normalize("NFKC", cell)).casefold().replace("−", "-")
    if key[-1:].isdigit() or key.endswith((".", ",")):
        value = parse_unambiguous_number(key)
        if abs(value) < MAX_EXACT_INTEGER:
            return f"{value + 0.0:.15g}"
    return key if key in MISSING_MARKERS else key.removesuffix(".")

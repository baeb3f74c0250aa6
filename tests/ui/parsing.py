"""Parse the text and the numbers that the app displays."""

import re

import numpy as np
import pandas as pd

NUMBER_PATTERN = r"[-−]?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-−+]?\d+)?%?"


def _parse_number(token):
    value = float(token.replace("−", "-").replace(",", "").rstrip("%"))
    return value / 100 if token.endswith("%") else value


def parse_numbers(text):
    """Return every number in `text`, with percentages as fractions. Digits in a name such as w_1 are skipped."""
    return [_parse_number(token) for token in re.findall(rf"(?<![\w.]){NUMBER_PATTERN}", text)]


def parse_cell(cell):
    """Return a float if `cell` shows only a number, NaN if it is blank, and otherwise its content."""
    if isinstance(cell, str) and re.fullmatch(f"(< )?{NUMBER_PATTERN}", cell):
        return parse_numbers(cell)[0]
    if isinstance(cell, list | np.ndarray):
        return list(cell)
    return np.nan if pd.isna(cell) or cell == "" else cell


def strip_markdown(markdown):
    """Return `markdown` without bold markers, escapes and invisible word joiners."""
    return markdown.replace("**", "").replace("\\", "").replace("\u2060", "")

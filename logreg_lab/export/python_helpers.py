"""The source of the helper functions that follow `probability(case)` in the generated Python.

They repeat, with only the standard library, how `logreg_lab.data.scoring` reads a cell.
"""

from logreg_lab.data.cells.words import WORD_JOINER
from logreg_lab.number_grammar import DASH_PATTERN, get_number_pattern
from logreg_lab.readers.text import MISSING_MARKERS

IMPORTS_SOURCE = "import math\nimport re\nfrom unicodedata import normalize\n"

READ_NUMBER_SOURCE = r'''def read_number(
    case, column, decimal_marks=".,", units=None, limits=None, aliases=None, missing=(), fill=None, plain_limit=math.inf
):
    """Return case[column] as a number in the unit of the training data.

    `units` maps a unit to its (factor, offset), `limits` maps "<" and ">" to a factor, and `aliases` maps a text to
    its replacement. A missing cell counts as `fill`. A number without a unit must be smaller than `plain_limit`.
    """
    cell = case[column]
    text = normalize_cell(cell)
    aliases = aliases or {}
    limit, value, unit = split_cell(aliases.get(text, text), decimal_marks if isinstance(cell, str) else ".")
    unit = re.sub(r"^(?:[°o]|deg(?:rees?)?\.?) ?(?=[cf]$)", "°", unit)
    singular_unit = unit.removesuffix("s") or unit
    conversions = {"": (1, 0), **(units or {})}
    factor, offset = conversions.get(unit) or conversions.get(singular_unit) or (math.nan, 0)
    limit_factor = (limits or {}).get(limit, math.nan) if limit else 1
    result = value * limit_factor * factor + offset

    exact_values = [] if limit else [value, result]
    if text not in aliases and is_missing(text, missing, exact_values):
        if fill is None:
            raise ValueError(f"{column} is not recorded")
        return fill
    is_too_large = not unit and value != 0 and abs(value) >= plain_limit
    if is_too_large or not math.isfinite(result):
        raise ValueError(f"{column} is not a number on the scale of the training data: {cell!r}")
    return result
'''

READ_LEVEL_SOURCE = rf'''def read_level(case, column, levels, decimal_marks=".,", missing=(), fill=None):
    """Return the level in case[column]. `levels` maps each level to its lower-case spellings, and 3.0 matches 3."""
    cell = case[column]
    text = normalize_cell(cell)
    limit, value, unit = split_cell(text, decimal_marks if isinstance(cell, str) else ".")
    number_text = "nan" if limit or unit else f"{{value + 0:.15g}}"
    joined_text = re.sub(r"{WORD_JOINER.pattern}", "", text)
    candidates = {{text, joined_text, number_text}} - {{"nan"}}

    exact_text = " ".join(str(cell).split())
    matches = [level for level in levels if text and exact_text in (level, level + ".0")]
    matches += [level for level, spellings in levels.items() if candidates & set(spellings)]
    if matches:
        return matches[0]
    if fill is not None and is_missing(text, missing, [float(number_text)]):
        return fill
    raise ValueError(f"{{column}} is not a value seen in training: {{cell!r}}")
'''

SHARED_SOURCE = rf'''def normalize_cell(cell):
    """Return the cell as lower-case text with single spaces. pandas reads an empty cell as NaN or <NA>."""
    if cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>")):
        return ""
    text = " ".join(normalize("NFKC", str(cell)).casefold().replace("−", "-").split())
    return text if text in MISSING_MARKERS else text.removesuffix(".")


def is_missing(text, missing, values):
    """Return whether `text` or one of `values` means "not recorded". `missing` holds texts and (low, high) ranges."""
    ranges = [entry for entry in missing if isinstance(entry, tuple)]
    return text in MISSING_MARKERS or text in missing or any(
        low <= value <= high or math.isclose(value, low, rel_tol=1e-14) or math.isclose(value, high, rel_tol=1e-14)
        for low, high in ranges
        for value in values
    )


def split_cell(text, decimal_marks):
    """Return the limit sign, the number and the unit in a text such as "<1,200.5 mg". The number may be NaN."""
    text = re.sub("{DASH_PATTERN}", "-", text)
    text = re.sub(r"[.,]-", "", text)  # a whole price, such as 12,-
    text = re.sub(r"^\((.*)\)$", r"-\1", text)  # a negative amount in parentheses
    for mark in decimal_marks:
        pattern = rf"([<>≤≥]?)=? ?([+-]?)([^\d\s+.,-]+\.?|) ?({{NUMBER_PATTERNS[mark]}})(-| ?\+|) ?([^\d .,'’].*|)"
        if match := re.fullmatch(pattern, text):
            limit, sign, prefix, digits, trailing_sign, suffix = match.groups()
            value = float(re.sub(rf"[^\d{{mark}}e+-]", "", digits).replace(",", "."))
            if "-" in sign + trailing_sign:
                value = -value
            limit = ">" if "+" in trailing_sign else {{"≤": "<", "≥": ">"}}.get(limit, limit)
            return limit, value, (suffix or prefix).removesuffix(".")
    return "", math.nan, ""


MISSING_MARKERS = {sorted(MISSING_MARKERS)!r}
NUMBER_PATTERNS = {{
    ".": r"{get_number_pattern("point")}",
    ",": r"{get_number_pattern("comma")}",
}}
'''

"""Generate the model as one spreadsheet formula. Users' text enters the formula only as quoted strings."""

from collections.abc import Mapping, Sequence

from logreg_lab.data.cells.missing import parse_ranges
from logreg_lab.data.cells.units import PERCENT
from logreg_lab.data.cells.words import BLANK_LEVEL
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.data.scoring.numbers import PERCENT_MARGIN
from logreg_lab.export.expressions import MAX_EXPONENT, format_inputs, format_terms
from logreg_lab.formatting import format_cell_reference
from logreg_lab.number_grammar import DECIMAL_MARKS, OTHER_MARK
from logreg_lab.readers.text import is_number_text, normalize_text
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.support import Combination

MAX_FORMULA_LENGTH = 8_192  # Excel's limit
_MAX_STRING_LENGTH = 127  # Excel allows 255 characters in one pair of quotes, and counts some characters as two
_MAX_NUMBER = 1e307  # replaces the infinite end of an open range, which a spreadsheet cannot represent
_INPUT_ROW = 2  # row 1 is left for the column names
_MISSING_MARKERS = ("", "na", "n/a", "?", "-", ".")
_EMPTY_STRING = '""'


def get_feature_cells(model: FittedModel) -> dict[str, str]:
    """Return the cell from which the formula reads each feature, by column name: A2, B2 and so on."""
    return {
        feature.column: format_cell_reference(_INPUT_ROW, column_number)
        for column_number, feature in enumerate(model.features, 1)
    }


def generate_formula(model: FittedModel) -> str:
    """Return the formula for the probability. It gives #N/A for a row that `predict` would leave unscored."""
    features = model.features
    cells = list(get_feature_cells(model).values())
    inputs = format_inputs(
        model,
        lambda index: _format_number_value(cells[index], features[index]),
        lambda index, level: _format_level_test(cells[index], features[index], [level]),
    )
    terms = format_terms(model.terms, inputs, "^", "*")
    *w, b = model.theta.tolist()
    z = repr(b) + "".join(f"{weight:+}*{term}" for weight, term in zip(w, terms, strict=True))
    checks = [_format_validity_test(cell, feature) for cell, feature in zip(cells, features, strict=True)]
    checks += [f"NOT({_format_combination_test(model, combination)})" for combination in model.unsupported]
    return f"=IF(AND({','.join(checks)}),1/(1+EXP(MIN({MAX_EXPONENT},-({z})))),NA())"


def _format_validity_test(cell: str, feature: ColumnSchema) -> str:
    """Return a test of whether `cell` holds a usable value of `feature`."""
    if feature.levels:
        return _format_level_test(cell, feature, feature.levels)
    return f"ISNUMBER({_format_number_value(cell, feature)})"


def _format_combination_test(model: FittedModel, combination: Combination) -> str:
    """Return a test of whether the row has all the levels of `combination`."""
    cells = get_feature_cells(model)
    features = {feature.column: feature for feature in model.features}
    tests = []
    for column, level in combination:
        if isinstance(level, str):
            tests.append(_format_level_test(cells[column], features[column], [level]))
        else:
            tests.append(f"{_format_number_value(cells[column], features[column])}={level!r}")
    return f"AND({','.join(tests)})"


def _format_number_value(cell: str, feature: ColumnSchema) -> str:
    """Return an expression for the number in `cell`. If there is none, it gives text, which fails `ISNUMBER`."""
    value = cell
    if feature.percent and feature.magnitudes:  # the spreadsheet stores 45% as 0.45, so a typed 45 is 4,500%
        max_fraction = max(1, PERCENT_MARGIN * feature.magnitudes[1])
        value = f"IF(ABS(N({cell}))>{max_fraction!r},{_EMPTY_STRING},{cell})"
    if unit := PERCENT if feature.percent else feature.unit:
        has_unit = f"AND(ISTEXT({cell}),ISNUMBER(FIND({_quote_string(unit)},{cell})),LEN(TRIM({cell}))>{len(unit)})"
        value = f"IF({has_unit},{_format_value_with_unit(cell, feature, unit)},{value})"
    if feature.fill is not None or feature.missing:
        fill = _EMPTY_STRING if feature.fill is None else repr(feature.fill)
        value = f"IF({_format_missing_test(cell, feature)},{fill},{value})"
    if feature.zeros:
        is_zero = _format_spelling_test(cell, {text: [normalize_text(text)] for text in feature.zeros})
        value = f"IF({is_zero},0,{value})"
    return value


def _format_value_with_unit(cell: str, feature: ColumnSchema, unit: str) -> str:
    """Return an expression that parses text such as `2,5 cm` in `cell`. `NUMBERVALUE` itself handles a percent sign."""
    mark = feature.decimal_mark or "point"
    digits = cell if unit == PERCENT else f"SUBSTITUTE({cell},{_quote_string(unit)},{_EMPTY_STRING})"
    number = f'NUMBERVALUE({digits},"{DECIMAL_MARKS[mark]}","{DECIMAL_MARKS[OTHER_MARK[mark]]}")'
    return f"IFERROR({number},{_EMPTY_STRING})"


def _format_level_test(cell: str, feature: ColumnSchema, levels: Sequence[str]) -> str:
    """Return a test of whether `cell` holds one of the `levels` of `feature`."""
    test = _format_spelling_test(cell, {level: feature.level_matcher.spellings[level] for level in levels})
    if BLANK_LEVEL in levels:
        return _join_with_or([test, _format_missing_test(cell, feature)])
    return test


def _format_missing_test(cell: str, feature: ColumnSchema) -> str:
    """Return a test of whether `cell` is missing. A marker such as `NA` that spells a level is not missing."""
    level_spellings = {spelling for spellings in feature.level_matcher.spellings.values() for spelling in spellings}
    markers = [marker for marker in _MISSING_MARKERS if marker not in level_spellings]
    markers += map(normalize_text, feature.missing)
    tests = [_format_spelling_test(cell, {"?": markers})]  # any marker can serve as the name
    for low, high in parse_ranges(feature.missing):
        if low < high:
            bounds = f"{cell}>={max(low, -_MAX_NUMBER)!r},{cell}<={min(high, _MAX_NUMBER)!r}"
            tests.append(f"AND(ISNUMBER({cell}),{bounds})")
    return _join_with_or(tests)


def _format_spelling_test(cell: str, spellings_by_name: Mapping[str, Sequence[str]]) -> str:
    """Return a test of whether `cell` holds one of the names, or one of their normalized spellings.

    A name without spellings must match exactly. The test uses only = and EXACT, since the lookup functions would
    treat * and ? in a name as wildcards.
    """
    lowercase_cell = f"LOWER(TRIM({cell}))"
    tests = []
    words: list[str] = []
    for name, spellings in spellings_by_name.items():
        if not spellings:
            tests.append(f"EXACT(TRIM({cell}),{_quote_string(name)})")
        elif name.isascii() and len(name) <= _MAX_STRING_LENGTH:
            words += dict.fromkeys([name.lower(), *spellings])
        else:  # an array constant cannot hold joined strings, and programs differ on the lower case of some letters
            tests.append(f"{lowercase_cell}=LOWER({_quote_string(name)})")
            words += [spelling for spelling in spellings if spelling != normalize_text(name)]
    if quoted_words := [_quote_string(word) for word in words if not is_number_text(word)]:
        tests.append(_format_equality_test(lowercase_cell, quoted_words))

    all_spellings = [spelling for spellings in spellings_by_name.values() for spelling in spellings]
    for word, digit in (("true", "1"), ("false", "0")):
        if word in all_spellings and digit not in all_spellings:  # as text, LibreOffice's TRUE is 1
            tests.append(f"AND(ISLOGICAL({cell}),{cell}={word.upper()})")
    if numbers := list(filter(is_number_text, all_spellings)):
        tests.append(f"IFERROR({_format_equality_test(f'VALUE(TRIM({cell}))', numbers)},FALSE)")
    return _join_with_or(tests)


def _format_equality_test(expression: str, constants: Sequence[str]) -> str:
    """Return a test of whether `expression` equals any of `constants`."""
    if len(constants) == 1:
        return f"{expression}={constants[0]}"
    return f"OR({expression}={{{','.join(constants)}}})"


def _join_with_or(tests: Sequence[str]) -> str:
    return f"({tests[0]})" if len(tests) == 1 else f"OR({','.join(tests)})"


def _quote_string(text: str) -> str:
    """Return `text` as a string literal, or as several joined with & if it is too long for one."""
    chunks = [text[start : start + _MAX_STRING_LENGTH] for start in range(0, len(text), _MAX_STRING_LENGTH)]
    return "&".join('"' + chunk.replace('"', '""') + '"' for chunk in chunks or [""])

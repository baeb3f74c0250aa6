"""Generate the model as a Python function that needs only the standard library.

Users' text enters the code only through `repr`.
"""

from logreg_lab.data.cells.missing import parse_ranges
from logreg_lab.data.cells.units import PERCENT, list_conversions
from logreg_lab.data.cells.words import BLANK_LEVEL, is_dash, join_words
from logreg_lab.data.encoding import LIMIT_FACTORS
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.data.scoring.numbers import get_max_plain_fraction
from logreg_lab.export.expressions import MAX_EXPONENT, format_inputs, format_terms
from logreg_lab.export.python_helpers import IMPORTS_SOURCE, READ_LEVEL_SOURCE, READ_NUMBER_SOURCE, SHARED_SOURCE
from logreg_lab.number_grammar import DECIMAL_MARKS, OTHER_MARK
from logreg_lab.readers.text import DASHES, normalize_text
from logreg_lab.training.fitted_model import FittedModel

_MAX_NUMBER = 1e308  # replaces the infinite end of an open range, because repr(math.inf) is not a Python literal
_DEFAULT_DECIMAL_MARKS = ".,"  # the default of `read_number` and `read_level`
_PERCENT_CONVERSION = (0.01, 0)  # (factor, offset)
_CURRENCY_SYMBOLS = "$€£¥"


def generate_python_function(model: FittedModel) -> str:
    """Return the source of `probability(case)` and its helpers. It reads each cell as the training file wrote it."""
    sections = [IMPORTS_SOURCE, _generate_probability_function(model)]
    if any(feature.levels is None for feature in model.features):
        sections.append(READ_NUMBER_SOURCE)
    if any(feature.levels for feature in model.features):
        sections.append(READ_LEVEL_SOURCE)
    sections.append(SHARED_SOURCE)
    return "\n\n".join(sections)


def _generate_probability_function(model: FittedModel) -> str:
    variables = [f"x{number}" for number in range(1, len(model.features) + 1)]
    variables_by_column = {feature.column: variables[index] for index, feature in enumerate(model.features)}
    # This is a comment and not a docstring, which quotes in the class name could end.
    lines = [
        "def probability(case):",
        f"    # The probability of {model.label.classes[1]!r}. Predict it from {model.threshold!r} upwards.",
        *_generate_renaming_lines(model.features),
    ]
    for feature in model.features:
        lines.append(f"    {variables_by_column[feature.column]} = {_format_reader_call(feature)}")
    for combination in model.unsupported:
        condition = " and ".join(f"{variables_by_column[column]} == {level!r}" for column, level in combination)
        lines += [f"    if {condition}:", '        raise ValueError("there are no training rows with these values")']

    inputs = format_inputs(
        model, lambda index: variables[index], lambda index, level: f"({variables[index]} == {level!r})"
    )
    terms = format_terms(model.terms, inputs, " ** ", " * ")
    *w, b = model.theta.tolist()
    lines.append(f"    z = {b!r}")
    lines += [f"    z += {weight!r} * {term}" for weight, term in zip(w, terms, strict=True)]
    lines.append(f"    return 1 / (1 + math.exp(min(-z, {MAX_EXPONENT})))")
    return "\n".join(lines) + "\n"


def _generate_renaming_lines(features: tuple[ColumnSchema, ...]) -> list[str]:
    """Return the lines that accept a case under the training file's column names, if any were changed."""
    if not any(feature.original_name for feature in features):
        return []
    new_names = {feature.original_name or feature.column: feature.column for feature in features}
    return [
        f"    new_names = {new_names!r}",
        "    if all(name in case for name in new_names):",
        "        case = {new_name: case[name] for name, new_name in new_names.items()}",
    ]


def _format_reader_call(feature: ColumnSchema) -> str:
    """Return the call of `read_level` or `read_number` for `feature`. An option whose value is None is omitted."""
    options = _build_common_options(feature)
    if feature.levels:
        function_name = "read_level"
        options |= _build_level_options(feature)
    else:
        function_name = "read_number"
        options |= _build_number_options(feature)
    arguments = "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)
    return f"{function_name}(case, {feature.column!r}{arguments})"


def _build_common_options(feature: ColumnSchema) -> dict[str, object]:
    """Return the keyword arguments that `read_level` and `read_number` share. None stands for the default."""
    mark = feature.decimal_mark or "point"
    decimal_marks = DECIMAL_MARKS[mark]
    if not feature.has_thousands_separator:
        decimal_marks += DECIMAL_MARKS[OTHER_MARK[mark]]
    missing_texts = [normalize_text(text) for text in feature.missing if not parse_ranges([text])]
    missing_ranges = [(max(low, -_MAX_NUMBER), min(high, _MAX_NUMBER)) for low, high in parse_ranges(feature.missing)]
    return {
        "decimal_marks": None if decimal_marks == _DEFAULT_DECIMAL_MARKS else decimal_marks,
        "missing": [*missing_texts, *missing_ranges] or None,
    }


def _build_level_options(feature: ColumnSchema) -> dict[str, object]:
    """Return the keyword arguments of `read_level`: each level's spellings, and the level of a blank cell."""
    levels = {
        level: list(dict.fromkeys([*spellings, *map(join_words, spellings)]))
        for level, spellings in feature.level_matcher.spellings.items()
    }
    return {"levels": levels, "fill": BLANK_LEVEL if BLANK_LEVEL in (feature.levels or ()) else None}


def _build_number_options(feature: ColumnSchema) -> dict[str, object]:
    """Return the keyword arguments of `read_number`: the fill value, units, detection limits and aliases."""
    options: dict[str, object] = {"fill": feature.fill}
    if feature.percent is not False:  # None means that the parameters file does not say
        options["units"] = dict.fromkeys([PERCENT, ""] if feature.unit else [PERCENT], _PERCENT_CONVERSION)
        if feature.percent and not feature.unit:
            options["plain_limit"] = get_max_plain_fraction(feature)
    elif feature.unit:
        options["units"] = list_conversions(feature.unit)
    if feature.limits in ("limit", "half"):
        below_factor, _, above_factor = LIMIT_FACTORS[feature.limits]
        options["limits"] = {"<": below_factor, ">": above_factor}
    options["aliases"] = _build_aliases(feature) or None
    return options


def _build_aliases(feature: ColumnSchema) -> dict[str, str]:
    """Return the texts to replace before a number is parsed: those that mean 0, and the codes behind value labels."""
    zeros = [normalize_text(text) for text in feature.zeros]
    if any(map(is_dash, zeros)):
        zeros += [*DASHES, *(f"{symbol} -" for symbol in _CURRENCY_SYMBOLS)]
    labels_by_code = {code: normalize_text(label) for code, label in feature.codes}
    unambiguous_codes = {code: label for code, label in labels_by_code.items() if code not in labels_by_code.values()}
    return dict.fromkeys(zeros, "0") | unambiguous_codes

"""The model's inputs and terms as expressions, for generated Python and spreadsheet formulas."""

from collections import Counter
from collections.abc import Callable

from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.terms import Terms

MAX_EXPONENT = 700  # exp overflows a float a little above this, so generated code clamps its argument


def format_inputs(
    model: FittedModel, format_number: Callable[[int], str], format_level_test: Callable[[int, str], str]
) -> list[str]:
    """Return an expression for each input of `model`. The callbacks take the index of the feature."""
    expressions = []
    for index, feature in enumerate(model.features):
        if feature.levels is None:
            expressions.append(format_number(index))
        else:
            expressions += [format_level_test(index, level) for level in feature.levels[1:]]
    return expressions


def format_terms(terms: Terms, inputs: list[str], power_operator: str, product_operator: str) -> list[str]:
    """Return an expression for each of `terms`, given an expression for each of the `inputs`."""
    bases = [_format_scaled_input(terms, index, expression) for index, expression in enumerate(inputs)]

    def format_power(index: int, exponent: int) -> str:
        return bases[index] if exponent == 1 else f"{bases[index]}{power_operator}{exponent}"

    return [
        product_operator.join(format_power(index, exponent) for index, exponent in Counter(factors).items())
        for factors in terms.factors
    ]


def _format_scaled_input(terms: Terms, index: int, expression: str) -> str:
    if not terms.is_input_scaled(index):
        return expression
    centre = float(terms.scaler.centre[index])
    scale = float(terms.scaler.scale[index])
    operator = "+" if centre < 0 else "-"
    return f"(({expression} {operator} {abs(centre)!r}) / {scale!r})"

"""Convert the lessons' LaTeX to MathML, which browsers display without a script or a font to download."""

import re
from collections.abc import Sequence

from latex2mathml.converter import convert

_SIGNED_NUMBER = re.compile(r"([=(] ?)(-[\d.]+)")
_TIGHT_OPERATOR = re.compile("<mo>(&#x02202;|&#x0002F;)</mo>")


def build_formulas_html(formulas: Sequence[str]) -> str:
    """Return a grid with a row for each of `formulas`, in two cells that meet at its ampersand.

    The formulas are not escaped, so they must never contain the user's text.
    """
    cells = [f"<span>{_convert_part(part)}</span>" for formula in formulas for part in formula.partition("&")[::2]]
    return f'<div class="site-formulas" tabindex="0">{"".join(cells)}</div>'


def _convert_part(latex: str) -> str:
    if not latex.strip():
        return ""
    # Without these changes, the library would space a sign, `:=`, `∂` and `/` as separate binary operators.
    latex = _SIGNED_NUMBER.sub(r"\1{\2}", latex).replace(":=", r"\coloneq ")
    latex = latex.replace(r"\log", r"\,\log\,")  # it would put no space around a function's name
    mathml = convert(r"\displaystyle {}" + latex)  # the empty group is the left operand of a leading `=`
    return _TIGHT_OPERATOR.sub(r"<mi>\1</mi>", mathml)

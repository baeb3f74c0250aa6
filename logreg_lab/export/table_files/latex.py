"""A table document as a LaTeX file that pdflatex compiles, whatever characters the names contain."""

import re
import unicodedata
from collections.abc import Iterable
from string import Template

from logreg_lab.export.table_files.content import METHODS_HEADING, TEXT_COLUMN_COUNT, TableDocument

_TEMPLATE = Template(r"""% To reuse the table, copy the longtable, and load array, booktabs and longtable.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{array,booktabs,iftex,longtable}
\ifPDFTeX
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
$fallbacks\else
\usepackage{fontspec}
\fi
\setlength{\parindent}{0pt}
\setlength{\LTcapwidth}{\linewidth}
\begin{document}

{\small
\begin{longtable}{
$column_types}
\caption{$caption} \\
$header\endfirsthead
$header\endhead
\bottomrule
\endfoot
$rows\end{longtable}
$note\par}

\section*{$methods_heading}
$methods

\end{document}
""")
_FALLBACK_COMMENT = r"""% pdflatex prints a substitute for any of these characters that its fonts lack.
% To see them all, use xelatex or lualatex, and choose a font that has them with \setmainfont after fontspec.
"""

_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau upsilon "
    "varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_MATH_COMMANDS = dict(zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))
_MATH_COMMANDS |= {"≤": "leq", "≥": "geq", "≈": "approx", "≠": "neq", "×": "times", "±": "pm", "∞": "infty"}
_REPLACEMENTS = {
    **{character: rf"\{character}" for character in "#$%&_{}"},
    **{character: rf"$\{command}$" for character, command in _MATH_COMMANDS.items()},
    # After the \\ that ends a row, a bare [ or * would be read as its option.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "′": "$'$",
    "“": "{``}",
    "”": "{''}",
    "—": "{---}",
}
_LIGATURE_CHARACTERS = "-,'"  # two in a row would print as a dash or a quotation mark
_MAX_UNBROKEN_LENGTH = 14  # characters after which a word may break, so that a long name stays in its column
_WORD_SEGMENT = re.compile(rf"\S{{1,{_MAX_UNBROKEN_LENGTH}}}?_|\S{{1,{_MAX_UNBROKEN_LENGTH}}}")


def write_document(document: TableDocument) -> bytes:
    """Return `document` as a complete UTF-8 LaTeX file. A table that is longer than a page repeats its header."""
    rows = []
    for index, row in enumerate(document.rows):
        is_continued = index + 1 < len(document.rows) and not document.rows[index + 1][0]
        spacing = "\\addlinespace[2pt]\n" if index and row[0] else ""
        rows.append(spacing + _format_row(map(_escape_cell, row), keeps_next=is_continued))
    header = _format_row(rf"\textbf{{{_escape_text(title)}}}" for title in document.header)
    fields = {
        "column_types": "".join(_format_column_type(*entry) for entry in enumerate(document.compute_column_shares())),
        "caption": _escape_text(document.caption),
        "header": f"\\toprule\n{header}\\midrule\n",
        "rows": "".join(rows),
        "note": _escape_text(document.note),
        "methods_heading": METHODS_HEADING,
        "methods": _escape_text(document.methods),
    }
    return _TEMPLATE.substitute(fields, fallbacks=_declare_fallbacks("".join(fields.values()))).encode()


def _format_column_type(index: int, share: float) -> str:
    alignment = "raggedright" if index < TEXT_COLUMN_COUNT else "raggedleft"
    width = rf"\dimexpr{share:.4f}\linewidth-2\tabcolsep-0.1pt"  # 0.1 pt absorbs the rounding of the shares
    return rf"  >{{\{alignment}\arraybackslash}}p{{{width}}}" + "\n"


def _format_row(cells: Iterable[str], keeps_next: bool = False) -> str:
    """Return one row. With `keeps_next`, the page does not break after it."""
    return " & ".join(cells) + (" \\\\*\n" if keeps_next else " \\\\\n")


def _escape_cell(text: str) -> str:
    """Escape `text`, and allow a line break after each underscore and within each long word."""
    words = (r"\allowbreak{}".join(map(_escape_text, _WORD_SEGMENT.findall(word))) for word in text.split())
    return " ".join(words)


def _escape_text(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    return "".join(
        _escape_character(character) + ("{}" if character == following and character in _LIGATURE_CHARACTERS else "")
        for character, following in zip(text, text[1:] + " ", strict=False)
    )


def _escape_character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    for tag, command in (("<super>", "textsuperscript"), ("<sub>", "textsubscript")):
        if unicodedata.decomposition(character).startswith(tag):
            return rf"\{command}{{{_escape_text(unicodedata.normalize('NFKC', character))}}}"
    return character


def _declare_fallbacks(source: str) -> str:
    """Return lines that define each non-ASCII character of `source`, unless LaTeX already does.

    The substitute is the letter without its accents if there is one, and otherwise the code point.
    """
    lines = []
    for character in sorted({character for character in source if not character.isascii()}):
        code = f"{ord(character):04X}"
        base = unicodedata.normalize("NFD", character)[0]
        substitute = base if base.isascii() and base.isalpha() else rf"[U+{code}]\allowbreak"
        declaration = rf"\DeclareUnicodeCharacter{{{code}}}{{{substitute}}}"
        lines.append(rf"\ifcsname u8:\detokenize{{{character}}}\endcsname\else{declaration}\fi" + "\n")
    return _FALLBACK_COMMENT + "".join(lines) if lines else ""

"""The plain text of a table document, which each file format lays out in its own way."""

from dataclasses import dataclass

from logreg_lab.formatting import quote_text, truncate_text
from logreg_lab.report.methods import describe_methods
from logreg_lab.report.odds_ratios import OddsRatioAnalysis, build_odds_ratio_table

METHODS_HEADING = "Methods"
TEXT_COLUMN_COUNT = 2  # the feature and its level. The remaining columns hold numbers
# Lengths in characters.
_MAX_CELL_LENGTH = 200
_MIN_TEXT_LENGTH = 9
_MAX_TEXT_LENGTH = 20  # a longer name wraps
_PADDING_LENGTH = 3
_TEXT_WIDTH_FACTOR = 1.15  # letters are wider than the digits and spaces of an interval


@dataclass(frozen=True)
class TableDocument:
    """A captioned table with its note and methods. Every text is one line of printable characters."""

    caption: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]  # the first cell is empty in all but the first row of a feature
    note: str
    methods: str

    @classmethod
    def from_analysis(cls, analysis: OddsRatioAnalysis) -> TableDocument:
        """Return the document with the table that the app shows for `analysis`."""
        table = build_odds_ratio_table(analysis)
        return cls(
            caption=f"Odds ratios for {quote_text(analysis.problem.dataset.label.names[1])} from logistic regression",
            header=tuple(table.columns),
            rows=[tuple(truncate_text(cell, _MAX_CELL_LENGTH) for cell in row) for row in table.format_rows()],
            note=table.note,
            methods=describe_methods(analysis),
        )

    def compute_column_shares(self) -> list[float]:
        """Return each column's share of the table's width, in proportion to the text that should fit on one line."""
        lengths = []
        for index, (title, *cells) in enumerate(zip(self.header, *self.rows, strict=True)):
            length: float = max(*map(len, title.split()), *map(len, cells))
            if index < TEXT_COLUMN_COUNT:
                length = _TEXT_WIDTH_FACTOR * min(max(length, _MIN_TEXT_LENGTH), _MAX_TEXT_LENGTH)
            lengths.append(length + _PADDING_LENGTH)
        return [length / sum(lengths) for length in lengths]

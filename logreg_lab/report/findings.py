"""The one-sentence result of a check on a model."""

from typing import Literal, NamedTuple

from logreg_lab.report.blocks import TextBlock

# "inconclusive" is also the status of a check that is not valid for the model.
type FindingStatus = Literal["passed", "warning", "inconclusive"]


class Finding(NamedTuple):
    """What one check found."""

    status: FindingStatus
    text: str

    @property
    def block(self) -> TextBlock:
        """The finding as a paragraph of a report."""
        return TextBlock(self.text, "warning" if self.status == "warning" else "plain")

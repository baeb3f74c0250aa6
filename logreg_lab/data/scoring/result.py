"""The result of reading one column for scoring."""

from dataclasses import dataclass, field

from logreg_core.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class FeatureValues:
    """Each row's number or level index, with NaN and a reason where the cell cannot be used."""

    values: Floats
    reasons: dict[str, Bools] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # sentences about cells that were converted or filled in

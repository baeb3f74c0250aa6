"""The structure of a parameters file, as msgspec types. Each field's name is its JSON key, so it must not change.

These types check each value on its own. `reader.py` checks that the values agree with each other. Unknown keys are
ignored, as are the statistics, which are written for other programs and only passed on.
"""

import sys
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType

from logreg_core.convergence import ConvergenceStatus
from logreg_lab import limits
from logreg_lab.data.schema import ColumnType, LimitRule, Role
from logreg_lab.number_grammar import DecimalMark

_MAX_FACTORS_PER_TERM = 2 * limits.MAX_DEGREE  # an interaction multiplies two terms

type FiniteFloat = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
type NonEmptyTexts = Annotated[tuple[str, ...], Meta(min_length=1)]
type LabelValue = bool | int | FiniteFloat | str
type InputIndex = Annotated[int, Meta(ge=0)]
type TermFactors = Annotated[tuple[InputIndex, ...], Meta(min_length=1, max_length=_MAX_FACTORS_PER_TERM)]


class LabelTypeEntry(Struct):
    """The pandas dtype of a DataFrame's label, and its value for each class: the negative, then the positive."""

    dtype: str
    values: tuple[LabelValue, LabelValue]
    categories: list[LabelValue] | UnsetType = UNSET
    ordered: bool = False


class SourceEntry(Struct):
    """The data file or DataFrame that the model was fitted to."""

    name: str | UnsetType = UNSET
    sha256: str | UnsetType = UNSET
    edited: bool = False
    label_type: LabelTypeEntry | UnsetType = UNSET


class LabelEntry(Struct):
    """The column to predict, and the values that count as 1 and as 0."""

    column: str
    positive: NonEmptyTexts
    negative: NonEmptyTexts
    names: dict[str, str] = {}


class ThetaEntry(Struct):
    """One number for each term, and one for the bias."""

    w: list[FiniteFloat]
    b: FiniteFloat


class ColumnEntry(Struct):
    """How one column is read. `ColumnSchema` documents the fields."""

    column: str
    levels: NonEmptyTexts | None
    role: Role = "feature"
    type: ColumnType | UnsetType = UNSET
    exclusion_reason: str | None = None
    original_name: str | None = None
    decimal_mark: DecimalMark | None = None
    separator: str | None = None
    has_thousands_separator: bool = False
    has_trailing_minus: bool = False
    unit: str | None = None
    percent: bool | None = False
    magnitudes: tuple[FiniteFloat, FiniteFloat] | None = None
    missing: tuple[str, ...] = ()
    zeros: tuple[str, ...] = ()
    limits: LimitRule | None = None
    fill: FiniteFloat | None = None
    codes: dict[str, str] = {}


class InputEntry(Struct):
    """The scaling and the training range of one column of X."""

    name: str
    centre: FiniteFloat
    scale: Annotated[float, Meta(gt=0, le=sys.float_info.max)]
    minimum: FiniteFloat
    mean: FiniteFloat
    maximum: FiniteFloat


class TrainingEntry(Struct):
    """The record of the fit. Only `verdict` is required: the other keys depend on the solver and the file's age."""

    verdict: ConvergenceStatus
    solver: str | UnsetType = UNSET
    rows_used: int | UnsetType = UNSET
    rows_dropped: int | UnsetType = UNSET
    rows_held_out: int | UnsetType = UNSET
    cases_used: FiniteFloat | UnsetType = UNSET
    cases_held_out: FiniteFloat | UnsetType = UNSET
    grouping: dict[str, str] | UnsetType = UNSET
    cost: FiniteFloat | UnsetType = UNSET
    explanation: str | UnsetType = UNSET
    terms_left_out: list[str] | UnsetType = UNSET
    scaling: str | UnsetType = UNSET
    degree: int | UnsetType = UNSET
    l2: FiniteFloat | UnsetType = UNSET
    l1: FiniteFloat | UnsetType = UNSET
    held_out_share: FiniteFloat | UnsetType = UNSET
    split_seed: int | UnsetType = UNSET
    learning_rate: FiniteFloat | UnsetType = UNSET
    iterations: int | UnsetType = UNSET
    start: ThetaEntry | UnsetType = UNSET
    batch_size: int | UnsetType = UNSET
    seed: int | UnsetType = UNSET


class BaseDocument(Struct, kw_only=True):
    """The keys that every format version has. The migrations may rely on them."""

    format_version: int
    label: LabelEntry
    terms: list[str]
    w: list[FiniteFloat]
    b: FiniteFloat
    threshold: Annotated[float, Meta(gt=0, lt=1)]
    standard_errors: ThetaEntry | None
    training: TrainingEntry
    rule: str | UnsetType = UNSET
    features: Annotated[list[ColumnEntry], Meta(min_length=1)]
    inputs: list[InputEntry]
    factors: Annotated[tuple[TermFactors, ...], Meta(min_length=1)]


class Document(BaseDocument, kw_only=True):
    """A parameters file in the current format."""

    source: SourceEntry | None = None
    other_columns: list[ColumnEntry]
    unsupported: list[dict[str, str | FiniteFloat]] | UnsetType = UNSET
    choices: Any  # `choices.py` validates it against the settings' declarations when an analysis is restored
    covariance_root: list[list[FiniteFloat]] | UnsetType = UNSET

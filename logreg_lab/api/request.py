"""What the CLI or the Python API asks the fitting pipeline to do, and where its messages and progress go."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from logreg_lab.config.setting import SettingChanges
from logreg_lab.export.parameters import SavedModel

# Takes tqdm's options, and yields the callback `report_progress(completed, total)`.
type ProgressDisplay = Callable[..., AbstractContextManager[Callable[..., None]]]


@dataclass(frozen=True, eq=False, kw_only=True)
class FitRequest:
    """The options of one fit, with the callbacks that report on it."""

    settings: SettingChanges  # those that the user gave, which override the settings of `like`
    like: SavedModel | None
    has_statistics: bool
    report_path: Path | None
    table_path: Path | None = None  # of the odds ratios as a document
    add_notes: Callable[..., None]  # receives sentences as they arise, so that a later error does not lose them
    show_progress: ProgressDisplay

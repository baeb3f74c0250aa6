"""The state that individual pages keep between reruns. None of it is part of the URL."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4
from weakref import ref

from logreg_core.arrays import Floats, Ints
from logreg_core.optimizers import Optimizer
from logreg_lab.config.setting import Setting
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.editing import EditableRows
from logreg_lab.plots.cost import PreviousRun
from logreg_lab.plots.style import PlotlySpec
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.race_config import Entrant


@dataclass(frozen=True, eq=False)
class RunRecord:
    """A run that the Train page has shown. The dataset is referenced weakly, so that its rows can be freed."""

    dataset: ref[Dataset]
    model_config: ModelConfig
    optimizer_config: OptimizerConfig
    optimizer: Optimizer
    learning_rate: float
    plotted_iterations: Ints
    costs: Floats  # at `plotted_iterations`
    previous_run: PreviousRun | None
    id: str = field(default_factory=lambda: uuid4().hex)


@dataclass
class RowEditorState:
    """The row editor on the Data page. Its widget reports all edits relative to `initial_rows`, which never change."""

    key: str
    initial_rows: EditableRows
    source_key: tuple[object, ...]  # the file's token, the read options and the rows after the latest edit


@dataclass(frozen=True)
class GifFrames:
    """The frames that the player captured for a GIF, and the duration of each."""

    images: tuple[str, ...]
    frame_duration_ms: int


@dataclass
class PageState:
    """The choices and intermediate values of individual pages, which persist while other pages are visited."""

    # The values of the widgets drawn by `render_persistent_widget`, by name.
    widget_values: dict[str, Any] = field(default_factory=dict)

    # Data page.
    row_editor: RowEditorState | None = None

    # Both players. The dictionaries are keyed by the setting that holds the player's paused iteration.
    run_keys: dict[Setting[Any], object] = field(default_factory=dict)
    reported_positions: dict[Setting[int | None], str] = field(default_factory=dict)  # as URL text

    # Train page.
    last_run: RunRecord | None = None
    capture_requests: list[PlotlySpec] = field(default_factory=list)
    gif_frames: GifFrames | None = None

    # Compare page. Edits build on `displayed_entrants`, because two edits can arrive in one rerun.
    displayed_entrants: tuple[Entrant, ...] = ()
    custom_entrants: tuple[Entrant, ...] | None = None
    penalty_path_model_key: object = None  # the model for which the user requested the slow fit along the penalty

    # Evaluate page.
    tested_model_key: object = None  # the model for which the user requested the slow test of each feature

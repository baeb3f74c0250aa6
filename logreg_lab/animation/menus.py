"""The menus above a training run's panels: their options, their defaults and their selections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logreg_lab.animation.config import PlayerConfig
from logreg_lab.animation.panels import find_linear_terms, is_boundary_misleading
from logreg_lab.config.setting import Setting
from logreg_lab.formatting import truncate_text
from logreg_lab.plots.cost import COST_SCALES, CostScale
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import TrainingResult

Z_OPTION = "z"  # the sigmoid panel plots against z, not against one input
ALL_FEATURES_OPTION = "all"  # the boundary panel shows a histogram of the predicted probabilities
_MAX_OPTION_LENGTH = 80
# A final held-out cost above this multiple of the initial cost would flatten the training cost on a linear axis.
_MAX_LINEAR_COST_RATIO = 5


@dataclass(frozen=True)
class Menu:
    """A drop-down menu of a panel.

    `option_ids` are the options as the URL writes them. An input or a weight is identified by its number, so that a
    file's column names stay out of the URL.
    """

    url_key: str
    title: str
    option_ids: tuple[str, ...]
    option_titles: tuple[str, ...]
    selected_index: int

    @property
    def selected_id(self) -> str:
        """The id of the selected option."""
        return self.option_ids[self.selected_index]


@dataclass(frozen=True)
class TrainingMenus:
    """The menus of each of the four panels. A pair of menus selects the horizontal and the vertical axis."""

    sigmoid: Menu
    boundary: tuple[Menu, ...]  # none if there is nothing to choose, and one if there is no vertical feature
    cost: Menu
    contours: tuple[Menu, Menu]  # the 3-D surface shares them
    shows_surface: bool  # the 3-D surface is a fifth panel, which is built only while it is selected

    @property
    def by_panel(self) -> tuple[tuple[Menu, ...], ...]:
        """The menus, grouped by panel."""
        return (self.sigmoid,), self.boundary, (self.cost,), self.contours

    @property
    def contour_parameters(self) -> tuple[int, int]:
        """The indices in theta of the parameters on the axes of the contours."""
        return self.contours[0].selected_index, self.contours[1].selected_index


def _build_numbered_options(names: Sequence[str]) -> dict[str, str]:
    """Return the truncated `names` by option id, which is the name's number from 1."""
    return {str(number): truncate_text(name, _MAX_OPTION_LENGTH) for number, name in enumerate(names, 1)}


def _build_menu(
    setting: Setting[str], options: Mapping[str, str], default_index: int, selections: Mapping[str, str]
) -> Menu:
    """Build a menu from `options`, which maps ids to titles. A missing or unknown selection gives the default."""
    option_ids = tuple(options)
    selection = selections.get(setting.url_key)
    selected_index = option_ids.index(selection) if selection in option_ids else default_index
    return Menu(setting.url_key, setting.label, option_ids, tuple(options.values()), selected_index)


def _avoid_same_selection(vertical: Menu, horizontal: Menu) -> Menu:
    """Return `vertical`, changed to its first other option if it selects the same index as `horizontal`."""
    if vertical.selected_index != horizontal.selected_index:
        return vertical
    return replace(vertical, selected_index=1 if horizontal.selected_index == 0 else 0)


def _build_sigmoid_menu(problem: Problem, main_inputs: tuple[int, int], selections: Mapping[str, str]) -> Menu:
    inputs = _build_numbered_options(problem.terms.input_names)
    default_index = len(inputs) if is_boundary_misleading(problem.ranges) else main_inputs[0]
    return _build_menu(PlayerConfig.sigmoid_axis, inputs | {Z_OPTION: "z = w·x + b"}, default_index, selections)


def _build_boundary_menus(
    problem: Problem, main_inputs: tuple[int, int], selections: Mapping[str, str]
) -> tuple[Menu, ...]:
    """Return no menu if the axes are fixed, one for the histogram or a single input, and otherwise one per axis."""
    inputs = _build_numbered_options(problem.terms.input_names)
    is_misleading = is_boundary_misleading(problem.ranges)
    if len(inputs) <= 2 and not is_misleading:
        return ()
    first, second = main_inputs
    options = inputs | {ALL_FEATURES_OPTION: "all features"}
    horizontal = _build_menu(PlayerConfig.boundary_x, options, len(inputs) if is_misleading else first, selections)
    if horizontal.selected_id == ALL_FEATURES_OPTION or len(inputs) == 1:
        return (horizontal,)
    default_index = first if horizontal.selected_index == second else second
    vertical = _build_menu(PlayerConfig.boundary_y, inputs, default_index, selections)
    return horizontal, _avoid_same_selection(vertical, horizontal)


def _has_high_holdout_cost(training: TrainingResult) -> bool:
    """Return whether the final held-out cost exceeds `_MAX_LINEAR_COST_RATIO` times the initial training cost."""
    holdout = training.problem.holdout
    if holdout is None or not np.isfinite(training.theta).all():
        return False
    with np.errstate(all="ignore"):
        return holdout.compute_cost(training.theta) > _MAX_LINEAR_COST_RATIO * float(training.run.costs[0])


def _choose_cost_scale(training: TrainingResult) -> CostScale:
    """Return the default scale of the cost panel.

    A run to convergence looks like a right angle on linear axes. A run with a fixed iteration count gets a linear
    iteration axis, because the user is likely to compare it with a plot from their own code.
    """
    has_fixed_count = bool(training.optimizer_config.iterations)
    if _has_high_holdout_cost(training):
        return "log cost" if has_fixed_count else "log both"
    if training.run.overflowed:
        return "log cost"
    return "linear" if has_fixed_count else "log iterations"


def _build_cost_menu(training: TrainingResult, selections: Mapping[str, str]) -> Menu:
    options: dict[str, str] = {scale: scale for scale in COST_SCALES}
    return _build_menu(PlayerConfig.cost_scale, options, COST_SCALES.index(_choose_cost_scale(training)), selections)


def _build_contour_menus(
    problem: Problem, main_inputs: tuple[int, int], selections: Mapping[str, str]
) -> tuple[Menu, Menu]:
    options = _build_numbered_options(problem.terms.parameter_names[:-1]) | {"b": "b"}
    default_indices = find_linear_terms(problem.terms, main_inputs) or [0, 1]
    horizontal = _build_menu(PlayerConfig.contour_x, options, default_indices[0], selections)
    vertical = _build_menu(PlayerConfig.contour_y, options, default_indices[-1], selections)
    return horizontal, _avoid_same_selection(vertical, horizontal)


def build_training_menus(
    training: TrainingResult, main_inputs: tuple[int, int], selections: Mapping[str, str], shows_surface: bool = False
) -> TrainingMenus:
    """Return the menus for the animation of `training`.

    `main_inputs` are the indices of the two inputs to plot by default. `selections` maps the URL key of a menu to the
    id of the option that the user selected.
    """
    problem = training.problem
    return TrainingMenus(
        sigmoid=_build_sigmoid_menu(problem, main_inputs, selections),
        boundary=_build_boundary_menus(problem, main_inputs, selections),
        cost=_build_cost_menu(training, selections),
        contours=_build_contour_menus(problem, main_inputs, selections),
        shows_surface=shows_surface,
    )

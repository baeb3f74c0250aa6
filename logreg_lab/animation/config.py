"""The settings that control how the player shows a training run."""

from dataclasses import dataclass

from logreg_lab.config.setting import Setting
from logreg_lab.config.value_types import ChoiceType, NameType, NumberType
from logreg_lab.limits import MAX_ITERATIONS

PANEL_NAMES = ("sigmoid", "boundary", "cost", "contours", "surface")
# The options of a panel's menu depend on the data, so the menu validates the value itself.
_MENU_OPTION = NameType("option")


@dataclass(frozen=True)
class PlayerConfig:
    """The paused iteration, the layout and the axes of the player on the Train page."""

    iteration: Setting[int | None] = Setting(
        None, NumberType(0, MAX_ITERATIONS, is_integer=True), "Iteration", url_key="at", placeholder="the whole run"
    )
    enlarged_panel: Setting[str] = Setting(
        "none", ChoiceType.from_names("none", *PANEL_NAMES), "Enlarged panel", url_key="focus"
    )
    third_panel: Setting[str] = Setting(
        "cost", ChoiceType.from_names("cost", "contours", "surface"), "Third panel", url_key="third"
    )
    sigmoid_axis: Setting[str] = Setting("", _MENU_OPTION, "Horizontal axis", url_key="along")
    boundary_x: Setting[str] = Setting("", _MENU_OPTION, "Horizontal feature", url_key="x")
    boundary_y: Setting[str] = Setting("", _MENU_OPTION, "Vertical feature", url_key="y")
    cost_scale: Setting[str] = Setting("", _MENU_OPTION, "Cost scale", url_key="scale")
    contour_x: Setting[str] = Setting("", _MENU_OPTION, "Horizontal parameter", url_key="across")
    contour_y: Setting[str] = Setting("", _MENU_OPTION, "Vertical parameter", url_key="up")

"""The player for a blank canvas that has too few points for a model."""

from logreg_lab.animation.config import PlayerConfig
from logreg_lab.animation.editable_points import build_canvas_payload
from logreg_lab.data.canvas import read_canvas_points
from logreg_lab.data.dataset import Dataset
from logreg_lab.errors import InputError
from logreg_lab.ui.components.player import render_player
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.views.train.point_editor import build_point_editor


def find_unfitted_points(context: PageContext) -> Dataset | None:
    """Return the points of the blank canvas if they do not define a model yet. Return None for any other data."""
    if context.pipeline.source.is_canvas:
        try:
            _ = context.pipeline.problem
        except InputError as error:
            if not error.fixes:  # an error with a fix concerns the settings, and the page shows it
                return read_canvas_points(context.pipeline.table)
    return None


def render_unfitted_canvas(context: PageContext, points: Dataset) -> None:
    """Render the player with the canvas's `points` and the editor, and say what the model still needs."""
    editor = build_point_editor(context, points, menus=None)
    is_enlarged = context.settings.get_value(PlayerConfig.enlarged_panel) == "boundary"  # the other plots are empty
    view = {
        "title": context.pipeline.source.title,
        "focus": "boundary" if is_enlarged else PlayerConfig.enlarged_panel.default,
        "third": PlayerConfig.third_panel.default,
        "verdict": {"kind": "waiting", "message": _describe_next_step(points), "shows_early": False, "fix": None},
        "at": None,
        "is_from_url": False,
        "point_editor": editor.view,
    }
    render_player(build_canvas_payload(points, f"canvas {editor.view['revision']}"), view, editor.handlers)


def _describe_next_step(points: Dataset) -> str:
    missing_classes = [name for label, name in enumerate(points.label.names) if not points.count_cases(label)]
    if len(missing_classes) == 1:
        return f"Now add a point with {missing_classes[0]}. The model needs both classes."
    if missing_classes:
        return "The model is fitted as soon as there is a point of each class."
    return "Add more points, at different positions."

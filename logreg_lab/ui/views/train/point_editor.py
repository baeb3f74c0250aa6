"""Connect the player's point editor to the session's data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from logreg_lab.animation.editable_points import compute_axis_ranges, describe_points, explain_uneditable
from logreg_lab.animation.menus import Z_OPTION, TrainingMenus
from logreg_lab.data.canvas import CANVAS_RANGE
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.editing import get_editable_rows
from logreg_lab.data.point_edits import PointFormat, build_editing_config, build_point_format
from logreg_lab.data.samples import SAMPLES
from logreg_lab.data.source import Source
from logreg_lab.plots.style import PlotlySpec
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.sample_link import describe_omitted_edits
from logreg_lab.ui.state.session import Session

_PENDING_CHANGE_REASON = "To edit points, first finish or undo the change on the Data page."
_HEADER_LINE_NUMBER = 1


@dataclass(frozen=True)
class PointEditor:
    """The entry `point_editor` of the player's view, and the handlers of the editor's events."""

    view: PlotlySpec
    handlers: Mapping[str, Callable[[Any], None]]


@dataclass(frozen=True)
class _EditTarget:
    """The data that the editor was rendered for, without its rows."""

    data_id: str
    file_id: str
    point_format: PointFormat
    column_config: ColumnConfig


def build_point_editor(context: PageContext, dataset: Dataset, menus: TrainingMenus | None) -> PointEditor:
    """Return the editor for `dataset`, the data in use. `menus` is None for a canvas that has no model."""
    session, pipeline = context.session, context.pipeline
    source, table = pipeline.source, pipeline.table
    problem = pipeline.problem if menus else None
    file_id = _get_file_id(source)
    data_id = f"{hash((file_id, dataset.label.column, dataset.label.positive, *dataset.names)):x}"
    reason = explain_uneditable(table, pipeline.problem, menus, is_edited=source.rows is not None) if menus else ""
    if session.pending_change:
        reason = _PENDING_CHANGE_REASON
    view = {
        "data_id": data_id,
        "revision": f"{hash(source.rows):x}",
        "last_edit": session.last_point_edit,
        "reason": reason,
        "needs_switch": session.source_name not in SAMPLES,
        "allows_empty_class": source.is_canvas,
        "can_undo": bool(source.undo_stack),
        "can_reset": source.rows is not None,
        "warning": describe_omitted_edits(session),
        "points": None,
    }
    if reason:
        return PointEditor(view, {})

    has_sigmoid_axis = menus is not None and menus.sigmoid.selected_id != Z_OPTION
    points = describe_points(dataset, problem, has_sigmoid_axis) | {"next_line": _find_next_line_number(context)}
    axis_ranges = [CANVAS_RANGE] * len(dataset.names) if source.is_canvas else compute_axis_ranges(dataset).values()
    point_format = build_point_format(table, dataset, [high - low for low, high in axis_ranges])
    target = _EditTarget(data_id, file_id, point_format, build_editing_config(source.column_config, table, dataset))
    return PointEditor(view | {"points": points}, {"edit": partial(_apply_edits, session, target)})


def _get_file_id(source: Source) -> str:
    """Return a text that changes whenever the unedited cells of `source` may have changed."""
    return f"{hash((source.file.token, source.options, source.simulation)):x}"


def _find_next_line_number(context: PageContext) -> int:
    """Return a line number above those of all rows, including the rows that Undo or Reset can bring back."""
    pipeline = context.pipeline
    last_lines = [
        source.rows[-1].line_number for source in (pipeline.source, *pipeline.source.undo_stack) if source.rows
    ]
    last_lines += pipeline.file_table.line_numbers[-1:].tolist()
    return 1 + max(last_lines, default=_HEADER_LINE_NUMBER)


def _apply_edits(session: Session, target: _EditTarget, event: dict[str, Any]) -> None:
    """Apply those edits in `event` that are new. The player sends each edit until the view acknowledges it."""
    editor_id, last_number = session.last_point_edit
    edits = [edit for edit in event["edits"] if event["editor_id"] != editor_id or edit["number"] > last_number]
    if not edits:
        return
    source = session.displayed_source
    if event["data_id"] == target.data_id and _get_file_id(source) == target.file_id:
        for edit in edits:
            source = _apply_edit(source, target, edit)
        session.messages.clear()
        session.request_source(source, is_optional=True)
    session.last_point_edit = event["editor_id"], edits[-1]["number"]


def _apply_edit(source: Source, target: _EditTarget, edit: dict[str, Any]) -> Source:
    """Return `source` after `edit`. An edit of a row that no longer exists changes nothing."""
    if edit["kind"] == "undo":
        return source.undo_edit()
    if edit["kind"] == "reset":
        return source.reset_rows()
    rows = get_editable_rows(source.read_file_table()) if source.rows is None else source.rows
    match edit["kind"]:
        case "add":
            new_rows = target.point_format.add_point(rows, edit["line"], edit["label"], (edit["x"], edit["y"]))
        case "move":
            new_rows = target.point_format.move_point(rows, edit["line"], (edit["x"], edit["y"]))
        case _:
            new_rows = tuple(row for row in rows if row.line_number != edit["line"])
    return source if new_rows == rows else source.edit_rows(new_rows, target.column_config)

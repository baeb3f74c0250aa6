"""The part of the URL that defines a sample's rows: its noise, its seed and the user's edits."""

from dataclasses import dataclass, replace
from functools import lru_cache
from urllib.parse import quote

from logreg_lab.config.setting import Setting
from logreg_lab.config.value_types import NameType
from logreg_lab.data.canvas import read_canvas_points
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.edit_text import format_edits, parse_edits
from logreg_lab.data.editing import get_editable_rows
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.data.point_edits import build_editing_config
from logreg_lab.data.samples import apply_simulation
from logreg_lab.data.simulation import SimulationConfig
from logreg_lab.data.source import Source
from logreg_lab.errors import InputError
from logreg_lab.export.flags import format_data_flags, parse_data_flags
from logreg_lab.readers.table import Table
from logreg_lab.ui.state.app_config import AppConfig
from logreg_lab.ui.state.session import Session

# Web servers commonly accept a request line of 8 KB, which also has to hold the other settings.
MAX_EDITS_LENGTH = 4_000
# The URL has this in place of edits that exceed `MAX_EDITS_LENGTH`.
_OMITTED_EDITS = "too-many"
_CACHED_SAMPLE_COUNT = 64  # about one for each session that is editing
_LIMIT_SENTENCE = f"A link holds up to {MAX_EDITS_LENGTH:,} characters of edits, which is about 200 points."


@dataclass(frozen=True)
class EditConfig:
    """The edits to a sample's rows. Those to any other data never enter the URL."""

    edits: Setting[str] = Setting("", NameType("EDITS"), "Edits", url_key="edits")


def format_sample_link(source: Source) -> tuple[str, str]:
    """Return the URL's texts for the column choices and the edits of the sample `source`.

    The choices that any edit implies are omitted, because `apply_sample_link` adds them again.
    """
    column_flags = format_data_flags(source.options, source.column_config)
    if source.unedited is None:
        return column_flags, ""
    if column_flags == format_data_flags(source.options, _build_implied_config(source.unedited)):
        column_flags = format_data_flags(source.options, source.unedited.column_config)
    edits = _format_all_edits(source)
    return column_flags, edits if len(quote(edits)) <= MAX_EDITS_LENGTH else _OMITTED_EDITS


def describe_omitted_edits(session: Session) -> str:
    """Return a warning if the URL lacks the edits to the data in use because of their size, or an empty string."""
    is_edited = session.sources[session.source_name].rows is not None
    if is_edited and session.get_text(EditConfig.edits) == _OMITTED_EDITS:
        return f"Your edits are no longer in the link, and a reload loses them. {_LIMIT_SENTENCE}"
    return ""


def apply_sample_link(session: Session, source: Source, simulation: SimulationConfig) -> Source:
    """Return the sample `source` with `simulation`, and with the URL's column choices and edits.

    Raise `InputError` if those are malformed.
    """
    options, column_config = parse_data_flags(session.get_text(AppConfig.columns))
    edits = _read_link_edits(session, source)
    source = apply_simulation(source, simulation)
    if not edits:
        return replace(source.restore_rows(None), options=options, column_config=column_config)

    unedited = replace(source.unedited or source, options=options, column_config=column_config)
    table = unedited.read_file_table()
    rows = parse_edits(get_editable_rows(table), len(table.columns), edits)
    edited = (source if source.unedited else unedited).restore_rows(rows)
    return replace(edited, options=options, column_config=_build_implied_config(unedited))


def _read_link_edits(session: Session, source: Source) -> str:
    """Return the URL's edits. If it omits them, return those that `source` has, or else add a message."""
    edits = session.get_text(EditConfig.edits)
    if len(edits) > MAX_EDITS_LENGTH:
        raise InputError(_LIMIT_SENTENCE)
    if edits != _OMITTED_EDITS:
        return edits
    if source.rows is None:
        session.messages.append(f"The edits did not fit in this link, so they are missing. {_LIMIT_SENTENCE}")
        session.set_text(EditConfig.edits, "")
    return _format_all_edits(source)


def _format_all_edits(source: Source) -> str:
    if source.rows is None or source.unedited is None:
        return ""
    table, _ = _load_unedited(source.unedited)
    return format_edits(get_editable_rows(table), source.rows)


def _build_implied_config(unedited: Source) -> ColumnConfig:
    """Return the column choices that the first edit on a plot gives the sample `unedited`."""
    table, dataset = _load_unedited(unedited)
    return build_editing_config(unedited.column_config, table, dataset) if dataset else unedited.column_config


@lru_cache(maxsize=_CACHED_SAMPLE_COUNT)
def _load_unedited(source: Source) -> tuple[Table, Dataset | None]:
    """Return the table and the dataset of a sample. The dataset is None if the column choices suit only the edits."""
    table = source.read_file_table()
    if source.is_canvas:
        return table, read_canvas_points(table)
    try:
        return table, build_dataset(table, source.column_config)
    except InputError:
        return table, None

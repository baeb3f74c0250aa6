"""A data file with the user's read options, column choices and edits."""

import hashlib
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from logreg_lab import limits
from logreg_lab.config.setting import SettingChanges, apply_changes
from logreg_lab.data.canvas import read_canvas_table
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.editing import EditableRows
from logreg_lab.data.simulation import SimulationConfig
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.reader import read_table
from logreg_lab.readers.table import Table

MAX_UNDO_STEPS = 100


@dataclass(frozen=True, eq=False)
class File:
    """A file's name and content."""

    name: str
    content: bytes
    token: object = field(default_factory=object)  # identifies the file without keeping its content alive

    @classmethod
    def read(cls, path: Path) -> File:
        """Read the file at `path`, after checking its size against the limit."""
        limits.check_file_size(byte_count=path.stat().st_size)
        return cls(os.fsencode(path.name).decode(errors="replace"), path.read_bytes())

    @cached_property
    def sha256(self) -> str:
        """The hexadecimal SHA-256 digest of the content."""
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True)
class Source:
    """A file with everything needed to turn it into a dataset."""

    file: File
    options: ReadOptions = field(default_factory=ReadOptions)
    column_config: ColumnConfig = field(default_factory=ColumnConfig)
    rows: EditableRows | None = None  # in place of the file's own
    unedited: Source | None = None  # as it was before the first edit
    undo_stack: tuple[Source, ...] = field(default=(), compare=False)  # as it was before each edit, the latest last
    simulation: SimulationConfig = field(default_factory=SimulationConfig)  # what a simulated file was generated with
    is_canvas: bool = False  # the blank canvas, whose file has no rows

    @property
    def title(self) -> str:
        """The file name for display, marked if rows were edited."""
        return self.file.name if self.rows is None else f"{self.file.name} (edited)"

    def read_file_table(self) -> Table:
        """Return the file's table without the edits. This is not cached, so it suits only an editable table."""
        reader = read_canvas_table if self.is_canvas else read_table
        return reader(self.file.content, self.options)

    def edit_rows(self, rows: EditableRows, column_config: ColumnConfig) -> Source:
        """Return a copy with `rows` and `column_config`, as one step that can be undone."""
        undo_stack = self._push_undo_step()
        unedited = self.unedited or undo_stack[-1]
        return replace(self, rows=rows, column_config=column_config, unedited=unedited, undo_stack=undo_stack)

    def reset_rows(self) -> Source:
        """Return the source from before the first edit, as one step that can be undone."""
        return replace(self.unedited, undo_stack=self._push_undo_step()) if self.unedited else self

    def undo_edit(self) -> Source:
        """Return the source before the last step. Later column choices are kept, unless no edit remains."""
        if not self.undo_stack:
            return self
        previous = self.undo_stack[-1]
        if self.unedited:
            previous = self.unedited if previous.rows is None else replace(self, rows=previous.rows)
        return replace(previous, undo_stack=self.undo_stack[:-1])

    def restore_rows(self, rows: EditableRows | None) -> Source:
        """Return a copy with `rows`, or with the file's own for None. This is an undo if the last step had them."""
        if rows == self.rows:
            return self
        if self.undo_stack and self.undo_stack[-1].rows == rows:
            return self.undo_edit()
        return self.reset_rows() if rows is None else self.edit_rows(rows, self.column_config)

    def apply_changes(self, changes: SettingChanges) -> Source:
        """Return a copy with `changes` applied to the read options and the column configuration."""
        options = apply_changes(self.options, changes)
        if replace(options, decimal=self.options.decimal) != self.options:  # the file may then have other columns
            options = replace(options, rename=())
        return replace(self, options=options, column_config=apply_changes(self.column_config, changes))

    def _push_undo_step(self) -> tuple[Source, ...]:
        return (*self.undo_stack, replace(self, undo_stack=()))[-MAX_UNDO_STEPS:]

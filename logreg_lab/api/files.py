"""Write output files, never partly and never over an input."""

import os
import shutil
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from logreg_lab.errors import InputError
lazy from logreg_lab.export.table_files.formats import get_table_format


def check_inputs_preserved(input_paths: Sequence[Path | None], output_paths: Sequence[Path | None]) -> None:
    """Raise `InputError` if an output is the same file as an input. None stands for a path that was not given."""
    for output_path in output_paths:
        if output_path is None or not output_path.exists():
            continue
        if any(output_path.samefile(input_path) for input_path in input_paths if input_path is not None):
            raise InputError("The output would overwrite an input file. Give it another name.")


def check_fit_paths(
    input_paths: Sequence[Path | None], output_path: Path | None, report_path: Path | None, table_path: Path | None
) -> None:
    """Raise `InputError` if an output would overwrite an input or another output, or the table's format is unknown."""
    outputs = {"report": report_path, "table": table_path, "parameters": output_path}
    check_inputs_preserved(input_paths, [*outputs.values()])
    resolved_paths = {name: path.resolve() for name, path in outputs.items() if path}
    for first, second in combinations(resolved_paths, 2):
        if resolved_paths[first] == resolved_paths[second]:
            raise InputError(f"The {first} and the {second} would overwrite each other. Give them different names.")
    if table_path:
        get_table_format(table_path)


def write_file(content: bytes, output_path: Path) -> None:
    """Write `content` to `output_path`. A regular file is replaced atomically."""
    if output_path.exists() and not _is_writable_file(output_path):
        output_path.write_bytes(content)  # a device or a pipe accepts this; a directory or a read-only file raises
    else:
        _write_atomically(content, output_path)


def _is_writable_file(path: Path) -> bool:
    return path.is_file() and os.access(path, os.W_OK)


def _write_atomically(content: bytes, output_path: Path) -> None:
    """Write `content` to a temporary sibling of `output_path`, then rename it over `output_path`.

    A new file gets its directory's default permissions. `tempfile` would restrict it to the owner: by mode on POSIX,
    and on Windows by an ACL that survives the rename.
    """
    target = output_path.resolve()
    temporary_path = target.with_name(f".logreg-lab-{os.urandom(8).hex()}.tmp")
    try:
        stream = temporary_path.open("xb")
        try:
            with stream:
                if target.exists():  # before writing, so that private content is never readable by others
                    shutil.copymode(target, temporary_path)
                stream.write(content)
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(output_path)) from None

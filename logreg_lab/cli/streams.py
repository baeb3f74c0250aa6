"""A command's output: messages and progress on standard error, and a result that is never partly written."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

# tqdm is slow to import, and an exact fit shows no progress.
lazy from tqdm import tqdm

from logreg_lab.api.files import write_file

_STDOUT_DESCRIPTOR = 1
_PROGRESS_DELAY_SECONDS = 0.5  # shorter work shows no progress bar
# tqdm's default lock is a multiprocessing semaphore, which starts a resource-tracker process.
_PROGRESS_LOCK = RLock()


def print_message(*lines: str) -> None:
    """Print `lines` to standard error, which leaves standard output for the result."""
    sys.stderr.write("".join(f"{line}\n" for line in lines))


@contextmanager
def show_progress_bar(**tqdm_options: Any) -> Iterator[Callable[..., None]]:
    """Show a progress bar if standard error is a terminal. Yield the callback `report_progress(completed, total)`."""
    tqdm.set_lock(_PROGRESS_LOCK)
    with tqdm(delay=_PROGRESS_DELAY_SECONDS, leave=False, **{"disable": None} | tqdm_options) as bar:

        def report_progress(completed: int, total: int, _snapshot: object = None) -> None:
            bar.total = total
            bar.update(completed - bar.n)

        yield report_progress


def write_output(content: bytes, output_path: Path | None) -> None:
    """Write `content` to `output_path`, or to standard output if it is None. A regular file is replaced atomically."""
    if output_path is None:
        # When Python runs unbuffered, `sys.stdout.buffer` may write only part of the content without an error.
        with open(_STDOUT_DESCRIPTOR, "wb", closefd=False) as stream:
            stream.write(content)
    else:
        write_file(content, output_path)

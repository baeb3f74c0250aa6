"""The `logreg-lab` command: its entry point, and the translation of errors into messages and exit statuses."""

import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import NoReturn

# These are lazy so that `run` can configure the process before numpy loads, and each command loads only its own code.
lazy from logreg_lab.cli.export_site import run_export_site
lazy from logreg_lab.cli.fit import run_fit
lazy from logreg_lab.cli.messages import describe_input_error
lazy from logreg_lab.cli.parser import parse_arguments
lazy from logreg_lab.cli.predict import run_predict
lazy from logreg_lab.cli.serve import run_serve
lazy from logreg_lab.cli.streams import print_message
lazy from logreg_lab.errors import InputError

_EXIT_SUCCESS = 0
_EXIT_FAILURE = 1  # argparse exits with 2 for a malformed command
_EXIT_INTERRUPTED = 130  # 128 + SIGINT, as shells report it


class _PandasImportBlocker:
    """An import hook that makes pandas look uninstalled.

    pyarrow works without pandas, but imports it if it can, only to recognize its arrays. That would add about half to
    the time of a small fit.
    """

    def find_spec(self, name: str, *_: object) -> None:
        """Raise `ModuleNotFoundError` for pandas. For any other `name`, return None to defer to the next finder."""
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def run() -> NoReturn:
    """Run the command in a process of its own, and exit. This is the entry point of the installed script."""
    _configure_output_encoding()
    if sys.argv[1:2] not in (["fit"], ["predict"]):
        sys.exit(main())

    # `fit` and `predict` are short-lived, so they do without pandas and garbage collection.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # logreg_core runs its own threads
    sys.meta_path.insert(0, _PandasImportBlocker())
    gc.disable()
    exit_status = main()
    gc.freeze()  # interpreter shutdown runs full collections even when gc is disabled, but skips frozen objects
    sys.exit(exit_status)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, or in `sys.argv` if it is None, and return its exit status."""
    args = parse_arguments(sys.argv[1:] if argv is None else argv)
    try:
        _run_command(args)
    except InputError as error:
        print_message(f"logreg-lab: {describe_input_error(error)}")
        return _EXIT_FAILURE
    except BrokenPipeError:  # a reader such as `head` closed the pipe, which needs no message
        return _EXIT_FAILURE
    except OSError as error:
        print_message(f"logreg-lab: {error.filename or 'output'}: {error.strerror}")
        return _EXIT_FAILURE
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED
    return _EXIT_SUCCESS


def _run_command(args: Namespace) -> None:
    match args.command:
        case "serve":
            run_serve(args.data, args.streamlit_args)
        case "fit":
            run_fit(args)
        case "predict":
            run_predict(args)
        case "export-site":
            run_export_site(args)


def _configure_output_encoding() -> None:
    """Write UTF-8 to pipes and files. Windows would use a code page that has no α or χ."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")

"""The `serve` command, which starts the app."""

import os
import runpy
import sys
from pathlib import Path
from typing import NoReturn

from logreg_lab.data.samples import DATA_DIRECTORY_VARIABLE
from logreg_lab.errors import InputError


def run_serve(data_directory: Path | None, streamlit_args: list[str]) -> NoReturn:
    """Run `streamlit run` on the app in this process, offering the files of `data_directory` beside the samples."""
    if data_directory is not None:
        if not data_directory.is_dir():
            raise InputError(f"{data_directory} is not a directory.")
        os.environ[DATA_DIRECTORY_VARIABLE] = str(data_directory.resolve())
    sys.argv[1:] = ["run", str(_find_app_script()), *streamlit_args]
    runpy.run_module("streamlit", run_name="__main__")
    sys.exit()


def _find_app_script() -> Path:
    """Return `app.py` of the installed wheel, or else of the checkout. Streamlit finds its configuration beside it."""
    package_directory = Path(__file__).parents[1]
    bundled_script = package_directory / "_bundle" / "app.py"
    return bundled_script if bundled_script.exists() else package_directory.parent / "app.py"

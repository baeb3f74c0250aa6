"""The `data` argument of the Python API: a DataFrame, or the path of a file."""

import os
from pathlib import Path

import pandas as pd

from logreg_lab.config.setting import SettingChanges
from logreg_lab.readers.options import ReadOptions

type FilePath = str | os.PathLike[str]
type Data = pd.DataFrame | FilePath

_FILE_ONLY_SETTINGS = (ReadOptions.separator, ReadOptions.header, ReadOptions.sheet, ReadOptions.encoding)


def to_path(path: FilePath) -> Path:
    """Return `path` with a leading `~` expanded, as a shell does for the CLI."""
    return Path(path).expanduser()


def check_data(data: object, settings: SettingChanges) -> None:
    """Raise `TypeError` unless `data` is a path, or a DataFrame to which all `settings` apply."""
    if isinstance(data, pd.DataFrame):
        for setting in _FILE_ONLY_SETTINGS:
            if setting in settings:
                raise TypeError(f"{setting.name} applies only to a file, and data is a DataFrame.")
    elif not isinstance(data, str | os.PathLike):
        raise TypeError(
            f"data must be a pandas DataFrame or a path, not {type(data).__name__}. "
            "Use pandas.DataFrame(array, columns=names) for an array, or pandas.DataFrame([row]) for one row."
        )

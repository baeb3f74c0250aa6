"""The configuration of the app's log, which is separate from Streamlit's own."""

import logging
import os

LOG_LEVEL_VARIABLE = "LOGREG_LAB_LOG_LEVEL"
_LEVEL_NAMES = ("debug", "info", "warning", "error")
_DEFAULT_LEVEL_NAME = "warning"


def configure_logging() -> None:
    """Write the package's log records to standard error, from the level that `LOGREG_LAB_LOG_LEVEL` names."""
    level_name = os.environ.get(LOG_LEVEL_VARIABLE) or _DEFAULT_LEVEL_NAME
    if level_name.lower() not in _LEVEL_NAMES:
        raise ValueError(f"{LOG_LEVEL_VARIABLE} must be one of {', '.join(_LEVEL_NAMES)}, not {level_name!r}.")
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    package_logger = logging.getLogger("logreg_lab")
    package_logger.setLevel(level_name.upper())
    package_logger.addHandler(handler)

"""Read a Stata or SPSS file in a child process, because one corrupt byte can crash ReadStat."""

import json
import os
import subprocess
import sys

import pyarrow as pa

from logreg_lab.errors import InputError
from logreg_lab.readers.table import Column, ColumnMetadata, Table
from logreg_lab.readers.typed_columns import build_table, make_corrupt_file_error, translate_arrow_errors

WORKER_MODULE = "logreg_lab.readers.stata_spss_worker"
INPUT_ERROR_STATUS = 65  # the worker's exit status when its output is an error message
METADATA_KEY = b"column_metadata"  # of each Arrow field: its `ColumnMetadata` as JSON


def run_worker(content: bytes, format_name: str) -> pa.Table:
    """Return the text columns that the child process reads from `content`."""
    command = [sys.executable, "-P", "-m", WORKER_MODULE, format_name]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    process = subprocess.run(command, input=content, capture_output=True, env=environment, check=False)
    if process.returncode == INPUT_ERROR_STATUS:
        raise InputError(process.stdout.decode())
    if process.returncode:
        raise make_corrupt_file_error(format_name)
    with translate_arrow_errors(format_name):
        return pa.ipc.open_stream(process.stdout).read_all()


def read_stata_or_spss(content: bytes, format_name: str) -> Table:
    """Return the table in `content`. `format_name` is "Stata" or "SPSS"."""
    cells = run_worker(content, format_name)
    columns = [
        Column(field.name, texts.combine_chunks(), metadata=ColumnMetadata(**json.loads(field.metadata[METADATA_KEY])))
        for field, texts in zip(cells.schema, cells.columns, strict=True)
    ]
    return build_table(columns, format_name)

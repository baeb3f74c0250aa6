"""The child process of `stata_spss`: a Stata or SPSS file on stdin, an Arrow stream of text columns on stdout.

pyreadstat reads the values and labels. It does not report SPSS's weight variable, so that is read from the header here.
"""

import io
import json
import struct
import sys
from dataclasses import asdict, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from logreg_lab import limits
from logreg_lab.errors import InputError
from logreg_lab.readers.stata_spss import INPUT_ERROR_STATUS, METADATA_KEY
from logreg_lab.readers.stata_spss_formats import apply_display_format
from logreg_lab.readers.table import ColumnMetadata
from logreg_lab.readers.text import clean_text, normalize_text
from logreg_lab.readers.typed_columns import cast_to_text, check_dimensions

# Labels replace the codes if over 2 in 3 distinct values have one, so a scale labelled at its ends stays numeric.
_MIN_LABELLED_SHARE = 2 / 3
_SPSS_LAYOUT_CODE_OFFSET = 64
_SPSS_WEIGHT_INDEX_OFFSET = 76
_SPSS_HEADER_BYTES = 176
_SPSS_VARIABLE_RECORD_BYTES = 32


def read_columns(content: bytes, format_name: str) -> pa.Table:
    """Return the file's columns as text, each with its `ColumnMetadata` in its field's metadata."""
    read_file: Any = pyreadstat.read_sav if format_name == "SPSS" else pyreadstat.read_dta
    # The missing-value declarations are reported only with `user_missing`. Without it, those values are blank.
    _, header = read_file(io.BytesIO(content), metadataonly=True, user_missing=True)
    check_dimensions(header.number_rows or 0, header.number_columns)
    # Some files do not state their row count, so reading stops just past the limits.
    row_limit = min(limits.ROWS.maximum, limits.CELLS.maximum // max(1, header.number_columns)) + 1
    frame, data_header = read_file(io.BytesIO(content), row_limit=row_limit, disable_datetime_conversion=True)
    check_dimensions(*frame.shape)
    header.variable_value_labels = data_header.variable_value_labels  # Stata stores them after the data
    numeric_names = [name for name in frame if header.readstat_variable_types[name] != "string"]
    weight_name = _find_spss_weight(content, numeric_names) if format_name == "SPSS" else None
    fields, columns = [], []
    for name in frame:
        cells, metadata = _convert_variable(name, pa.array(frame[name], from_pandas=True), header)
        metadata_json = json.dumps(asdict(replace(metadata, is_weight=name == weight_name)))
        fields.append(pa.field(name, pa.string(), metadata={METADATA_KEY: metadata_json}))
        columns.append(cells)
    return pa.table(columns, schema=pa.schema(fields))


def _convert_variable(name: str, values: pa.Array, header: Any) -> tuple[pa.Array, ColumnMetadata]:
    """Return the variable `name` as text, with what `header` declares about it."""
    storage_type = header.readstat_variable_types[name]
    labels = {
        code: label
        for code, label in header.variable_value_labels.get(name, {}).items()
        if label and not _is_declared_missing(code, storage_type, header.missing_ranges.get(name, ()))
    }
    value_labels = {normalize_text(str(code)): clean_text(label) for code, label in labels.items()}
    if storage_type == "float":
        values = values.cast(pa.float32())  # otherwise 0.1 would be written as 0.10000000149
    if (label_cells := _replace_codes(values, labels)) is not None:
        return label_cells, ColumnMetadata(value_labels=value_labels, has_label_cells=True)
    metadata = ColumnMetadata()
    if storage_type != "string":
        values, metadata = apply_display_format(values, header.original_variable_types.get(name) or "")
        if metadata == ColumnMetadata("number") and header.variable_measure.get(name) == "nominal":
            metadata = ColumnMetadata("category")
    return cast_to_text(values), replace(metadata, value_labels=value_labels)


def _is_declared_missing(code: Any, storage_type: str, missing_ranges: list[dict[str, Any]]) -> bool:
    """Return whether `code` is one of Stata's extended missing values (.a to .z), or in a missing range of SPSS."""
    if isinstance(code, str) and storage_type != "string":
        return True
    return any(bounds["lo"] <= code <= bounds["hi"] for bounds in missing_ranges)


def _replace_codes(values: pa.Array, labels: dict[Any, str]) -> pa.Array | None:
    """Return `values` as text with their labels in place of codes, or None if too few of them have a label."""
    if not labels:
        return None
    encoded = values.dictionary_encode()
    code_labels = pa.array([labels.get(code) for code in encoded.dictionary.to_pylist()], pa.string())
    if not code_labels or (len(code_labels) - code_labels.null_count) / len(code_labels) <= _MIN_LABELLED_SHARE:
        return None
    return cast_to_text(pc.coalesce(code_labels, cast_to_text(encoded.dictionary)).take(encoded.indices))


def _find_spss_weight(content: bytes, numeric_names: list[str]) -> str | None:
    """Return the name of the WEIGHT BY variable.

    The header gives the number of its variable record. A string spans several records, so numeric ones are counted.
    """
    byte_order = "<" if content[_SPSS_LAYOUT_CODE_OFFSET] else ">"
    (record_number,) = struct.unpack_from(f"{byte_order}i", content, _SPSS_WEIGHT_INDEX_OFFSET)
    offset, numeric_count, is_numeric = _SPSS_HEADER_BYTES, 0, False
    for _ in range(record_number):
        record_type, string_width, has_label, missing_count = struct.unpack_from(f"{byte_order}4i", content, offset)
        if record_type != 2:  # past the variable records
            return None
        is_numeric = string_width == 0
        if is_numeric:
            numeric_count += 1
        offset += _SPSS_VARIABLE_RECORD_BYTES
        if has_label:
            (label_length,) = struct.unpack_from(f"{byte_order}i", content, offset)
            offset += 4 + label_length + -label_length % 4  # the length, then the label padded to 4 bytes
        offset += 8 * abs(missing_count)
    return numeric_names[numeric_count - 1] if is_numeric else None


if __name__ == "__main__":
    try:
        table = read_columns(sys.stdin.buffer.read(), sys.argv[1])
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(INPUT_ERROR_STATUS)
    with pa.ipc.new_stream(sys.stdout.buffer, table.schema) as stream:
        stream.write_table(table)

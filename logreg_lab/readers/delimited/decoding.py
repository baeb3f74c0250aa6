"""Decode a text file to UTF-8, with the user's encoding or the one that chardet detects."""

import codecs
import io
import re
import shutil
from itertools import islice

import chardet

from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text
from logreg_lab.readers.options import ENCODINGS, ReadOptions

_DETECTED_ENCODINGS = (*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE, codecs.BOM_LE, codecs.BOM_BE)
_BLOCK_BYTES = 2**16
_MAX_SAMPLE_WORDS = 5_000
_WIDE_ENCODING_PREFIX_BYTES = 100  # UTF-16 and UTF-32 have a null byte within this prefix
_LONE_CARRIAGE_RETURN_PATTERN = re.compile(rb"\r(?!\n)")
# The ASCII characters after the first non-ASCII byte include the trail bytes of the East Asian encodings.
_NON_ASCII_WORD_PATTERN = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][0-9@-~\x80-\xff]*")


def decode_to_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Return `content` as UTF-8 with a line feed at the end of every line, and the name of its encoding.

    A byte that is invalid in an explicit `encoding` raises `InputError`. In a detected one it becomes U+FFFD.
    """
    if encoding:
        content = _transcode(content, encoding, errors="strict").removeprefix(codecs.BOM_UTF8)
    else:
        sample = _sample_for_detection(content)
        encoding = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_DETECTED_ENCODINGS)["encoding"]
        if not encoding:
            message = "The file is not a table: it is not text, a workbook, Parquet, Stata or SPSS."
            raise InputError(message, ReadOptions.encoding)
        if encoding == "ascii" and (b"\r" not in content or not _LONE_CARRIAGE_RETURN_PATTERN.search(content)):
            content = content.replace(b"\r", b"")  # all that transcoding would do, in half the time
        else:
            content = _transcode(content, encoding, errors="replace")
    if not content.endswith(b"\n"):
        content += b"\n"
    return content, encoding.upper().removesuffix("-SIG")


def _sample_for_detection(content: bytes) -> bytes:
    """Return the part of `content` that identifies its encoding: a byte order mark, or the words with non-ASCII bytes.

    chardet scores only the first 16 KB of its input, which in a table may hold nothing but digits, and it ignores a
    byte order mark that is followed by one invalid byte.
    """
    if byte_order_mark := next(filter(content.startswith, _BYTE_ORDER_MARKS), None):
        return byte_order_mark
    if b"\0" in content[:_WIDE_ENCODING_PREFIX_BYTES] or content.isascii():
        return content[:_BLOCK_BYTES]
    stream = io.BytesIO(content)
    blocks = iter(lambda: stream.read(_BLOCK_BYTES) + stream.readline(), b"")
    matches = (match for block in blocks if not block.isascii() for match in _NON_ASCII_WORD_PATTERN.finditer(block))
    return b" ".join(match[0] for match in islice(matches, _MAX_SAMPLE_WORDS))


def _transcode(content: bytes, encoding: str, errors: str) -> bytes:
    """Convert `content` to UTF-8 with line feeds, in blocks, so that the whole text is never held as a `str`."""
    try:
        source = io.TextIOWrapper(io.BytesIO(content), encoding, errors)
    except LookupError, ValueError:
        message = f"The encoding {quote_text(encoding)} is unknown. Use a name such as utf-8, utf-16 or cp1252."
        raise InputError(message, ReadOptions.encoding) from None
    try:
        shutil.copyfileobj(source, codecs.getwriter("utf-8")(output := io.BytesIO()))
    except UnicodeError:
        message = f"The file is not valid text in the encoding {quote_text(encoding)}. Choose another encoding."
        raise InputError(message, ReadOptions.encoding) from None
    return output.getvalue()

"""Render text from users and their files literally, although Streamlit parses it as Markdown."""

import re
from collections.abc import Iterable

import streamlit as st

_WORD_JOINER = "\u2060"  # invisible
# Streamlit turns some sequences into links, icons and arrows even when they are escaped. This matches a position
# inside each of them, where a word joiner prevents that.
_AUTO_FORMAT_POSITION = re.compile(
    r"""
      (?<=:)(?=\S)          # http://..., :material/...:
    | (?<=www)(?=\.)
    | (?<=@)                # an email address
    | (?<=[-<])(?=[->])     # ->, <-, --
    | (?<=[<>~])(?==)       # <=, >=, ~=
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SPECIAL_CHARACTER = re.compile(r"[\\`*_\[\]<>$~|&#]")
_LIST_MARKER = re.compile(r"^(\d*)([-+=.)])")


def escape_markdown(text: str) -> str:
    """Return `text` on one line, escaped for a message, a caption or a widget label."""
    text = " ".join(text.split())
    text = _AUTO_FORMAT_POSITION.sub(_WORD_JOINER, text)
    text = _SPECIAL_CHARACTER.sub(r"\\\g<0>", text)
    return _LIST_MARKER.sub(r"\1\\\2", text)


def render_bullet_list(lines: Iterable[str]) -> None:
    """Render each of `lines` as an item of plain text in a bullet list."""
    st.markdown("\n".join(f"- {escape_markdown(line)}" for line in lines))

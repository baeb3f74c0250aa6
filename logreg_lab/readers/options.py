"""The settings for reading a file. A value of None means that it is detected from the file."""

from collections.abc import Mapping
from dataclasses import dataclass

from logreg_lab.config.setting import Setting
from logreg_lab.config.value_types import ChoiceType, NameType, PairListType
from logreg_lab.number_grammar import DECIMAL_MARKS, DecimalMark

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "spaces": " "}
# Codec name -> menu title. These are the encodings that spreadsheet programs write, and the only ones detected.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "gb18030": "Simplified Chinese (GB18030)",
    "big5": "Traditional Chinese (Big5)",
}


def _make_character_choice[Key: str](characters: Mapping[Key, str]) -> ChoiceType:
    """Return a choice among the keys of `characters` that also accepts the characters themselves."""
    return ChoiceType({name: name for name in characters}, {character: name for name, character in characters.items()})


@dataclass(frozen=True)
class ReadOptions:
    """Overrides of what the readers detect. `decimal` is only carried: the readers parse no numbers."""

    separator: Setting[str | None] = Setting(
        None, _make_character_choice(SEPARATORS), "Separator", json_key="separator", flag="--separator"
    )
    decimal: Setting[DecimalMark | None] = Setting(
        None, _make_character_choice(DECIMAL_MARKS), "Decimal mark", json_key="decimal", flag="--decimal"
    )
    header: Setting[bool | None] = Setting(
        None,
        ChoiceType({"column names": True, "data": False}),
        "First row",
        json_key="header",
        flag="--header",
        help="Whether the table starts with column names.",
    )
    sheet: Setting[str | None] = Setting(
        None, NameType("NAME"), "Sheet", json_key="sheet", flag="--sheet", help="The sheet of the workbook to read."
    )
    encoding: Setting[str | None] = Setting(
        None,
        NameType("NAME"),
        "Encoding",
        json_key="encoding",
        flag="--encoding",
        help="The text encoding, such as utf-8 or cp1252.",
    )
    rename: Setting[tuple[tuple[str, str], ...]] = Setting(
        (),
        PairListType("COL", "NAME"),
        "Column names",
        json_key="rename",
        flag="--rename",
        help="Give a column another name.",
    )
    expected_columns: tuple[str, ...] = ()  # the columns that a model needs, when the file is read for scoring

"""Helpers for naming columns in messages."""

from collections.abc import Sequence


def build_default_names(column_count: int) -> list[str]:
    """Return "X[:, 0]", "X[:, 1]" and so on, for columns that have no names."""
    return [f"X[:, {j}]" for j in range(column_count)]


def format_list(names: Sequence[str], max_items: int = 6) -> str:
    """Join `names` as "a, b and c". A list longer than `max_items` is cut short, as in "a, b and 24 more"."""
    if len(names) > max_items:
        shown = names[: max_items - 1]
        names = [*shown, f"{len(names) - len(shown):,} more"]
    parts = [", ".join(names[:-1]), *names[-1:]]
    return " and ".join(part for part in parts if part)

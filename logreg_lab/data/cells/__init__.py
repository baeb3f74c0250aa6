"""Parse single cells. Nothing here depends on the other cells of a column."""

"""Checks that raise `AmbiguousInputError` where a table may not mean what it says."""

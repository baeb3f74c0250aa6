"""Delimited text: decoding, dialect detection and parsing."""

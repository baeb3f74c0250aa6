"""Locate the table in a grid of cells: its header, its data rows, and the titles, notes and summaries around them."""

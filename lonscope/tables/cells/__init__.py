"""Cells to columns: what is missing, and which cells are numbers, dates or labels."""

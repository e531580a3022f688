"""Cells become numbers, dates or the levels of a category."""

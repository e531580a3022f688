"""Nearest neighbours whose number suits the table."""

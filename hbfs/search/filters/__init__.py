"""Scores of features that need no model."""

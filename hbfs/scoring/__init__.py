"""Masks become scores."""

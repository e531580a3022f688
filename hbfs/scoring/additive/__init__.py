"""A sum of piecewise-linear curves, one for each feature."""

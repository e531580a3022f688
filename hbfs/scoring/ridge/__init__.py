"""Least squares, with or without a ridge penalty."""

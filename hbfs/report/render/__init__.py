"""A document becomes text and files."""

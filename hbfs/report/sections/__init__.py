"""The sections that any study's report may have."""

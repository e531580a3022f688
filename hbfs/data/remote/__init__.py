"""Datasets that are downloaded once and then kept."""

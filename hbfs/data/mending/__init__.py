"""Values that would mislead a model: marks for gaps, outliers and mistyped labels."""

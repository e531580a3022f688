"""Which column is the target, which are features, and which have another job or none."""

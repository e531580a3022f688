"""k nearest neighbours, on the compiled kernel."""

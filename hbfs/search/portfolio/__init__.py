"""The parts of `portfolio`; docs/portfolio.md describes the method."""

"""An entrant, data, settings and a split become a result."""

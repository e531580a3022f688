"""Settings and protocols, each declared once."""

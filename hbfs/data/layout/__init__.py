"""Where the table stands in a file, and which way up."""

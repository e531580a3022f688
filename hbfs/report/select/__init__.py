"""What `hbfs select` prints and writes."""

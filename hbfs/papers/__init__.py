"""What belongs to one study alone: its own tables, and its paper's claims."""

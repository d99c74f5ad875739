"""Pages for marks and their export."""

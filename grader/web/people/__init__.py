"""Pages for who is in a course."""

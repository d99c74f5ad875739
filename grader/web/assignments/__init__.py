"""Pages for assignments and extensions."""

"""Pages for editing, publishing and regrading exercises."""

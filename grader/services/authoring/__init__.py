"""Editing, publishing and regrading a course's exercises."""

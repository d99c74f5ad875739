"""Assignments, extensions and the order of exercises."""

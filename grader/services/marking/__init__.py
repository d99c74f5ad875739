"""Marking by hand: what markers decide, and releasing it to students."""

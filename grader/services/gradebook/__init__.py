"""Marks as staff read, override and export them."""

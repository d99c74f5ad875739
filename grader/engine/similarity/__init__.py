"""Compares students' code without running it."""

"""Compares a returned value with the expected one, and explains the difference."""

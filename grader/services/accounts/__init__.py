"""Accounts, and every way of signing in."""

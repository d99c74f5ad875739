"""Builds exercises and grades code, with no web server or database."""

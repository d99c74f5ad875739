"""Imports a course's students from a CSV or xlsx file."""

"""Turns an exercise folder into a checked, built exercise."""

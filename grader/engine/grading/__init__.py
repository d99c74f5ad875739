"""Runs a submission against a built exercise and writes its report."""

"""Courses and people that come from an LMS through LTI 1.3."""

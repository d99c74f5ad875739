"""The page on which a student reads a lesson and writes code."""

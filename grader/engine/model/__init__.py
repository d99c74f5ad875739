"""The data that grading works on: exercises, lessons, source text, values and reports."""

"""The pages on which staff mark by hand."""

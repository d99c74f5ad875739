"""Pure rules: values and their codec, comparison, source text and reports."""

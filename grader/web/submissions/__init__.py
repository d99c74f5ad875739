"""Pages for a submission's result and a student's history."""

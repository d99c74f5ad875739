"""Students' code: submissions, runs and drafts."""

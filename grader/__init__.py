"""A self-hosted grader for numerical and machine-learning exercises."""

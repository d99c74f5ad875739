"""What the commands that grade exit with."""

EXIT_STATUS = {"passed": 0, "failed": 1, "invalid": 1, "grader_error": 2}

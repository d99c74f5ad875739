"""Who is enrolled in a course."""

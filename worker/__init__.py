"""The Celery grading worker."""

"""The queue of grading jobs, and the threads that work through it."""

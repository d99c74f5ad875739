"""Staff's queue of requests for a second look."""

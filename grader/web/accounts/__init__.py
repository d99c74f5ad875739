"""Pages for signing in and for managing accounts."""

"""Published exercises: who sees them, their versions and their lessons."""

"""Creating, changing, copying and deleting courses."""

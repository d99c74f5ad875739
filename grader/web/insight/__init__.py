"""Pages on how a class is doing."""

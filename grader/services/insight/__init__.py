"""How a class is doing, and where it is stuck."""

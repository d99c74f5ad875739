"""What a student hands in: its files, and the code in them."""

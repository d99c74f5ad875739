"""Who is asking, and what they may do in a course."""

"""Pages for a course as a whole."""

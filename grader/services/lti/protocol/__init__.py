"""The LTI 1.3 messages that pass between us and an LMS."""

"""Our side of LTI 1.3: the messages that pass between us and a learning platform."""

"""Failures that are ours, never the submission's."""


class SandboxFault(Exception):
    """The sandbox broke while grading. Trying again may work."""


class SandboxUnavailable(SandboxFault):
    """This host cannot confine code. The text gives the cause and its fix."""

"""The software that an exercise's code runs on."""

import platform
from functools import cache

import numpy as np

from grader.engine.sandbox.faults import SandboxUnavailable


@cache  # A warm parent keeps what it imported, whatever is installed later.
def environment(packages: tuple[str, ...]) -> str:
    """Such as "Python 3.12.1, numpy 2.2.0, scipy 1.15.0"."""
    versions = {"Python": platform.python_version(), "numpy": np.__version__}
    versions |= {package: _version_of(package) for package in packages}
    return ", ".join(f"{name} {version}" for name, version in versions.items())


def _version_of(package: str) -> str:
    from importlib import metadata  # slow to import, and seldom needed, as is the next

    from grader.engine.sandbox.packages import refusal

    if cause := refusal(package):
        raise SandboxUnavailable(cause)
    return metadata.version(package)

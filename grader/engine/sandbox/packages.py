"""Packages besides numpy that an exercise may ask for, and where their files are."""

import os
import re
from dataclasses import dataclass
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from grader.engine.sandbox.faults import SandboxUnavailable

_ALLOWED_BY_DEFAULT = "scipy, pandas"


@dataclass(frozen=True)
class Installed:
    modules: list[str]  # top-level, of the packages and all that they require
    paths: list[str]
    roots: list[str]  # the folders that hold them


def allowed() -> list[str]:
    """The operator's list. Commands that need no server read it too, so it is not among the settings."""
    return [canonicalize_name(name) for name in re.findall(r"[\w.-]+", _setting())]


def _setting() -> str:
    return os.environ.get("GRADER_PACKAGES") or _ALLOWED_BY_DEFAULT


def refusal(package: str) -> str | None:
    """Why an exercise cannot have this package here, if it cannot."""
    if canonicalize_name(package) not in allowed():
        return f"The package {package} is not allowed here. GRADER_PACKAGES allows: {_setting()}."
    try:
        metadata.distribution(package)
    except metadata.PackageNotFoundError:
        return f"The package {package} is not installed. Run pip install {package} wherever grader grades."
    return None


def locate(packages: tuple[str, ...]) -> Installed:
    if cause := next(filter(None, map(refusal, packages)), None):
        raise SandboxUnavailable(cause)
    found = Installed([], [], [])
    for distribution in _with_requirements(packages):
        found.roots.append(str(distribution.locate_file("")))
        for top in sorted({file.parts[0] for file in distribution.files or ()}):
            if top in ("..", "__pycache__") or top.endswith((".dist-info", ".pth")):
                continue
            found.paths.append(str(distribution.locate_file(top)))
            if (module := top.removesuffix(".py")).isidentifier():
                found.modules.append(module)
    return found


def _with_requirements(packages: tuple[str, ...]) -> list[metadata.Distribution]:
    names, distributions = list(packages), []
    for name in names:
        try:
            distributions.append(metadata.distribution(name))
        except metadata.PackageNotFoundError:
            raise SandboxUnavailable(f"{name} is missing. Run pip install {' '.join(packages)}.") from None
        for requirement in map(Requirement, distributions[-1].requires or ()):
            needed = not requirement.marker or requirement.marker.evaluate({"extra": ""})
            if needed and canonicalize_name(requirement.name) not in (*names, "numpy"):
                names.append(canonicalize_name(requirement.name))
    return distributions

"""Packages besides numpy that an exercise may ask for, and where their files are."""

import importlib.util
import os
import re
import shlex
import sys
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import InvalidName, canonicalize_name

from grader.engine.sandbox.faults import SandboxUnavailable
from grader.engine.sandbox.protocol import Package

_OWN_NAME = "solve-grader"
_OWN_FOLDER = Path(__file__).resolve().parents[2]
_MISTAKEN_NAMES = {"sklearn": "scikit-learn", "pytorch": "torch", "pil": "pillow", "skimage": "scikit-image"}


@dataclass(frozen=True)
class Installed:
    packages: list[Package] = field(default_factory=list)  # those asked for, and all that they require
    paths: list[str] = field(default_factory=list)  # what code must be able to read


def refusal(package: str) -> str | None:
    """Why an exercise cannot have this package here, if it cannot."""
    try:
        locate((package,))
    except SandboxUnavailable as cause:
        return str(cause)
    return None


def locate(packages: tuple[str, ...]) -> Installed:
    """Raises SandboxUnavailable, with the cause and the fix."""
    found = Installed()
    for package in packages:
        for name, distribution in _with_requirements(_allowed_name(package)).items():
            if all(name != known["name"] for known in found.packages):
                described, paths = _describe(name, distribution)
                if name == _OWN_NAME or any(map(_overlaps_own_files, paths)):
                    raise SandboxUnavailable(
                        f"The package {package} is not allowed: code could then read Grader's own files."
                    )
                found.packages.append(described)
                found.paths.extend(map(str, paths))
    return found


def _allowed_name(package: str) -> str:
    try:
        name = canonicalize_name(package, validate=True)
    except InvalidName:
        raise SandboxUnavailable(f"{package!r} is not a package's name. Give it with no version.") from None
    if name in _MISTAKEN_NAMES:
        raise SandboxUnavailable(f"The package {package} is called {_MISTAKEN_NAMES[name]}. Use that name.")
    # Commands that need no server read this too, so it is not among the settings.
    listed = os.environ.get("GRADER_PACKAGES", "").strip()
    if listed and name not in map(canonicalize_name, re.findall(r"[\w.-]+", listed)):
        raise SandboxUnavailable(
            f"The package {package} is not allowed here. GRADER_PACKAGES allows: {listed}."
        )
    return name


def _with_requirements(package: str) -> dict[str, metadata.Distribution]:
    distributions, wanted = {}, [(package, "")]
    for name, extra in wanted:
        try:
            distributions[name] = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            missing = name if name == package else f"{name}, which {package} needs,"
            raise SandboxUnavailable(
                f"The package {missing} is not installed. {_how_to_install(package)}"
            ) from None
        for requirement in map(Requirement, distributions[name].requires or ()):
            if not requirement.marker or requirement.marker.evaluate({"extra": extra}):
                needed = [(canonicalize_name(requirement.name), each) for each in ("", *requirement.extras)]
                wanted += [each for each in needed if each not in wanted]
    return distributions


def _how_to_install(package: str) -> str:
    if os.environ.get("GRADER_IN_IMAGE"):  # whose files are read-only
        return f"Add {package} to EXTRA_PACKAGES in .env, and run: docker compose up --build --detach --wait"
    python = shlex.quote(sys.executable)
    if importlib.util.find_spec("pip"):
        return f"To install it, run: {python} -m pip install {package}"
    return f"To install it, run: uv pip install --python {python} {package}"


def _describe(name: str, distribution: metadata.Distribution) -> tuple[Package, list[Path]]:
    root = Path(str(distribution.locate_file("")))
    # Not `distribution.files`, which looks at each of torch's 12,000 files.
    record = (distribution.read_text("RECORD") or "").splitlines()
    files = [line.partition(",")[0] for line in record] or map(str, distribution.files or ())
    # A file outside the root, such as a command, has a path that starts with ".." or "/".
    tops = sorted({file.partition("/")[0] for file in files} - {"", ".", "..", "__pycache__"})
    code = [top for top in tops if not top.endswith((".dist-info", ".egg-info", ".pth"))]
    facts = next((root / top for top in tops if top.endswith(".dist-info")), None)
    modules = sorted({module for top in code if (module := top.partition(".")[0]).isidentifier()})
    described = Package(name=name, root=str(root), modules=modules, metadata=str(facts or ""))
    return described, [root / top for top in code] + ([facts / "METADATA"] if facts else [])


def _overlaps_own_files(path: Path) -> bool:
    return path.resolve().is_relative_to(_OWN_FOLDER) or _OWN_FOLDER.is_relative_to(path.resolve())

"""Folders that ship with the program."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "exercises").is_dir() else _PACKAGE.parent

EXERCISES = _ROOT / "exercises"
MIGRATIONS = _ROOT / "migrations"

"""What was released is never edited: a database that has run a migration does not run it again."""

import ast
import hashlib
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
CHECKSUMS = {
    "migrations/versions/0001_create_the_first_tables.py": (
        "77970f7e892c2822d6cce9847f86f6815b8ab5dd6115279faf3c55fe39e48b50"
    ),
    "tests/upgrades/dbf25b8/postgresql.sql": (
        "3aeff82daea46a3194013fc8a0ce2327a9ca964661b3fc1c3b4d44f9715d656e"
    ),
    "tests/upgrades/dbf25b8/sqlite.sql": ("205ae61431b669340c3369f1ef53f38dad798799efca926d958526eaddfc193a"),
}


@pytest.mark.parametrize("path", CHECKSUMS)
def test_a_released_file_is_never_edited(path):
    text = (CHECKOUT / path).read_text(encoding="utf-8")  # with any line endings
    assert hashlib.sha256(text.encode()).hexdigest() == CHECKSUMS[path], "Add a migration instead."


def test_no_migration_imports_code_that_may_move():
    imported = set()
    for migration in (CHECKOUT / "migrations" / "versions").glob("*.py"):
        for node in ast.walk(ast.parse(migration.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module or "")
    packages = {name.partition(".")[0] for name in imported}
    assert "alembic" in packages
    assert not packages & {"grader", "worker"}

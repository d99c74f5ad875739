"""Reads the files to send. The server chooses among them."""

from __future__ import annotations

import inspect
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from grader.client.site import ClientError

MAX_BYTES = 32 * 2**20
MAX_FILES = 1000
NOT_OWN_FOLDERS = ("__pycache__", "site-packages", "dist-packages", "node_modules")
TOKEN = re.compile(rb"grader_[0-9a-f]{32}")


def without_tokens(data: bytes) -> bytes:
    """Staff read what is handed in, and a student may have pasted a token into it."""
    return data if data.startswith(b"PK") else TOKEN.sub(b"TOKEN_REMOVED", data)


def is_own(parts: Iterable[str]) -> bool:
    return not any(part.startswith(".") or part in NOT_OWN_FOLDERS for part in parts)


def gather(paths: Iterable[str]) -> dict[str, bytes]:
    """Files, zips, and the code in folders. `-` is the standard input."""
    return read_files(each for path in paths for each in files_at(Path(path)))


def read_files(named: Iterable[tuple[str, Path]]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    room = MAX_BYTES
    for name, path in named:
        try:
            with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
                data = file.read(room + 1)
        except OSError as error:
            raise ClientError(f"{path} cannot be read: {error.strerror}.") from None
        room -= len(data)
        if room < 0 or len(files) == MAX_FILES:
            limit = f"{MAX_BYTES // 2**20} MiB in {MAX_FILES:,} files"
            raise ClientError(f"You may send {limit}. Name only your own code, and clear large outputs.")
        data = without_tokens(data)
        if files.setdefault(name, data) != data:
            raise ClientError(f"Two of these files are named {name}. Send the folder that holds both.")
    return files


def files_at(path: Path) -> Iterator[tuple[str, Path]]:
    if not path.is_dir():
        yield "solution.py" if str(path) == "-" else path.name, path
        return
    for root, folders, names in os.walk(path):
        folders[:] = sorted(
            name for name in folders if is_own([name]) and not is_environment(Path(root, name))
        )
        for file in (Path(root, name) for name in sorted(names) if is_own([name])):
            if (
                file.suffix.lower() in (".py", ".ipynb")
                and file.name != "grader_client.py"
                and file.is_file()
            ):
                yield file.relative_to(path).as_posix(), file


def is_environment(folder: Path) -> bool:
    return any(os.path.exists(folder / sign) for sign in ("pyvenv.cfg", "conda-meta"))


def imported_from(folder: Path) -> dict[str, Path]:
    """The student's own modules that this process has imported, by the path that an import gives each."""
    found = {}
    for name, module in list(sys.modules.items()):
        file = inspect.getattr_static(module, "__file__", None)  # Plain getattr makes a lazy module load.
        if not isinstance(file, str) or not file.lower().startswith(str(folder).lower()):
            continue
        stem = name.replace(".", "/")
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            if Path(file) == folder / path:
                found[path] = folder / path
    return found

"""Finds what is in the open notebook now.

Colab hands its notebook to the kernel. Jupyter and VS Code do not, so there we read the saved file, and watch
the cells that run to learn whether that file is behind.
"""

from __future__ import annotations

import importlib
import json
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from grader.client.site import ClientError

SAVE_WAIT_SECONDS = 60
# A line that makes no difference to the grading.
IDLE_LINE = re.compile(
    r"\s*(#.*|(check|submit)\(.*|.*\bgrader_client\b.*|from urllib.request import urlopen)?"
)
PICTURE = re.compile(r"\(data:[^()]*\)")  # as Colab writes one into a text cell
NAME_IT = 'give its name, as in check("homework.ipynb")'


class Snapshot(NamedTuple):
    notebook: dict[str, Any]
    description: str  # for the student


def source_of(cell: dict[str, Any]) -> str:
    return "".join(cell.get("source", ""))


def code_lines(source: str) -> list[str]:
    return [line.rstrip() for line in source.splitlines() if not IDLE_LINE.fullmatch(line)]


def without_outputs(notebook: dict[str, Any]) -> dict[str, Any]:
    """Only the code and the text are left, since any text may be an answer. Each cell keeps its number."""
    cells: list[dict[str, Any]] = [
        {
            "cell_type": "code",
            "metadata": {},
            "source": source_of(cell),
            "outputs": [],
            "execution_count": None,
        }
        if cell.get("cell_type") == "code"
        else {
            "cell_type": "markdown",
            "id": cell.get("id") or (cell.get("metadata") or {}).get("id") or "",
            "metadata": {},
            "source": PICTURE.sub("(data:)", source_of(cell)),
        }
        for cell in notebook["cells"]
    ]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}


class OpenNotebook:
    def __init__(self, shell: Any, tell: Callable[[str], None]) -> None:
        self._shell, self._tell = shell, tell
        self._start = Path.cwd()  # before any %cd
        self._path: Path | None = None
        self._saved_at = 0
        # What has run since the last save, by the cell's id. That of earlier cells is not known.
        self._runs: dict[object, str] = {}
        if shell:
            self._runs.update(enumerate(shell.history_manager.input_hist_raw))
            shell.events.register("pre_run_cell", self._note_run)
            with suppress(ClientError):
                self._find()

    @property
    def folder(self) -> Path:
        return self._path.parent if self._path else self._start

    @property
    def name(self) -> str:
        return "this notebook" if self._is_in_colab() else self._find().name

    def adopts(self, path: Path) -> bool:
        """Whether this is the open notebook. Where that cannot be found, the student's word is taken."""
        if self._is_in_colab() or not path.is_file():
            return False
        try:
            return path.resolve() == self._find()
        except ClientError:
            self._use(path)
            return True

    def _use(self, path: Path) -> None:
        if path.resolve() != self._path:
            self._path = path.resolve()
            self._saved_at = self._modified_at()

    def read(self, must_be_saved: bool) -> Snapshot:
        """Unless it `must_be_saved`, a cell that was changed and run is taken as it ran."""
        if self._is_in_colab():
            ask = importlib.import_module("google.colab._message").blocking_request
            with suppress(Exception):
                return Snapshot(ask("get_ipynb", timeout_sec=60)["ipynb"], "this notebook")
            raise ClientError("Colab did not hand over the notebook. Keep its tab open, and try again.")
        path, deadline = self._find(), None
        while not (snapshot := self._current(path, must_be_saved)):
            if deadline is None:
                deadline = time.monotonic() + SAVE_WAIT_SECONDS
                self._tell(
                    f"Save {path.name} (Ctrl+S or Cmd+S), so that your latest code is sent. Waiting..."
                )
            if time.monotonic() > deadline:
                raise ClientError(
                    f"{path.name} was not saved, so nothing was sent. If this is another notebook, {NAME_IT}."
                )
            time.sleep(0.25)
        return snapshot

    def _is_in_colab(self) -> bool:
        # VS Code can use Colab's kernels, but does not answer for the notebook.
        return "google.colab" in sys.modules and not self._variable("__vsc_ipynb_file__")

    def _variable(self, name: str) -> Any:
        return self._shell.user_ns.get(name) if self._shell else None

    def _find(self) -> Path:
        if self._path and self._path.is_file():
            return self._path
        # Jupyter's may be relative to its server's folder, and is not updated if the notebook is renamed.
        given = Path(self._variable("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", ""))
        found = [
            path for path in (given, self._start / given.name) if path.suffix == ".ipynb" and path.is_file()
        ]
        found = found[:1] or [path for path in self.folder.glob("*.ipynb") if self._has_client(path)]
        if len(found) != 1:
            raise ClientError(
                f"It is not clear which file this notebook is. Save it and try again, or {NAME_IT}. "
                "If the kernel runs on another computer, upload the notebook on the exercise's page."
            )
        self._use(found[0])
        return found[0].resolve()

    @staticmethod
    def _has_client(path: Path) -> bool:
        with suppress(OSError):
            return b"grader_client" in path.read_bytes()
        return False

    def _modified_at(self) -> int:
        with suppress(OSError):
            return self._path.stat().st_mtime_ns if self._path else 0
        return self._saved_at

    def _notice_save(self) -> None:
        # The file's times are compared only with each other, since a file server has a clock of its own.
        if (modified_at := self._modified_at()) != self._saved_at:
            self._saved_at = modified_at
            self._runs.clear()

    def _note_run(self, info: Any) -> None:
        self._notice_save()
        if info.store_history:  # An editor runs code of its own without.
            self._runs[getattr(info, "cell_id", None) or object()] = info.raw_cell

    def _current(self, path: Path, must_be_saved: bool) -> Snapshot | None:
        """None if the file is behind, or is being written."""
        self._notice_save()
        try:
            notebook = json.loads(path.read_bytes())
            cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        except (OSError, ValueError, LookupError, TypeError):
            return None
        by_id, saved = (
            {cell.get("id"): cell for cell in cells},
            [code_lines(source_of(cell)) for cell in cells],
        )
        description = f"{path.name}, as saved {ago(time.time() - self._saved_at / 1e9)}"
        is_changed = False
        for cell_id, source in self._runs.items():
            lines, cell = code_lines(source), by_id.get(cell_id)
            if cell is None:
                if lines and lines not in saved:
                    return None
            elif lines != code_lines(source_of(cell)):
                if must_be_saved:
                    return None
                cell["source"], is_changed = source, True
        return Snapshot(notebook, description + ", with the changes that you have run since" * is_changed)


def ago(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} seconds ago" if seconds >= 5 else "just now"
    return f"{seconds / 60:.0f} minutes ago" if seconds < 7200 else f"{seconds / 3600:.0f} hours ago"

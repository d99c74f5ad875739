"""The students' client, as one file that needs no installing."""

import re
from functools import cache
from importlib import resources

from flask import Flask, Response

from grader.handlers import site_url

ADDRESS = "/grader_client.py"
_MODULES = (
    "site",
    "gathering",
    "cells",
    "drawing",
    "notebook",
    "verdicts",
    "command",
)  # each after those that it imports
_OWN_IMPORT = re.compile(r"^from (?:__future__|grader\.client\.\w+) import (?:\([^)]*\)|.*)\n", re.MULTILINE)
_HEAD = '''"""Checks and submits your work, from a notebook or a terminal. It needs only Python 3.9 or later.

In a terminal: python grader_client.py --help
In a notebook: paste the cell from the exercise's page.
"""

from __future__ import annotations
'''


@cache
def joined() -> str:
    folder = resources.files("grader.client")
    sources = [(folder / f"{name}.py").read_text(encoding="utf-8") for name in _MODULES]
    return "\n\n".join([_HEAD, *(_OWN_IMPORT.sub("", source) for source in sources)])


def notebook_cell(course: str, slug: str) -> str:
    """The grader knows its statements by the name `grader_client`."""
    return (
        "# This gives you check() and submit(). The grader ignores it.\n"
        "from urllib.request import urlopen\n"
        f"exec(urlopen({site_url(ADDRESS)!r}).read(), grader_client := {{}})\n"
        f"check, submit = grader_client['connect']({site_url()!r}, {course!r}, {slug!r})"
    )


def install(app: Flask) -> None:
    app.add_url_rule(ADDRESS, "client_file", lambda: Response(joined(), mimetype="text/x-python"))
    app.jinja_env.globals["notebook_cell"] = notebook_cell

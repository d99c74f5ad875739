"""Static files, at addresses that change whenever any of them does."""

import re
from pathlib import Path
from typing import Any

from flask import Flask, Response, send_from_directory

from grader.services.core.text import digest

_FOLDER = Path(__file__).parent.parent / "static"
_YEAR_SECONDS = 365 * 24 * 60 * 60
_VERSIONED = re.compile(r"(?:([0-9a-f]{12})/)?(.*)", re.DOTALL)


def install(app: Flask) -> None:
    """The version is a folder in the address, so that it reaches the modules that a script imports."""
    version = digest(*(file.read_bytes() for file in sorted(_FOLDER.rglob("*")) if file.is_file()))[:12]

    @app.url_defaults
    def add_version(endpoint: str, values: dict[str, Any]) -> None:
        if endpoint == "static":
            values["filename"] = f"{version}/{values['filename']}"

    def serve(filename: str) -> Response:
        # During an upgrade, a page from one replica may ask another for a version that it lacks.
        wanted, name = _VERSIONED.findall(filename)[0]
        return send_from_directory(_FOLDER, name, max_age=_YEAR_SECONDS if wanted == version else 0)

    app.view_functions["static"] = serve

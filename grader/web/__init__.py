"""The pages. All are rendered on the server and work without JavaScript."""

import importlib
import pkgutil

from flask import Blueprint, Flask

from grader.judging.report import percent
from grader.services.passwords import MIN_PASSWORD_LENGTH
from grader.services.text import new_token
from grader.web import assets, charts, formats, markup, submissions, visitor

_pages = Blueprint("pages", __name__)
_pages.before_request(visitor.admit)
for _found in pkgutil.iter_modules(__path__):
    if _blueprint := getattr(importlib.import_module(f"{__name__}.{_found.name}"), "blueprint", None):
        _pages.register_blueprint(_blueprint)


def install(app: Flask) -> None:
    # A token lasts as long as the sign-in does: an exercise can take more than the default hour.
    app.config["WTF_CSRF_TIME_LIMIT"] = None
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        csrf_token=visitor.form_token, new_token=new_token, MIN_PASSWORD_LENGTH=MIN_PASSWORD_LENGTH
    )
    app.jinja_env.filters.update(
        markdown=markup.markdown,
        inline_markdown=markup.inline_markdown,
        faulty_lines=submissions.faulty_lines,
        python_lines=markup.python_lines,
        percent=percent,
        in_zone=formats.in_zone,
    )
    assets.install(app)
    charts.install(app)
    app.register_blueprint(_pages)

"""The lesson page's script asks for only the part of the page that changed, drawn by the same macros."""

from flask import get_template_attribute, request

WAIT_SECONDS = 2  # for a result, before a page or a part of one is sent without it


def wanted() -> bool:
    return "X-Fragment" in request.headers


def render(macro: str, *arguments: object) -> str:
    return str(get_template_attribute("lessons/_lesson.html", macro)(*arguments))

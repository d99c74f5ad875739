"""A notebook's text and saved outputs, as HTML that is safe to put in a page, and of a bounded size."""

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote

import nh3
from markupsafe import Markup

from grader.engine.building.markdown_limits import TooCostly, limited_parser
from grader.engine.building.provided import path_in
from grader.engine.hand_in.outlines import text_in
from grader.web.shared.markup import FOCUSABLE, MATHML_ATTRIBUTES, MATHML_TAGS
from grader.web.shared.maths import DEFINES_MACROS, maths

# For one page, in characters.
MAX_PICTURES, MAX_MARKDOWN, MAX_OTHER = 8 * 2**20, 150_000, 1_000_000
MAX_PRINTED, MAX_TABLE = 4000, 50_000  # for one output
MAX_OUTPUTS = 20  # for one cell
_COST_OF_MACROS = 10  # times that of other Markdown

_LEFT_OUT = Markup('<p class="small muted">{} not shown here.</p>')
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_BASE64 = re.compile(r"[A-Za-z0-9+/]+=*")
_EMBEDDED = re.compile(r"data:(image/[a-z+]+);base64,([A-Za-z0-9+/=]+)|attachment:([^\s)\"'>]+)")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_ENVIRONMENT = re.compile(
    r"^\\begin\{(?:align|equation|gather|eqnarray)\*?\}[^$]{0,2000}?^\\end\{\w+\*?\}", re.M
)
# A parser opens each unclosed formatting tag again in every later block, so the two multiply.
_FORMATTING = re.compile(
    r"""<(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)\b(?:"[^"]*"|'[^']*'|[^>])*""", re.I
)
_TAG = re.compile(r"<(?!/?m(?:[ino]|row|su[bp]|subsup|frac|t[dr]|text|space)>)")  # Maths has many.
_MAX_TAGS, _MAX_REOPENED = 5000, 5_000_000
_ATTRIBUTES = {**nh3.ALLOWED_ATTRIBUTES, **dict.fromkeys(MATHML_TAGS, MATHML_ATTRIBUTES)}
_MARKDOWN = limited_parser({"html": True}, renderer=maths)
# A class's notebooks share the starter's text, and a marker opens one after another.
_MAX_SHARED = 3000
_shared = lru_cache(maxsize=256)(_MARKDOWN.render)


class NotebookMarkup:
    """Draws the cells of one page, until the page has no more room. It trusts nothing in them."""

    def __init__(self, files_url: str = "") -> None:
        self._files_url = files_url
        self._room = {"pictures": MAX_PICTURES, "markdown": MAX_MARKDOWN, "other": MAX_OTHER}
        self._room["reopened"] = _MAX_REOPENED

    def cell(self, cell: dict[str, Any]) -> Markup:
        """A code cell's outputs, or any other cell's text."""
        if cell["cell_type"] == "markdown":
            return self._markdown(text_in(cell["source"]), _mapping(cell.get("attachments")))
        if cell["cell_type"] != "code":
            return self._plain(text_in(cell["source"]))
        outputs = list(_merged(cell.get("outputs")))
        shown = [self._output(output) for output in outputs[:MAX_OUTPUTS]]
        if len(outputs) > MAX_OUTPUTS:
            shown.append(_LEFT_OUT.format("The rest of this cell's output is"))
        return Markup().join(shown)

    def _output(self, output: dict[str, Any]) -> Markup:
        data = _mapping(output.get("data"))
        if any(kind in data for kind in _PICTURE_TYPES):
            if address := self._picture(data):
                return Markup('<img src="{}" alt="A picture saved in the notebook">').format(address)
            return _LEFT_OUT.format("This picture is")
        html = text_in(data.get("text/html"))
        if 0 < len(html) <= MAX_TABLE and self._take("other", len(html)):
            cleaned = self._cleaned(html, {})
            if cleaned and cleaned.striptags():
                return cleaned
        if text := text_in(data.get("text/markdown") or data.get("text/latex")):
            return self._markdown(text, {})
        if output.get("output_type") == "error":
            return self._plain(f"{text_in(output.get('ename'))}: {text_in(output.get('evalue'))}")
        return self._plain(text_in(output.get("text") or data.get("text/plain")))

    def _plain(self, text: str) -> Markup:
        if len(text := text.rstrip()) > MAX_PRINTED:
            text = f"{text[: MAX_PRINTED // 2]}\n…\n{text[-MAX_PRINTED // 2 :]}"
        if not self._take("other", len(text)):
            return _LEFT_OUT.format("This text is")
        return Markup("<pre>\n{}</pre>").format(_COLOUR_CODE.sub("", text)) if text else Markup()

    def _markdown(self, text: str, attachments: dict[str, Any]) -> Markup:
        pictures: dict[str, str | None] = {}

        def set_aside(found: re.Match[str]) -> str:
            data = _mapping(attachments.pop(unquote(found[3]), None)) if found[3] else {found[1]: found[2]}
            pictures[name := f"picture-{len(pictures)}"] = self._picture(data)
            return name

        text = _EMBEDDED.sub(set_aside, text, count=100)
        if not self._take("markdown", len(text) * (_COST_OF_MACROS if DEFINES_MACROS.search(text) else 1)):
            return self._plain(text)
        try:  # Jupyter takes an environment for maths without its dollars.
            html = (_shared if len(text) <= _MAX_SHARED else _MARKDOWN.render)(
                text if "$$" in text else _ENVIRONMENT.sub(r"$$\g<0>$$", text)
            )
        except TooCostly:
            return self._plain(text)
        return self._cleaned(html, pictures) or self._plain(text)

    def _cleaned(self, html: str, pictures: dict[str, str | None]) -> Markup | None:
        tags = len(_TAG.findall(html))
        if tags > _MAX_TAGS or not self._take("reopened", tags * len("".join(_FORMATTING.findall(html)))):
            return None

        def address(tag: str, attribute: str, value: str) -> str | None:
            if attribute not in ("src", "href"):
                return value
            if attribute == "href" and value.startswith(("https://", "http://")):
                return value
            if attribute == "src" and value in pictures:
                return pictures.pop(value)  # It has been counted only once.
            path = path_in(value) if self._files_url else None
            return self._files_url + quote(path) if path else None

        cleaned = nh3.clean(
            html,
            tags=(nh3.ALLOWED_TAGS | MATHML_TAGS) - {"area", "map", "header", "footer", "nav", "aside"},
            attributes=_ATTRIBUTES,
            attribute_filter=address,
            allowed_classes={"div": {"math"}, "code": {"bad-maths"}},
            set_tag_attribute_values=FOCUSABLE,
        )
        return Markup(re.sub("<(/?)h1>", r"<\1h2>", cleaned.strip()))

    def _picture(self, data: dict[str, Any]) -> str | None:
        """For an img, in which a browser runs no script of an SVG."""
        kind = next((kind for kind in _PICTURE_TYPES if kind in data), None)
        text = text_in(data[kind]) if kind else ""
        encoded = b64encode(text.encode()).decode() if "<" in text else "".join(text.split())
        if _BASE64.fullmatch(encoded) and self._take("pictures", len(encoded)):
            return f"data:{kind};base64,{encoded}"
        return None

    def _take(self, what: str, size: int) -> bool:
        if size > self._room[what]:
            return False
        self._room[what] -= size
        return True


def _merged(outputs: object) -> Iterator[dict[str, Any]]:
    """A kernel may save each printed line as an output of its own."""
    printed: list[object] = []
    for output in map(_mapping, outputs if isinstance(outputs, list) else ()):
        if output.get("output_type") == "stream":
            text = output.get("text")
            printed += text if isinstance(text, list) else [text]
            continue
        if printed:
            yield {"text": printed}
            printed = []
        yield output
    if printed:
        yield {"text": printed}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}

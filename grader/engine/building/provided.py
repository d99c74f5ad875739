"""The files in provided/: which of them the prose shows, and which may change a verdict."""

import posixpath
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote

from grader.engine.building.files import TextFiles
from grader.engine.building.paths import PROVIDED
from grader.engine.building.problems import Problem
from grader.engine.building.schema import MAX_PROBLEMS_TOLD
from grader.engine.building.sources import Source
from grader.engine.hand_in.files import DEFAULT_FILE, is_code, module_name
from grader.engine.model.blobs import Content
from grader.engine.model.lesson import Lesson
from grader.engine.model.names import did_you_mean
from grader.engine.model.rendering import shorten
from grader.engine.sandbox.folders import digest_of

PICTURES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".svg": "image/svg+xml",
}
_ELSEWHERE = re.compile(r"[/#?]|[A-Za-z][A-Za-z0-9+.-]*:|$")


def path_in(address: str) -> str | None:
    """The path that a link's address names, or None if it leads elsewhere."""
    if _ELSEWHERE.match(address):
        return None
    path = posixpath.normpath(unquote(re.split("[#?]", address)[0]).replace("\\", "/"))
    return None if path.startswith("../") else unicodedata.normalize("NFC", path)


def find(path: str, provided: Container[str]) -> str | None:
    """A path may start with provided/, so that an editor's preview of the statement shows it too."""
    return next((each for each in (path, path.removeprefix(PROVIDED)) if each in provided), None)


def picture_type(path: str) -> str | None:
    return PICTURES.get(PurePosixPath(path).suffix.lower())


def link_problems(texts: Iterable[str], file: str, provided: Mapping[str, Content]) -> list[Problem]:
    problems = []
    for address, is_picture in dict.fromkeys(link for text in texts for link in _links(text)):
        shown, path = shorten(unquote(address), 80), path_in(address)
        if path is None:
            if is_picture and address.startswith("../"):
                problems.append(Problem(file, f"The picture {shown} is outside {PROVIDED}. Put it there."))
        elif not (found := find(path, provided)):
            near = did_you_mean(path, list(provided))
            advice = f": did you mean {near}?" if near else ". Put the file there, or give a full address."
            subject = "The picture" if is_picture else "The link to"
            problems.append(Problem(file, f"{subject} {shown} is not in {PROVIDED}{advice}"))
        elif is_picture and not picture_type(found):
            problems.append(
                Problem(file, f"{shown} cannot be shown as a picture. Use PNG, JPEG, GIF or SVG.")
            )
        if len(problems) >= MAX_PROBLEMS_TOLD:
            break
    return problems


def pictures_elsewhere(texts: Iterable[str], file: str) -> list[Problem]:
    """Pages load nothing from other sites."""
    links = dict.fromkeys(link for text in texts for link in _links(text))
    remote = [address for address, is_picture in links if is_picture and re.match("(?i)https?:|//", address)]
    advice = f"is on another site, so pages do not show it. Put it in {PROVIDED}."
    return [Problem(file, f"The picture {shorten(each, 80)} {advice}") for each in remote[:MAX_PROBLEMS_TOLD]]


def prose_of(lesson: Lesson) -> list[str]:
    worked = (*lesson.solution.steps, *lesson.solution.pitfalls) if lesson.solution else ()
    quiz = [text for each in lesson.quiz for text in (each.question, *each.choices, each.explanation)]
    return [*lesson.glossary.values(), *lesson.hints, *worked, *quiz]


def clashes(files: TextFiles, wanted: tuple[str, ...], sources: Iterable[Source | None]) -> list[Problem]:
    """A provided file wins over a hand-in's copy, so none may stand where other files belong."""
    own = [*(wanted or [DEFAULT_FILE]), *(path for each in sources if each for path in each.hand_in.files)]
    modules = {module_name(path).lower(): path for path in own}
    problems = []
    for path in files.provided:
        if twin := is_code(path) and modules.get(module_name(path).lower()):
            message = f"{twin} is part of the solution or the starter, so it cannot be provided too."
            problems.append(Problem(PROVIDED + path, message))
        elif any(f"{a}/".startswith(f"{b}/") for name in files.data for a, b in ((name, path), (path, name))):
            problems.append(Problem(PROVIDED + path, "A secret file in data/ has this path. Rename one."))
    return problems


def graded_digest(files: TextFiles, prose: Iterable[str]) -> str:
    """Of the provided files but for illustrations: pictures and PDFs in the prose that no code names."""
    if not files.provided:
        return ""
    paths = (path_in(address) for text in prose for address, _ in _links(text))
    shown = {find(path, files.provided) for path in paths if path}
    code = b"\n".join(files.all_code())
    graded = {
        path: content
        for path, content in files.provided.items()
        if path not in shown or not (picture_type(path) or path.endswith(".pdf")) or _is_named(path, code)
    }
    return digest_of(graded) if graded else ""


def _is_named(path: str, code: bytes) -> bool:
    """Code may reach a file by its name, by listing its folder, or by a pattern such as *.png."""
    *folders, name = path.split("/")
    suffix = re.escape(PurePosixPath(name).suffix)
    ways = [re.escape(name), rf"[*}}'\"]{suffix}", *(rf"['\"/]{re.escape(each)}['\"/\\]" for each in folders)]
    return bool(re.search("|".join(ways).encode(), code))


def _links(text: str) -> Iterator[tuple[str, bool]]:
    """Each address, and whether it is a picture's."""
    if "](" not in text and "]:" not in text:
        return
    from grader.engine.building.markdown_limits import TooCostly, limited_parser  # seldom needed

    with suppress(TooCostly):  # It is then shown as it was written.
        for token in (child for block in limited_parser().parse(text) for child in block.children or ()):
            if token.type in ("image", "link_open"):
                yield str(token.attrs.get("src") or token.attrs.get("href", "")), token.type == "image"

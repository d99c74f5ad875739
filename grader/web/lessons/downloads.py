"""An exercise's starter, and the provided files that its prose shows or links to."""

from flask import Response, request, url_for
from markupsafe import Markup

from grader.engine.hand_in.files import HandIn
from grader.handlers import send_download
from grader.services.exercises import downloads
from grader.services.exercises.exercises import ExerciseAccess
from grader.web.shared import hand_ins, markup
from grader.web.shared.views import Pages

blueprint = Pages("downloads", __name__, url_prefix="/courses/<course>/exercises/<slug>")


@blueprint.get("/starter")
def starter(exercise: ExerciseAccess) -> Response:
    return send_download(downloads.get_starter(exercise))


@blueprint.get("/provided/<path:path>")
def provided_file(exercise: ExerciseAccess, path: str) -> Response:
    return send_download(downloads.get_provided(exercise, path))


def provided_url() -> str:
    """Where this page's exercise has its provided files. The editor and its trial show the draft's."""
    endpoint = "editor" if request.blueprint == "pages.editor" else "downloads"
    return url_for(f"pages.{endpoint}.provided_file", path="")


def lesson_markdown(text: str, inline: bool = False) -> Markup:
    render = markup.inline_markdown if inline else markup.markdown
    return render(text, provided_url()) if "]" in text else render(text)


def lesson_files(files: dict[str, bytes]) -> hand_ins.Shown:
    return hand_ins.shown(HandIn(files), files_url=provided_url())

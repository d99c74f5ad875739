"""One file of an exercise draft: reading it, and downloading it."""

from flask import Response, render_template, request

from grader.handlers import send_download
from grader.services.access.course_access import CourseAccess
from grader.services.authoring import editing
from grader.services.authoring.file_changes import readable_text
from grader.services.exercises.downloads import download_from
from grader.web.shared.views import Pages

blueprint = Pages("draft_files", __name__, url_prefix="/courses/<course>/authoring/<slug>/file")


@blueprint.get("")
def file_page(course: CourseAccess, slug: str) -> Response | str:
    path = request.args.get("path", "")
    data = editing.get_draft_file(course, slug, path)
    if "download" in request.args:
        return send_download(download_from({path: data}, path))
    text = readable_text(path, data)
    return render_template(
        "authoring/file.html", course=course, slug=slug, path=path, size=len(data), text=text
    )

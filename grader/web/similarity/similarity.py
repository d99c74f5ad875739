"""An exercise's similarity report, one of its pairs, and the zip of its submissions."""

from dataclasses import dataclass

from flask import Response, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from grader.engine.hand_in.listing import Listing
from grader.engine.similarity.pairs import MAX_PAIRS
from grader.handlers import attachment
from grader.services.exercises.exercises import ExerciseAccess
from grader.services.similarity import archive, pairs, reports
from grader.web.shared.markup import python_lines
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("similarity", __name__, url_prefix="/courses/<course>/similarity/<slug>")


@dataclass(frozen=True)
class Line:
    number: int  # within its file or cell
    code: Markup
    heading: str  # names the file or cell, if there is more than one


@blueprint.get("")
def report_page(exercise: ExerciseAccess) -> str:
    return render_template(
        "similarity/report.html",
        status=reports.get_status(exercise),
        page=pairs.list_pairs(exercise, request.args.get("cursor")),
        exercise=exercise,
        course=exercise.course,
        MAX_PAIRS=MAX_PAIRS,
    )


@blueprint.post("", on_error=report_page)
def start(exercise: ExerciseAccess) -> ResponseReturnValue:
    reports.start(exercise, request.form.getlist("earlier_courses"))
    return redirect_to(".report_page")


@blueprint.get("/pairs/<submission_id>/<other_id>")
def pair_page(exercise: ExerciseAccess, submission_id: str, other_id: str) -> str:
    full = pairs.get_pair(exercise, submission_id, other_id)
    sides = (full.pair.a, full.a), (full.pair.b, full.b)
    timeline = [(attempt, column) for column, (_, side) in enumerate(sides) for attempt in side.timeline]
    return render_template(
        "similarity/pair.html",
        full=full,
        sides=sides,
        lines=[_lines(side.code) for _, side in sides],
        shared=[{line for passage in full.passages for line in passage[column]} for column in (0, 1)],
        timeline=sorted(timeline, key=lambda entry: entry[0].received_at),
        exercise=exercise,
        course=exercise.course,
    )


@blueprint.get("/submissions.zip")
def download(exercise: ExerciseAccess) -> Response:
    return attachment(archive.zip_counted(exercise), "application/zip", archive.file_name(exercise))


def _lines(code: Listing) -> list[Line]:
    coloured = iter(python_lines(code.text + "\n"))
    lines = []
    for block in code.blocks:
        names = [block.path] * (len(code.paths) > 1) + [f"cell {block.cell}"] * bool(block.cell)
        numbers = range(1, block.text.count("\n") + 2)
        lines += [Line(number, next(coloured, Markup()), ", ".join(names)) for number in numbers]
    return lines

"""Which submissions share code, and all that count as one zip."""

from datetime import datetime

from flask import Response
from pydantic import AliasPath, Field

from grader.api.framework.operations import Operations
from grader.api.framework.shapes import Paged, RequestBody, ResponseBody, page_of
from grader.engine.hand_in.listing import Listing
from grader.engine.model.report import Verdict
from grader.handlers import attachment
from grader.services.exercises.exercises import ExerciseAccess
from grader.services.similarity import archive, pairs, reports
from grader.store.models.similarity import ReportState

blueprint = Operations(__name__, "Similarity", "/courses/<course>/exercises/<slug>")


class ComparedCourse(ResponseBody):
    slug: str
    title: str


class SimilarityReport(ResponseBody):
    state: ReportState
    started_at: datetime
    submissions: int = Field(description="How many from this course were compared, once it is ready.")
    newer: int = Field(description="Submissions that count now, and arrived after it was started.")
    earlier_courses: list[ComparedCourse] = Field(description="Those included that you may read.")


class SimilarityStatus(ResponseBody):
    submissions: int = Field(description="How many count now.")
    other_courses: list[ComparedCourse] = Field(description="Those that you could include.")
    report: SimilarityReport | None


class NewSimilarityReport(RequestBody):
    earlier_courses: list[str] = Field(default=[], description="Slugs from `other_courses`.")


class ComparedSubmission(ResponseBody):
    submission_id: str
    received_at: datetime
    course: str = Field(validation_alias=AliasPath("course", "slug"))
    enrolment_id: int
    name: str


class SimilarPair(ResponseBody):
    """Evidence for a person to weigh, and no finding of copying."""

    a: ComparedSubmission
    b: ComparedSubmission
    similarity: float = Field(description="The share of one's own code that the other has too, from 0 to 1.")
    lines: int = Field(description="How many are shared.")


class SharedLine(ResponseBody):
    path: str | None = Field(description="Null if there is only one file.")
    cell: int | None
    line: int
    code: str


class SharedPassage(ResponseBody):
    a: list[SharedLine]
    b: list[SharedLine]


class TimelineEntry(ResponseBody):
    submission_id: str
    received_at: datetime
    verdict: Verdict | None
    score: float | None


class SimilarPairInFull(SimilarPair):
    passages: list[SharedPassage]
    timeline_a: list[TimelineEntry] = Field(description=f"The last {pairs.TIMELINE_LENGTH}, oldest first.")
    timeline_b: list[TimelineEntry]


@blueprint.operation("GET /similarity", "read", gives=SimilarityStatus)
def get_similarity(exercise: ExerciseAccess) -> object:
    """Read where the similarity report stands"""
    return reports.get_status(exercise)


@blueprint.operation("POST /similarity", "read", "grade", gives=SimilarityStatus, status=201)
def start_similarity_report(exercise: ExerciseAccess, body: NewSimilarityReport) -> object:
    """Start a similarity report

    It replaces the last one, is made in the background, and changes no mark.
    """
    reports.start(exercise, body.earlier_courses)
    return reports.get_status(exercise)


@blueprint.operation("GET /similarity/pairs", "read", gives=page_of(SimilarPair))
def list_similar_pairs(exercise: ExerciseAccess, query: Paged) -> object:
    """List the pairs that share code

    The most similar come first. There are none until the report is ready.
    """
    return pairs.list_pairs(exercise, query.cursor)


@blueprint.operation("GET /similarity/pairs/<submission_id>/<other_id>", "read", gives=SimilarPairInFull)
def get_similar_pair(exercise: ExerciseAccess, submission_id: str, other_id: str) -> object:
    """Read a pair's shared passages and timelines

    Give the `submission_id` of its `a`, and then that of its `b`.
    """
    full = pairs.get_pair(exercise, submission_id, other_id)
    passages = [{"a": _lines(full.a.code, a), "b": _lines(full.b.code, b)} for a, b in full.passages]
    return vars(full.pair) | {
        "passages": passages,
        "timeline_a": full.a.timeline,
        "timeline_b": full.b.timeline,
    }


@blueprint.operation("GET /submissions.zip", "read", downloads=("application/zip",))
def download_submissions(exercise: ExerciseAccess) -> Response:
    """Download the submissions that count

    Each student has a folder, and `submissions.csv` says whose each is.
    """
    return attachment(archive.zip_counted(exercise), "application/zip", archive.file_name(exercise))


def _lines(code: Listing, numbers: list[int]) -> list[dict[str, object]]:
    texts = code.text.split("\n")
    return [dict(code.place(number)) | {"code": texts[number - 1]} for number in numbers]

"""Hand marks: reading and saving markings, and releasing them."""

from datetime import datetime
from types import SimpleNamespace

from pydantic import Field

from grader.api.framework.operations import Operations
from grader.api.framework.shapes import Query, RequestBody, ResponseBody, at, page_of
from grader.services.access.course_access import CourseAccess
from grader.services.core.paging import Page
from grader.services.marking import earlier, lost_work, markings, releases
from grader.services.marking.decisions import Decision, LineComment

blueprint = Operations(__name__, "Hand marks", "/courses/<course>")

_PART = "Empty for the items of the exercise as a whole."


class MarkingLineComment(ResponseBody):
    path: str | None
    cell: int | None
    line: int | None
    text: str


class Marking(ResponseBody):
    """Points here are in the unit of the exercise's cases and rubric, and before any late penalty."""

    submission_id: str
    part: str = at("part", "name", description=_PART)
    title: str = at("part", "title")
    rubric: dict[str, float] = at("part", "items", description="Each item's points, by its name.")
    items: list[str] = at("decision", "items", description="The names of those that are ticked.")
    lost_items: list[str] = Field(description="Ticked, but no longer in the rubric, so the part is unmarked.")
    adjustment: float = at("decision", "adjustment")
    comment: str = at("decision", "comment")
    line_comments: list[MarkingLineComment] = at("decision", "line_comments")
    is_finished: bool = at("decision", "is_finished")
    points: float | None = Field(description="Null while the part is unmarked, which is not zero.")
    max_points: float = at("part", "points")
    who: str | None
    marked_at: datetime | None = at("at")
    revision: str


class ChangeSinceMarking(ResponseBody):
    name: str
    diff: str


class EarlierMarking(ResponseBody):
    marking: Marking
    received_at: datetime
    score: float | None = Field(description="That submission's automatic score.")
    changes: list[ChangeSinceMarking] = Field(description="From that submission to this one.")


class MarkingInFull(Marking):
    earlier: EarlierMarking | None = Field(description="The latest on another of the student's submissions.")


class LostWork(ResponseBody):
    part: str
    item: str | None = Field(description="Null where the rubric has lost the whole part.")
    markings: int


class Release(ResponseBody):
    exercise: str = at("exercise", "slug")
    assignment_id: int | None
    released_at: datetime | None
    marked: int = Field(description="Students whose submission that counts is marked in every part.")
    unmarked: int
    lost_work: list[LostWork]


class LostWorkSettled(ResponseBody):
    markings: int


class NewLineComment(RequestBody):
    text: str
    path: str | None = Field(default=None, description="Only where the hand-in has several files.")
    cell: int | None = None
    line: int | None = None


class NewMarking(RequestBody):
    items: list[str] = Field(default=[], description="The names of the rubric's items to tick.")
    adjustment: float = 0
    comment: str = ""
    line_comments: list[NewLineComment] = Field(default=[])
    is_finished: bool = Field(default=True, description="If false, it is kept, but the part stays unmarked.")
    revision: str | None = Field(
        default=None, description="The one that you read. Without it, replacing another's marking gets 409."
    )

    def decision(self) -> Decision:
        lines = tuple(LineComment(**dict(each)) for each in self.line_comments)
        return Decision(tuple(self.items), self.adjustment, self.comment, lines, self.is_finished)


class LostWorkChoice(RequestBody):
    part: str = Field(default="", description=_PART)
    item: str | None = Field(default=None, description="Leave it out to move a whole part's markings.")
    now_named: str | None = Field(description="Its name in the rubric now. Null drops an item's ticks.")


class _Part(Query):
    part: str = Field(default="", description=_PART)


@blueprint.operation("GET /submissions/<submission_id>/markings", "read", gives=page_of(Marking))
def list_markings(course: CourseAccess, submission_id: str) -> object:
    """List a submission's markings, one for each part of the rubric, released or not"""
    return Page(markings.list_markings(course, submission_id), None)


@blueprint.operation("GET /submissions/<submission_id>/marking", "read", gives=MarkingInFull)
def get_marking(course: CourseAccess, submission_id: str, query: _Part) -> object:
    """Read one part's marking, with the student's earlier one and what has changed since"""
    marking = markings.get_marking(course, submission_id, query.part)
    before = earlier.earlier_marking(course, submission_id, query.part)
    return SimpleNamespace(**vars(marking), lost_items=marking.lost_items, earlier=before)


@blueprint.operation(
    "PUT /submissions/<submission_id>/marking", "grade", "read", gives=Marking, refuses=(409,)
)
def save_marking(course: CourseAccess, submission_id: str, query: _Part, body: NewMarking) -> object:
    """Mark one part of a submission

    This replaces the part's whole marking.
    """
    course.require("read")  # A conflict shows the other marker's work.
    return markings.save_marking(course, submission_id, query.part, body.decision(), revision=body.revision)


@blueprint.operation("GET /releases", "read", gives=page_of(Release))
def list_releases(course: CourseAccess) -> object:
    """List the exercises that have a rubric, with how far marking has come"""
    return Page(releases.list_releases(course), None)


@blueprint.operation("PUT /exercises/<slug>/release", "author", refuses=(409,))
def release_exercise(course: CourseAccess, slug: str) -> None:
    """Release an exercise's hand marks"""
    releases.release_exercise(course, slug, is_released=True)


@blueprint.operation("DELETE /exercises/<slug>/release", "author")
def take_back_exercise(course: CourseAccess, slug: str) -> None:
    """Take back an exercise's hand marks"""
    releases.release_exercise(course, slug, is_released=False)


@blueprint.operation("PUT /assignments/<int:assignment_id>/release", "author", refuses=(409,))
def release_assignment(course: CourseAccess, assignment_id: int) -> None:
    """Release an assignment's hand marks"""
    releases.release_assignment(course, assignment_id, is_released=True)


@blueprint.operation("DELETE /assignments/<int:assignment_id>/release", "author")
def take_back_assignment(course: CourseAccess, assignment_id: int) -> None:
    """Take back an assignment's hand marks"""
    releases.release_assignment(course, assignment_id, is_released=False)


@blueprint.operation("POST /exercises/<slug>/lost-work", "author", gives=LostWorkSettled, refuses=(409,))
def settle_lost_work(course: CourseAccess, slug: str, body: LostWorkChoice) -> object:
    """Move markings to a renamed rubric item or part, or drop a removed item's ticks"""
    return {"markings": lost_work.settle_lost_work(course, slug, **dict(body))}

"""A course's exercises as their authors see them: drafts and copies."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from grader.bundled import EXERCISES
from grader.engine.building.build import usable_packages
from grader.engine.building.folder import MANIFEST, find_exercises, read_folder
from grader.engine.building.form import title_of
from grader.engine.building.manifest import parse_manifest
from grader.engine.building.paths import SLUG_RULE, checked_files, is_slug, provided_among
from grader.engine.building.problems import LacksPackages
from grader.engine.building.template import new_exercise
from grader.engine.model.blobs import Content, Files
from grader.services.access.course_access import CourseAccess, get_course, list_courses
from grader.services.authoring.file_changes import compare_files
from grader.services.core.errors import Conflict, Invalid, NotFound
from grader.services.core.revisions import NOTHING, EditConflict, compare
from grader.services.core.text import is_line, new_token
from grader.services.exercises.availability import (
    AVAILABILITY_COLUMNS,
    OWN_ASSIGNMENT,
    Availability,
    availability_of,
)
from grader.services.exercises.downloads import Download, download_from
from grader.services.exercises.exercises import CURRENT_VERSION, EXERCISE_ORDER
from grader.services.exercises.hidden_draws import secret_of
from grader.store import blobs, parts
from grader.store.models import Exercise, ExerciseVersion, Submission
from grader.store.models.assignments import Assignment
from grader.store.models.authoring import ExerciseDraft
from grader.store.models.base import now

# In place of a course to copy from: the exercises that ship with the program. No course's slug has a _.
BUNDLED = "_bundled"

_PUBLISHED = (
    select(
        Exercise.slug,
        ExerciseVersion.title,
        ExerciseVersion.files_key,
        select(func.count())
        .where(ExerciseVersion.exercise_id == Exercise.id)
        .correlate(Exercise)
        .scalar_subquery()
        .label("version"),
        exists().where(Submission.exercise_id == Exercise.id).label("has_submissions"),
        Assignment.title.label("assignment"),
        *AVAILABILITY_COLUMNS,
    )
    .join_from(Exercise, ExerciseVersion, CURRENT_VERSION)
    .outerjoin(Assignment, OWN_ASSIGNMENT)
    .order_by(*EXERCISE_ORDER)
)


@dataclass(frozen=True)
class AuthoredExercise:
    slug: str
    title: str
    has_draft: bool
    revision: str  # differs whenever its published files or its draft do
    version: int = 0  # how many times it has been published
    availability: Availability | Literal["unpublished"] = "unpublished"
    assignment: str | None = None  # its title
    has_submissions: bool = False

    @property
    def audience(self) -> str:
        """Who can see it now."""
        assignment = f"its assignment, \u201c{self.assignment}\u201d"
        return {
            "unpublished": "Only authors can see it, since it has not been published.",
            "unassigned": "Only staff can see it, until it is in an assignment or open for practice.",
            "practice": "Every student in the course can see it now, for practice.",
            "draft": f"Only staff can see it, since {assignment}, is a draft.",
            "unopened": f"Only staff can see it until {assignment}, opens.",
            "open": f"Every student in the course can see it now, in {assignment}.",
        }[self.availability]


@dataclass(frozen=True)
class ExerciseDraftView:
    """With no draft, the files are the published ones."""

    exercise: AuthoredExercise
    files: Files
    revision: int
    base_version: int  # the version that it was begun from
    practice: bool | None  # what publishing it will change practice to, if anything

    @property
    def is_behind(self) -> bool:
        return self.base_version != self.exercise.version

    @property
    def is_ticked(self) -> bool:
        return self.exercise.availability == "practice" if self.practice is None else self.practice


@dataclass(frozen=True)
class PracticeTick:
    shown: bool  # when the form was drawn
    sent: bool


@dataclass(frozen=True)
class CopySource:
    course: str
    title: str
    exercises: list[tuple[str, str]]  # slug and title


def list_authored(course: CourseAccess) -> list[AuthoredExercise]:
    course.require("author")
    with course.context.reading() as session:
        return _authored(session, course.id)


def get_exercise(course: CourseAccess, slug: str) -> AuthoredExercise:
    course.require("author")
    with course.context.reading() as session:
        return find_authored(session, course.id, slug)


def get_draft(course: CourseAccess, slug: str) -> ExerciseDraftView:
    course.require("author")
    with course.context.reading() as session:
        return draft_in(session, course.id, slug)


def get_provided(course: CourseAccess, slug: str, path: str) -> Download:
    """One of the draft's provided files."""
    return download_from(provided_among(get_draft(course, slug).files), path)


def get_draft_file(course: CourseAccess, slug: str, path: str) -> Content:
    if (data := get_draft(course, slug).files.get(path)) is None:
        raise NotFound("The draft has no such file.")
    return data


def get_published(course: CourseAccess, slug: str) -> tuple[AuthoredExercise, Files]:
    course.require("author")
    with course.context.reading() as session:
        if (files := published_files(session, course.id, slug)) is None:
            raise NotFound("No such exercise has been published.")
        return find_authored(session, course.id, slug), files


def copy_sources(course: CourseAccess) -> list[CopySource]:
    """Published exercises that the actor may copy, with this course's first."""
    course.require("author")
    sources = {
        each.id: CopySource(each.slug, each.title, [])
        for each in sorted(
            list_courses(course.context, course.actor), key=lambda each: each.slug != course.slug
        )
        if "author" in each.rights
    }
    query = (
        select(Exercise.course_id, Exercise.slug, ExerciseVersion.title)
        .join_from(Exercise, ExerciseVersion, CURRENT_VERSION)
        .where(Exercise.course_id.in_(sources))
        .order_by(*EXERCISE_ORDER)
    )
    with course.context.reading() as session:
        for course_id, slug, title in session.execute(query):
            sources[course_id].exercises.append((slug, title))
    return [*sources.values(), CopySource(BUNDLED, "Bundled with Grader", list(_bundled_titles()))]


@cache
def _bundled_titles() -> tuple[tuple[str, str], ...]:
    """By slug, of those that have their packages here."""
    titles = []
    for path in find_exercises(EXERCISES):
        manifest = parse_manifest((path / MANIFEST).read_text(encoding="utf-8"))
        with suppress(LacksPackages):
            usable_packages(manifest)
            titles.append((path.name, manifest.title))
    return tuple(titles)


def create_draft(
    course: CourseAccess, slug: str, copy_of: tuple[str, str] | None = None
) -> ExerciseDraftView:
    """`copy_of` is a course, or BUNDLED, and a published exercise in it."""
    course.require("author")
    require_slug(slug)
    files, secret = (
        _original(course, *copy_of) if copy_of else (checked_files(new_exercise(slug).items()), None)
    )
    with course.locked() as session:
        if _authored(session, course.id, slug):
            raise Invalid("slug", f"This course has an exercise named {slug} already. Choose another slug.")
        store_draft(session, course.id, slug, files)
        if secret:
            session.get_one(ExerciseDraft, (course.id, slug)).secret = secret
        course.audit(session, f"began the exercise {slug}")
        return draft_in(session, course.id, slug)


def save_draft(
    course: CourseAccess, slug: str, files: Files, revision: int, tick: PracticeTick | None = None
) -> ExerciseDraftView:
    """`revision` is the one that these files were made from. They need not be sound, but bad names or too
    many bytes raise BrokenExercise.
    """
    course.require("author")
    files = checked_files(files.items())
    blobs.write(course.context.writing, files.values())
    with course.locked() as session:
        draft = draft_in(session, course.id, slug)
        edited = replace(draft, files=files, practice=_practice_after(draft, tick))
        if edited == draft:
            return draft
        require_revision(draft, revision, edited)
        store_draft(session, course.id, slug, files).practice = edited.practice
        session.flush()
        return draft_in(session, course.id, slug)


def discard_draft(course: CourseAccess, slug: str, revision: int) -> None:
    """Go back to the published version."""
    course.require("author")
    with course.locked() as session:
        draft = draft_in(session, course.id, slug)
        if (files := published_files(session, course.id, slug)) is None:
            raise Conflict("It has never been published, so there is nothing to go back to.")
        if (edited := replace(draft, files=files, practice=None)) == draft:
            return
        require_revision(draft, revision, edited)
        store_draft(session, course.id, slug, files).practice = None
        course.audit(session, f"discarded the draft of {slug}")


def require_slug(slug: str) -> None:
    if not is_slug(slug):
        raise Invalid("slug", SLUG_RULE)


def require_revision(draft: ExerciseDraftView, revision: int, edited: ExerciseDraftView) -> None:
    if revision != draft.revision:
        theirs, yours = ({"Open for practice": "yes" if side.is_ticked else "no"} for side in (draft, edited))
        raise EditConflict(
            "Someone changed this exercise after you opened it, here or in another tab.",
            str(draft.revision),
            compare(theirs, yours) + compare_files(draft.files, edited.files),
        )


def files_id(files_key: bytes) -> str:
    return files_key[:8].hex()


def published_part(revision: str) -> str:
    """An exercise's revision is the `files_id` of what is published, a dot, and its draft's revision."""
    return revision.partition(".")[0]


def find_authored(session: Session, course_id: int, slug: str) -> AuthoredExercise:
    if not is_line(slug) or not (found := _authored(session, course_id, slug)):
        raise NotFound("There is no such exercise.")
    return found[0]


def draft_in(session: Session, course_id: int, slug: str) -> ExerciseDraftView:
    exercise = find_authored(session, course_id, slug)
    columns = select(
        ExerciseDraft.revision, ExerciseDraft.files, ExerciseDraft.base_version, ExerciseDraft.practice
    )
    row = session.execute(columns.filter_by(course_id=course_id, slug=slug)).first()
    practice = _if_a_change(exercise, row.practice if row else None)
    if row and row.files is not None:
        return ExerciseDraftView(
            exercise, parts.unpack_in(session, row.files), row.revision, row.base_version, practice
        )
    files = published_files(session, course_id, slug) or {}
    return ExerciseDraftView(exercise, files, row.revision if row else 0, exercise.version, practice)


def published_files(session: Session, course_id: int, slug: str) -> Files | None:
    query = (
        select(ExerciseVersion.files_key)
        .join_from(Exercise, ExerciseVersion, CURRENT_VERSION)
        .where(Exercise.course_id == course_id, Exercise.slug == slug)
    )
    key = session.scalar(query) if is_line(slug) else None
    return None if key is None else dict(parts.read(session, key))


def store_draft(
    session: Session, course_id: int, slug: str, files: Files, base_version: int | None = None
) -> ExerciseDraft:
    """Files that equal the published ones are no draft. `base_version` is for files from outside."""
    found = _authored(session, course_id, slug)
    row = next_revision(session, course_id, slug)
    if base_version is not None:
        row.base_version = base_version
    elif not found or not found[0].has_draft:
        row.base_version = found[0].version if found else 0
    is_draft = files != published_files(session, course_id, slug)
    row.files, row.title = (parts.pack(files), title_of(files)) if is_draft else (None, None)
    blobs.hold_for_draft(session, course_id, slug, files.values())
    session.flush()
    return row


def next_revision(session: Session, course_id: int, slug: str) -> ExerciseDraft:
    """Whoever has the exercise open in the editor is now told that it has changed."""
    if not (row := session.get(ExerciseDraft, (course_id, slug))):
        session.add(row := ExerciseDraft(course_id=course_id, slug=slug, revision=0, secret=new_token()))
    row.revision += 1
    return row


def _authored(session: Session, course_id: int, slug: str | None = None) -> list[AuthoredExercise]:
    published = _PUBLISHED.where(Exercise.course_id == course_id)
    has_files = ExerciseDraft.files.is_not(None).label("has_files")
    drafts = select(ExerciseDraft.slug, ExerciseDraft.title, ExerciseDraft.revision, has_files)
    drafts = drafts.filter_by(course_id=course_id).order_by(ExerciseDraft.slug)
    if slug is not None:
        published, drafts = published.where(Exercise.slug == slug), drafts.filter_by(slug=slug)
    rows, at = session.execute(drafts).all(), now()
    titles = {row.slug: row.title for row in rows if row.has_files}
    revisions = {row.slug: row.revision for row in rows}
    found = {
        row.slug: AuthoredExercise(
            row.slug,
            row.title,
            row.slug in titles,
            f"{files_id(row.files_key)}.{revisions.get(row.slug, 0)}",
            row.version,
            availability_of(row, at),
            row.assignment,
            row.has_submissions,
        )
        for row in session.execute(published)
    }
    unpublished = [
        AuthoredExercise(name, title or name, True, f"{NOTHING}.{revisions[name]}")
        for name, title in titles.items()
        if name not in found
    ]
    return [*found.values(), *unpublished]


def _practice_after(draft: ExerciseDraftView, tick: PracticeTick | None) -> bool | None:
    if tick is None:
        return draft.practice
    # A tick that was left alone may be out of date, so it asks for nothing new.
    is_wanted = tick.sent != tick.shown or tick.sent == draft.practice
    return _if_a_change(draft.exercise, tick.sent if is_wanted else None)


def _if_a_change(exercise: AuthoredExercise, practice: bool | None) -> bool | None:
    return None if exercise.assignment or practice == (exercise.availability == "practice") else practice


def _original(course: CourseAccess, source: str, slug: str) -> tuple[Files, str | None]:
    """Its files, and the secret of its hidden inputs."""
    if source != BUNDLED:
        home = get_course(course.context, course.actor, source)
        _, files = get_published(home, slug)
        with course.context.reading() as session:
            return files, secret_of(session, home.id, slug)
    if not is_slug(slug) or not (EXERCISES / slug).is_dir():
        raise NotFound("There is no such bundled exercise.")
    return read_folder(EXERCISES / slug), None

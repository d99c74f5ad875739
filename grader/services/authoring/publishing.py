"""Checking, trying and publishing exercises.

What is wrong with an exercise's files is raised as BrokenExercise, which lists it by file and case.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from grader.engine.building.archive import read_zip
from grader.engine.building.files import SOLUTION
from grader.engine.building.findings import Review
from grader.engine.building.paths import SLUG_RULE, checked_files, is_slug
from grader.engine.building.problems import BrokenExercise, Problem
from grader.engine.building.review import review
from grader.engine.grading.grade import grade
from grader.engine.model.lesson import Lab, Question, WorkedSolution
from grader.engine.model.report import Report, student_view
from grader.services.access.course_access import CourseAccess
from grader.services.authoring import editing
from grader.services.authoring.editing import AuthoredExercise, Files
from grader.services.authoring.regrades import is_behind
from grader.services.core.builds import BUILD_SECONDS, OutOfTime
from grader.services.core.errors import Conflict, NotFound, Throttled
from grader.services.exercises.exercises import add_version, exercise_in
from grader.services.exercises.hidden_draws import Built, build_version, is_published
from grader.services.exercises.lessons import LessonView, lesson_view
from grader.services.exercises.proofs import hold_on
from grader.services.marks import marks
from grader.services.queue.lanes import move_held_jobs
from grader.store.models import Exercise
from grader.store.models.authoring import ExerciseDraft


@dataclass(frozen=True)
class Trial:
    """The lesson as a student would get it with everything open and, if code was sent, their report."""

    lesson: LessonView
    solution: WorkedSolution | None
    quiz: tuple[Question, ...]  # with its answers
    report: Report | None


@dataclass(frozen=True)
class Publication:
    exercise: AuthoredExercise
    changed: bool  # whether there is a new version
    is_owed_a_regrade: bool


@dataclass(frozen=True)
class ImportedExercise:
    slug: str
    outcome: Literal["published", "unchanged", "draft", "refused"]
    problems: tuple[Problem, ...] = ()


def check_files(course: CourseAccess, slug: str, files: Files) -> Review:
    course.require("author")
    editing.require_slug(slug)
    with course.context.builds.turn() as sandbox:
        built = build_version(course.context, sandbox, course.id, slug, files).exercise
        try:
            return review(sandbox, built, files)
        except OutOfTime:
            warning = Problem(
                SOLUTION, "The exercise is sound, but too slow for its cases to be tested here."
            )
            return Review(len(built.cases), len(built.mistakes), [warning])


def try_draft(
    course: CourseAccess, slug: str, make_source: Callable[[Lab | None], bytes] | None = None
) -> Trial:
    """Nothing is stored. `make_source` gives the code to grade, which in a lab is made from its sliders."""
    files = editing.get_draft(course, slug).files
    with course.context.builds.turn() as sandbox:
        built = build_version(course.context, sandbox, course.id, slug, files).exercise
        report = student_view(grade(sandbox, built, make_source(built.lesson.lab))) if make_source else None
    lesson = lesson_view(slug, built, hints_opened=len(built.lesson.hints), solution_shut=None)
    return Trial(lesson, built.lesson.solution, built.lesson.quiz, report)


def publish_draft(
    course: CourseAccess, slug: str, revision: int, *, practice: bool | None = None
) -> Publication:
    """`practice` opens it to students while it is in no assignment. None leaves that as it is."""
    draft = editing.get_draft(course, slug)
    editing.require_revision(draft, revision)
    return _publish(course, slug, draft.files, practice, revision)


def publish_files(
    course: CourseAccess, slug: str, files: Files, *, practice: bool | None = None
) -> Publication:
    """A draft that differs stays, and its editor is told that it is behind."""
    return _publish(course, slug, checked_files(files.items()), practice, None)


def rebuild(course: CourseAccess, slug: str) -> Publication:
    """Publish the published files again, with today's packages and with secret hidden inputs.

    If it has both already, and comes out the same, there is no new version.
    """
    exercise, files = editing.get_published(course, slug)
    return _publish(course, slug, files, None, None, rebuilt_version=exercise.version)


def import_zip(
    course: CourseAccess, data: bytes, name: str, *, publish: bool = False, replace_drafts: bool = False
) -> list[ImportedExercise]:
    """Each exercise becomes a draft. `name` is the slug of one that is in no folder."""
    course.require("author")
    deadline, results = time.monotonic() + BUILD_SECONDS, []
    for slug, files in read_zip(data, name).items():
        result, revision = _import(course, slug, files, replace_drafts)
        if publish and result.outcome == "draft":
            try:
                if time.monotonic() > deadline:
                    raise Throttled("There was no time left to check it. Publish it from the editor.", 0)
                _publish(course, slug, files, None, revision)
                result = replace(result, outcome="published")
            except BrokenExercise as broken:
                result = replace(result, problems=broken.problems)
            except (Throttled, Conflict) as refusal:
                result = replace(result, problems=(Problem(slug, str(refusal)),))
        results.append(result)
    return results


def _import(
    course: CourseAccess, slug: str, files: Files, replace_drafts: bool
) -> tuple[ImportedExercise, int]:
    """With the draft's revision."""
    if not is_slug(slug):
        return ImportedExercise(slug, "refused", (Problem(slug, f"Rename this folder. {SLUG_RULE}"),)), 0
    with course.locked() as session:
        try:
            before = editing.draft_in(session, course.id, slug)
        except NotFound:
            before = None
        if not before or before.files != files:
            if before and before.exercise.has_draft and not replace_drafts:
                message = "It has a draft here, which this would replace."
                return ImportedExercise(slug, "refused", (Problem(slug, message),)), 0
            editing.store_draft(session, course.id, slug, files)
            course.audit(session, f"uploaded the exercise {slug}")
        draft = editing.draft_in(session, course.id, slug)
    return ImportedExercise(slug, "draft" if draft.exercise.has_draft else "unchanged"), draft.revision


def _publish(
    course: CourseAccess,
    slug: str,
    files: Files,
    practice: bool | None,
    revision: int | None,
    rebuilt_version: int | None = None,
) -> Publication:
    course.require("author")
    editing.require_slug(slug)
    is_rebuild = rebuilt_version is not None
    with course.context.builds.turn() as sandbox:
        built = build_version(course.context, sandbox, course.id, slug, files, redraw=is_rebuild)
    is_held = hold_on(course, slug) is not None
    with course.locked() as session:
        if revision is not None:  # Someone may have saved during the build.
            editing.require_revision(editing.draft_in(session, course.id, slug), revision)
        is_edit = files != editing.published_files(session, course.id, slug)
        if is_edit and is_rebuild:
            raise Conflict("Someone published this exercise during the rebuild.")
        changed = is_edit or is_held
        if is_rebuild:  # Another may have been first, as after a double click, and with another secret.
            is_first = editing.find_authored(session, course.id, slug).version == rebuilt_version
            changed = is_first and (is_held or not is_published(session, course.id, slug, built))
        if changed:
            _add_version(session, course, slug, files, built, is_edit)
        exercise = session.scalars(select(Exercise).filter_by(course_id=course.id, slug=slug)).one()
        if practice is not None and practice != exercise.is_practice:
            exercise.is_practice = practice
            action = f"{'opened' if practice else 'closed'} {slug} for practice"
            course.audit(session, action, exercise_id=exercise.id)
        session.flush()
        published = editing.find_authored(session, course.id, slug)
        behind = is_behind(exercise_in(session, course, slug))
    with course.context.reading() as session:
        return Publication(published, changed, session.scalars(select(exists().where(behind))).one())


def _add_version(
    session: Session, course: CourseAccess, slug: str, files: Files, built: Built, is_edit: bool
) -> None:
    exercise_id = add_version(session, course.id, slug, files, built.exercise, built.secret).id
    marks.lock(session, exercise_id)  # as a regrade does, which moves jobs too
    move_held_jobs(session, exercise_id)
    row = session.get(ExerciseDraft, (course.id, slug))
    if is_edit:
        row = editing.next_revision(session, course.id, slug)
    elif row:  # Neither a draft nor an open editor lacks anything that this version has.
        row.base_version += 1
    session.flush()
    draft = editing.draft_in(session, course.id, slug)
    if row and draft.files == files:
        row.files = row.title = None
    version = draft.exercise.version
    action = f"published version {version} of {slug}" if is_edit else f"rebuilt {slug} as version {version}"
    course.audit(session, action, exercise_id=exercise_id)

"""Grading earlier submissions again: starting a preview, and applying or discarding it.

A preview's results are stored but count for nothing. Each step holds the lock on the exercise's marks,
which a grader shares as it stores a result.
"""

from sqlalchemy import ColumnElement, and_, delete, exists, func, or_, select, update
from sqlalchemy.orm import Session, aliased

from grader.engine.model.plurals import count
from grader.engine.model.report import Report
from grader.services.access.course_access import CourseAccess
from grader.services.core.errors import Conflict, NotFound
from grader.services.core.text import is_id
from grader.services.exercises.exercises import ExerciseAccess, exercise_in, get_exercise
from grader.services.exercises.versions import outdated_by
from grader.services.marks import marks
from grader.services.outbox.outbox import ExerciseOutbox
from grader.services.queue import lanes
from grader.store.models import Job, Result, Submission
from grader.store.models.regrades import PreviewedResult, Regrade
from grader.store.models.submissions import IS_GRADER_ERROR, IS_WITHHELD
from grader.store.transaction import Transaction

_REPORTS_AT_ONCE = 200
_counting = aliased(Result)
_HAS_JOB = exists().where(Job.submission_id == Submission.id)


def _is_outdated(exercise: ExerciseAccess) -> ColumnElement[bool]:
    """Of a submission: the result that counts is from a version that graded otherwise."""
    # The index on a result's version answers this, so no report is touched.
    results = select(_counting.id).where(_counting.version_id.in_(outdated_by(exercise.version_id)))
    return Submission.result_id.in_(results)


def is_stale(session: Session, exercise: ExerciseAccess, regrade: Regrade) -> bool:
    return regrade.version_id in session.scalars(outdated_by(exercise.version_id)).all()


def is_owed_a_regrade(course: CourseAccess, slug: str) -> bool:
    with course.context.reading() as session:
        return session.scalars(select(exists().where(is_behind(exercise_in(session, course, slug))))).one()


def is_behind(exercise: ExerciseAccess) -> ColumnElement[bool]:
    """Of a submission: it is outdated, or is waiting to be graded against such a version."""
    waits = exists().where(
        Job.submission_id == Submission.id, Job.version_id.in_(outdated_by(exercise.version_id))
    )
    return and_(Submission.exercise_id == exercise.id, or_(waits, _is_outdated(exercise) & ~_HAS_JOB))


def to_regrade(exercise: ExerciseAccess, *, only_errors: bool) -> ColumnElement[bool]:
    """Of a submission. One that has a job is on its way to another result already."""
    return and_(
        Submission.exercise_id == exercise.id,
        IS_GRADER_ERROR if only_errors else or_(IS_GRADER_ERROR, _is_outdated(exercise)),
        ~_HAS_JOB,
    )


def previewed(regrade_id: int) -> ColumnElement[bool]:
    """Of a result."""
    ids = select(PreviewedResult.result_id).filter_by(regrade_id=regrade_id)
    # The bound is redundant, but without it PostgreSQL may walk through every earlier result to get there.
    first = ids.with_only_columns(func.min(PreviewedResult.result_id)).scalar_subquery()
    return and_(Result.id.in_(ids), Result.id >= first)


def find_for_regrading(course: CourseAccess, slug: str) -> ExerciseAccess:
    course.require("author", "read")
    return get_exercise(course, slug)


def start(course: CourseAccess, slug: str, *, only_errors: bool = False) -> int:
    """Gives the preview's id. It replaces one that is stale."""
    exercise_id = find_for_regrading(course, slug).id
    with course.context.writing() as session:
        marks.lock(session, exercise_id)
        exercise = exercise_in(session, course, slug)  # It may have been published meanwhile.
        if earlier := session.scalar(select(Regrade).filter_by(exercise_id=exercise_id)):
            if not is_stale(session, exercise, earlier):
                raise Conflict("This exercise has a preview already. Apply or discard that one first.")
            _drop(session, earlier.id)
        regrade = Regrade(exercise_id=exercise_id, version_id=exercise.version_id, only_errors=only_errors)
        session.add(regrade)
        session.flush()
        chosen = to_regrade(exercise, only_errors=only_errors)
        queued = lanes.enqueue_regrades(session, chosen, exercise.version_id, regrade.id)
        if not queued and (
            only_errors or not session.scalar(select(Submission.id).where(is_behind(exercise)))
        ):
            raise Conflict("There is nothing to grade again.")
        _record(session, exercise, f"previewed a regrade of {count(queued, 'submission')}")
    return regrade.id


def apply(course: CourseAccess, slug: str, regrade_id: int) -> int:
    """Make the previewed results count, and give their number. What the preview missed is queued."""
    exercise_id = find_for_regrading(course, slug).id
    with course.context.writing() as session:
        regrade = _locked(session, exercise_id, regrade_id)
        exercise = exercise_in(session, course, slug)
        if is_stale(session, exercise, regrade):
            raise Conflict("The exercise was published again since this preview. Start a new one.")
        if session.scalar(select(exists().where(Job.regrade_id == regrade_id))):
            raise Conflict("The preview is not finished yet.")
        counted = _count_previewed(session, exercise, regrade_id)
        marks.refresh(session, exercise_id)
        if not regrade.only_errors:
            _catch_up(session, exercise, regrade_id)
        _refresh_visible(session, exercise, regrade_id)
        _drop(session, regrade_id, Result.verdict == "grader_error")
        _record(session, exercise, f"applied a regrade of {count(counted, 'submission')}")
    return counted


def discard(course: CourseAccess, slug: str, regrade_id: int) -> None:
    exercise = find_for_regrading(course, slug)
    with course.context.writing() as session:
        _drop(session, _locked(session, exercise.id, regrade_id).id)
        _record(session, exercise, "discarded a regrade")


def _locked(session: Session, exercise_id: int, regrade_id: int) -> Regrade:
    marks.lock(session, exercise_id)
    query = select(Regrade).filter_by(id=regrade_id, exercise_id=exercise_id)
    if not (is_id(regrade_id) and (regrade := session.scalar(query))):
        raise NotFound("There is no such preview. It may have been applied or discarded already.")
    return regrade


def _count_previewed(session: Transaction, exercise: ExerciseAccess, regrade_id: int) -> int:
    real = previewed(regrade_id), Result.verdict != "grader_error"
    point = update(Submission).values(result_id=Result.id, verdict=Result.verdict, score=Result.score)
    counted = session.connection().execute(point.where(Submission.id == Result.submission_id, *real)).rowcount
    if (outbox := ExerciseOutbox(session, exercise.id)).wants_results:
        reports = select(Result.submission_id, Result.report).where(*real).order_by(Result.id)
        for rows in session.execute(reports.execution_options(yield_per=_REPORTS_AT_ONCE)).partitions():
            batch = {submission_id: Report.model_validate(report) for submission_id, report in rows}
            outbox.results_counted(batch)
    return counted


def _catch_up(session: Session, exercise: ExerciseAccess, regrade_id: int) -> None:
    """These count as each is graded. One that the grader failed on in the preview stays as it was shown."""
    lanes.start_over(session, exercise.id, exercise.version_id)
    missed = Submission.id.not_in(select(Result.submission_id).where(previewed(regrade_id)))
    lanes.enqueue_regrades(session, to_regrade(exercise, only_errors=False) & missed, exercise.version_id)


def _refresh_visible(session: Session, exercise: ExerciseAccess, regrade_id: int) -> None:
    """Where results are withheld, graders then bring the reports that students see up to date."""
    counted = Submission.result_id.in_(select(Result.id).where(previewed(regrade_id)))
    chosen = and_(Submission.exercise_id == exercise.id, IS_WITHHELD, counted, ~_HAS_JOB)
    # That of the preview, which a later version that grades alike may have replaced.
    version_id = session.scalars(select(Regrade.version_id).filter_by(id=regrade_id)).one()
    lanes.enqueue_regrades(session, chosen, version_id)


def _drop(session: Session, regrade_id: int, *only: ColumnElement[bool]) -> None:
    """With its jobs, and its results, or else they would pass for ones that once counted."""
    session.connection().execute(delete(Result).where(previewed(regrade_id), *only))
    session.connection().execute(delete(Regrade).filter_by(id=regrade_id))


def _record(session: Session, exercise: ExerciseAccess, action: str) -> None:
    exercise.course.audit(session, action, exercise_id=exercise.id)

"""A course's exercises, and their versions."""

from dataclasses import dataclass

import msgpack
from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session, aliased

from grader.judging.exercise import Exercise as BuiltExercise
from grader.services.access import Actor, Rights, rights_of
from grader.services.context import Context
from grader.services.courses import OWN_ENROLMENT, get_course
from grader.services.errors import NotFound
from grader.services.text import is_line
from grader.store.models import Course, Enrolment, Exercise, ExerciseVersion, Submission

_any_version = aliased(ExerciseVersion)
# Joins an exercise to its current version.
CURRENT_VERSION = ExerciseVersion.id == (
    select(func.max(_any_version.id))
    .where(_any_version.exercise_id == Exercise.id)
    .correlate(Exercise)
    .scalar_subquery()
)
_FIND = (
    select(
        Exercise.id,
        Exercise.course_id,
        ExerciseVersion.id.label("version_id"),
        ExerciseVersion.title,
        Enrolment.id.label("enrolment_id"),
        Enrolment.role,
    )
    .join_from(Course, Exercise)
    .join(ExerciseVersion, CURRENT_VERSION)
    .outerjoin(Enrolment, OWN_ENROLMENT)
    .where(Course.slug == bindparam("course"), Exercise.slug == bindparam("slug"))
)


@dataclass(frozen=True)
class ExerciseSummary:
    slug: str
    title: str
    best_score: float | None  # the actor's own


@dataclass(frozen=True)
class ExerciseView:
    """The task. What a student opens step by step is in `lessons`."""

    slug: str
    title: str
    statement: str  # Markdown
    starter: str
    version_id: int


@dataclass(frozen=True)
class FoundExercise:
    """An exercise that the actor may use, and where they stand in its course."""

    id: int
    course_id: int
    version_id: int
    title: str
    enrolment_id: int | None
    rights: Rights


def list_exercises(context: Context, actor: Actor, course: str) -> list[ExerciseSummary]:
    course_id = get_course(context, actor, course).id
    own_best = (
        select(func.max(Submission.score))
        .join_from(Enrolment, Submission)
        .where(Enrolment.user_id == actor.user_id, Enrolment.course_id == course_id)
        .where(Submission.exercise_id == Exercise.id)
        .scalar_subquery()
    )
    query = (
        select(Exercise.slug, ExerciseVersion.title, own_best)
        .join_from(Exercise, ExerciseVersion, CURRENT_VERSION)
        .where(Exercise.course_id == course_id)
        .order_by(Exercise.position.nulls_last(), Exercise.id)
    )
    with context.reading() as session:
        return [ExerciseSummary(*row) for row in session.execute(query)]


def get_exercise(context: Context, actor: Actor, course: str, slug: str) -> ExerciseView:
    with context.reading() as session:
        version_id = find_exercise(session, actor, course, slug).version_id
    built = context.built_exercise(version_id)
    return ExerciseView(slug, built.title, built.statement, built.starter, version_id)


def find_exercise(session: Session, actor: Actor, course: str, slug: str) -> FoundExercise:
    names = {"course": course, "slug": slug, "user_id": actor.user_id}
    row = session.execute(_FIND, names).first() if is_line(course) and is_line(slug) else None
    if not row or not (rights := rights_of(actor, row.course_id, row.role)):
        raise NotFound("There is no such exercise, or you are not in its course.")
    return FoundExercise(row.id, row.course_id, row.version_id, row.title, row.enrolment_id, rights)


def add_version(
    session: Session, course_id: int, slug: str, files: dict[str, bytes], built: BuiltExercise
) -> Exercise:
    """Make this the exercise's current version, creating the exercise if it is new."""
    exercise = session.scalar(select(Exercise).filter_by(course_id=course_id, slug=slug))
    if not exercise:
        exercise = Exercise(course_id=course_id, slug=slug)
        session.add(exercise)
        session.flush()
    session.add(
        ExerciseVersion(
            exercise_id=exercise.id, title=built.title, files=msgpack.packb(files), built=built.to_bytes()
        )
    )
    return exercise

"""The order of a course's exercises, and which of those in no assignment are open for practice."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader.services.access.course_access import CourseAccess
from grader.services.core.errors import Invalid
from grader.services.core.revisions import require_revision, revision_of
from grader.services.exercises.availability import OWN_ASSIGNMENT
from grader.services.exercises.exercises import CURRENT_VERSION, EXERCISE_ORDER
from grader.store.models import Exercise, ExerciseVersion
from grader.store.models.assignments import Assignment
from grader.store.models.authoring import ExerciseDraft


@dataclass(frozen=True)
class ArrangedExercise:
    slug: str
    title: str
    points: float
    is_practice: bool
    assignment_id: int | None
    assignment_title: str | None


@dataclass(frozen=True)
class Arrangement:
    exercises: tuple[ArrangedExercise, ...]

    @property
    def order(self) -> list[str]:
        return [exercise.slug for exercise in self.exercises]

    @property
    def unassigned(self) -> list[ArrangedExercise]:
        return [exercise for exercise in self.exercises if exercise.assignment_id is None]

    @property
    def practice(self) -> set[str]:
        return {exercise.slug for exercise in self.unassigned if exercise.is_practice}

    @property
    def revision(self) -> str:
        return revision_of((self.order, sorted(self.practice)))


def get_arrangement(course: CourseAccess) -> Arrangement:
    course.require("read")
    with course.context.reading() as session:
        return _read(session, course)


def arrange(
    course: CourseAccess,
    *,
    order: Sequence[str] = (),
    practice: Collection[str] | None = None,
    revision: str | None = None,
) -> Arrangement:
    """Both take slugs. Exercises that `order` leaves out follow it, and `practice` names all that are.

    Given the `revision` that was read, it undoes no change made since.
    """
    course.require("author")
    with course.locked() as session:
        before = _read(session, course)
        practice = before.practice if practice is None else set(practice)
        _check(before, order, practice)
        order = list(dict.fromkeys([*order, *before.order]))
        changes = ["reordered the exercises"] if order != before.order else []
        changes += [f"opened {slug} for practice" for slug in sorted(practice - before.practice)]
        changes += [f"took {slug} out of practice" for slug in sorted(before.practice - practice)]
        if not changes:
            return before
        theirs, yours = _in_words(before.order, before.practice), _in_words(order, practice)
        require_revision(revision, before.revision, "the list of exercises", theirs, yours)
        # This is a later decision than any tick that waits in a draft.
        drafts = update(ExerciseDraft).filter_by(course_id=course.id)
        session.execute(
            drafts.where(ExerciseDraft.slug.in_(practice ^ before.practice)).values(practice=None)
        )
        for position, slug in enumerate(order):
            exercise = update(Exercise).filter_by(course_id=course.id, slug=slug)
            session.execute(exercise.values(position=position, is_practice=slug in practice))
        course.audit(session, "; ".join(changes))
        return _read(session, course)


def _in_words(order: Sequence[str], practice: set[str]) -> dict[str, str]:
    return {"Order": "\n".join(order), "Open for practice": ", ".join(sorted(practice))}


def _check(current: Arrangement, order: Sequence[str], practice: set[str]) -> None:
    for field, slugs in ("order", set(order)), ("practice", practice):
        if unknown := slugs.difference(current.order):
            raise Invalid(field, f"This course has no exercise {min(unknown)[:100]!r}.")
    if len(set(order)) < len(order):
        raise Invalid("order", "Name each exercise only once.")
    if assigned := practice - {exercise.slug for exercise in current.unassigned}:
        raise Invalid("practice", f"{min(assigned)} is in an assignment, whose dates say when it is open.")


def _read(session: Session, course: CourseAccess) -> Arrangement:
    query = (
        select(Exercise.slug, ExerciseVersion.title, Exercise.points, Exercise.is_practice)
        .add_columns(Assignment.id, Assignment.title)
        .join_from(Exercise, ExerciseVersion, CURRENT_VERSION)
        .outerjoin(Assignment, OWN_ASSIGNMENT)
        .where(Exercise.course_id == course.id)
        .order_by(*EXERCISE_ORDER)
    )
    return Arrangement(tuple(ArrangedExercise(*row) for row in session.execute(query)))

"""What an instructor does to a whole class. Each task gives the seconds that it took."""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import func, select

from benchmarks.scale_seed import PREVIEWED, SENT_ONCE, copy_version, slug_of
from grader.services.access.course_access import get_course
from grader.services.access.rights import Actor
from grader.services.accounts import invitations
from grader.services.assignments import assignments
from grader.services.authoring import regrade_status, regrades
from grader.services.core.context import Context
from grader.services.courses import course_admin, course_removal
from grader.services.exercises.exercises import exercise_in
from grader.services.people.roster import importing
from grader.store.models import Job, Submission


class Tasks:
    def __init__(self, context: Context, instructor: Actor, course: str, students: int) -> None:
        self._context, self._students = context, students
        self._course = get_course(context, instructor, course)

    def invite_unclaimed(self) -> float:
        return _seconds(
            lambda: _check(len(invitations.invite_unclaimed(self._course)) == self._students // 2)
        )

    def move_deadline(self) -> float:
        old = assignments.list_assignments(self._course)[-2]
        plan = replace(old.settings, due_at=old.settings.due_at - timedelta(days=2))
        points = {exercise.slug: exercise.points for exercise in old.exercises}
        return _seconds(lambda: assignments.update_assignment(self._course, old.id, plan, points))

    def import_roster(self, *, new: bool) -> float:
        """A preview and its import: of a new class, or of a new name and section for everyone."""
        course = self._course
        if new:
            course = course_admin.create_course(
                self._context, course.actor, title="Roster", slug=f"{course.slug}-roster"
            )
        rows = (f"Pupil {n},student-{n},Group {n % 30}\n" for n in range(self._students))
        file = f"Name,Student ID,Section\n{''.join(rows)}".encode()

        def preview_and_import() -> None:
            fingerprint = importing.preview_roster(course, file).fingerprint
            done = importing.import_roster(course, file, fingerprint=fingerprint)
            _check((done.added if new else done.changed) == self._students)

        return _seconds(preview_and_import)

    def regrade(self) -> float:
        """From the button until the preview is ready. The deployment's own graders do it."""
        slug = slug_of(SENT_ONCE)
        with self._context.writing() as session:
            exercise = exercise_in(session, self._course, slug)
            copy_version(session, exercise.version_id, exercise.id)
        start = time.perf_counter()
        regrades.start(self._course, slug)
        while self._first(select(Job.id).limit(1)):
            _check(time.perf_counter() < start + 300)
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        preview = (status := regrade_status.get_status(self._course, slug)).preview
        _check(preview.done == self._students and not preview.effect.grader_errors)
        _check(not preview.effect.falls and preview.effect.rises <= status.grader_errors)
        return seconds

    def apply_regrade(self) -> float:
        slug = slug_of(PREVIEWED)
        preview = regrade_status.get_status(self._course, slug).preview
        return _seconds(lambda: _check(regrades.apply(self._course, slug, preview.id) == preview.done))

    def delete_course(self) -> float:
        count = select(func.count(Submission.id))
        before = self._first(count)
        seconds = _seconds(lambda: course_admin.delete_course(self._course, confirmation=self._course.slug))
        while course_removal.remove_some(self._context):  # or it would go on behind the next measurement
            pass
        _check(self._first(count) < before)
        return seconds

    def _first(self, query: object) -> int | None:
        with self._context.reading() as session:
            return session.scalar(query)


def _seconds(task: Callable[[], object]) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def _check(holds: bool) -> None:
    if not holds:
        raise AssertionError("The task did not do all that it should have.")

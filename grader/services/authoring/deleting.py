"""Deleting an exercise."""

from sqlalchemy import exists, select

from grader.services.access.course_access import CourseAccess
from grader.services.authoring import editing, history
from grader.services.authoring.file_changes import compare_files
from grader.services.core.errors import Conflict
from grader.services.core.revisions import EditConflict
from grader.services.core.text import new_token
from grader.services.marks import marks
from grader.store.models import Exercise, Submission
from grader.store.models.marks import Override
from grader.store.transaction import Transaction


def delete_exercise(course: CourseAccess, slug: str, revision: str | None = None) -> None:
    """Given the exercise's `revision`, it deletes nothing that was saved or published since."""
    course.require("author")
    with course.locked() as session:
        current = editing.find_authored(session, course.id, slug).revision
        if revision is not None and revision != current:
            raise _changed(session, course.id, slug, revision, current)
        if exercise := session.scalar(select(Exercise).filter_by(course_id=course.id, slug=slug)):
            _delete_published(session, exercise)
        # The row stays, so that an old tab cannot take a new exercise of this name for the one it had open.
        row = editing.next_revision(session, course.id, slug)
        row.files, row.title, row.practice, row.secret = None, None, None, new_token()
        course.audit(session, f"deleted the exercise {slug}")


def _changed(session: Transaction, course_id: int, slug: str, revision: str, current: str) -> EditConflict:
    versions = history.versions_in(session, course_id, slug)
    seen = history.number_of(versions, revision)
    if seen == len(versions):
        what, theirs = "saved a draft of", editing.draft_in(session, course_id, slug).files
    else:
        what, theirs = "published", history.files_of(session, versions, len(versions))
    message = f"Someone {what} this exercise after you opened it, so it was not deleted."
    return EditConflict(message, current, compare_files(theirs, history.files_of(session, versions, seen)))


def _delete_published(session: Transaction, exercise: Exercise) -> None:
    marks.lock(session, exercise.id)
    # This lock waits for a submission that is being stored, and keeps out the next.
    session.refresh(exercise, with_for_update=True)
    for table, what in (Submission, "submissions"), (Override, "marks that staff set"):
        if session.scalar(select(exists().where(table.exercise_id == exercise.id))):
            raise Conflict(f"It has {what}, so it cannot be deleted. Hide it from students instead.")
    marks.reassign(session, exercise, None, exercise.points)  # An LMS may hold its assignment's totals.
    session.delete(exercise)

"""`grader serve` finishes the deletion of a course."""

from grader.services.access.course_access import get_course
from grader.services.courses import course_removal
from grader.services.courses.course_admin import delete_course
from grader.store.models import Course
from tests.fixtures.context import count_rows
from tests.fixtures.processes import wait_until


def test_a_start_removes_what_a_deletion_left(context, classroom, start_serve, monkeypatch):
    monkeypatch.setattr(course_removal, "STEPS_IN_THE_REQUEST", 0)
    delete_course(get_course(context, classroom.instructor, "algebra"), confirmation="algebra")
    assert count_rows(context, Course) == 2
    start_serve(data_dir=context.settings.data_dir)
    wait_until(lambda: count_rows(context, Course) == 1, "the removal")

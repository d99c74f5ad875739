import pytest
from sqlalchemy import event, update

from grader.services.access.course_access import get_course, list_courses
from grader.services.access.rights import Actor, Scope
from grader.services.core.errors import NotFound
from grader.services.submissions.runs import get_run, start_run
from grader.services.submissions.submissions import get_submission
from grader.store.models import Course
from tests.fixtures.pages import EXERCISE


@pytest.mark.parametrize(
    ("right", "is_staff"),
    [("author", True), ("grade", True), ("read", True), ("submit", False), ("people", False)],
)
def test_who_is_staff(context, classroom, right, is_staff):
    token = Actor("Token", False, scope=Scope(classroom.id, frozenset([right])))
    assert get_course(context, token, classroom.slug).is_staff is is_staff


def test_nothing_in_a_course_is_found_once_it_is_marked_as_deleted(context, classroom):
    who = context, classroom.student
    sent, run = classroom.submit(classroom.student, b""), start_run(*who, classroom.slug, "double", b"")
    look_ups = (
        lambda: get_course(*who, classroom.slug),
        lambda: get_submission(*who, sent.id),
        lambda: get_run(*who, run.id),
        lambda: classroom.submit(classroom.student, b""),
    )
    assert all(look_up() for look_up in look_ups)
    with context.writing() as session:
        session.execute(update(Course).filter_by(id=classroom.id).values(is_deleted=True))
    assert list_courses(*who) == []
    for look_up in look_ups:
        with pytest.raises(NotFound):
            look_up()


def test_the_lesson_page_looks_its_exercise_up_once(context, student_tab):
    statements = []
    event.listen(context.database.engine, "before_cursor_execute", lambda *args: statements.append(args[2]))
    assert student_tab.get(EXERCISE).status_code == 200
    assert sum("exercises.slug = " in statement for statement in statements) == 1

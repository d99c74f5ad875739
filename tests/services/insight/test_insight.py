import pytest
from sqlalchemy import update

from grader.services.access.course_access import get_course
from grader.services.authoring import regrades
from grader.services.core.errors import Forbidden, NotFound
from grader.services.exercises import lessons
from grader.services.insight import stuck_groups
from grader.services.insight.insight import Rate, get_insight, get_overview
from grader.services.people import people
from grader.services.submissions.submitting import submit
from grader.store.models import Submission
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.context import RIGHT_SOURCE, SIGMOID_RELU, on_both_databases, starter_exercise
from tests.fixtures.exercises import case, exercise_files
from tests.fixtures.regrades import as_instructor, publish_fix

SQUARES = b'"""You squared it."""\ndef solve(n): return n * n'
WORK = {
    "A": [scoring(4), scoring(1)],
    "B": [scoring(1), b"def solve(:", scoring(2), scoring(4)],
    "C": [scoring(1), scoring(2)],
    "D": [b"\n\ndef solve(k):\n    return [0, 2, 4, 0.0, 0][k]"],  # as scoring(2) does
    "E": [b"def solve(n): return min(2 * n, 4)"],  # fails the same hidden cases, with other values
    "F": [b"def solve(n): return n ** 2"],
    "G": [b"def solve(:"],
}


@pytest.fixture
def taught(classroom, grade_queued):
    classroom.add_exercise("double", DOUBLE | {"mistakes/squares.py": SQUARES})
    for name, sources in WORK.items():
        student = classroom.enrol(name=name)
        for source in sources:
            classroom.submit(student, source)
    gone = classroom.enrol()
    for actor in classroom.instructor, classroom.assistant, gone:
        classroom.submit(actor, scoring(0))
        classroom.submit(actor, scoring(4))
    people.set_removed(as_instructor(classroom)[0], classroom.enrolment_id(gone), True)
    grade_queued()
    return classroom


@on_both_databases
def test_the_figures_are_of_current_students_alone(taught):
    found = get_insight(*as_instructor(taught))
    assert (found.students, len(found.started_at), len(found.solved_at)) == (8, 7, 2)
    assert found.attempts_to_solve == (1, 0, 1)
    assert [(each.first, each.latest) for each in found.cases] == [
        (Rate(first, 6), Rate(latest, 6)) for first, latest in [(1, 1), (2, 1), (5, 5), (5, 5)]
    ]
    assert [
        ([member.name for member in group.members], group.mistake, group.failed_cases)
        for group in found.groups
    ] == [
        (["C", "D"], None, ("case 3", "case 4")),
        (["F"], "squares", ("case 1", "case 3", "case 4")),
        (["E"], None, ("case 3", "case 4")),
        (["G"], None, ()),
    ]
    assert (found.groups[0].source.encode(), found.groups[0].first_failure.returned) == (scoring(2), "0")

    overview = get_overview(as_instructor(taught)[0])
    (row,) = overview.exercises
    assert (overview.students, row.solved, row.attempted, row.attempts) == (8, 2, 6, 10)
    assert row.unsolved == 5  # with G, whose code never ran
    assert row.mean_score == pytest.approx(3.75 / 6)


def test_known_mistakes_with_the_same_advice_are_one_group(context, admin, new_student, grade_queued):
    no_abs = ["[x / (1 + x) for x in xs]", "np.array(xs) / (1 + np.array(xs))"]
    for number, body in enumerate(no_abs * 2 + ["[x + abs(x) for x in xs]"] * 3):
        source = f"import numpy as np\ndef solve(xs): return {body}".encode()
        submit(context, new_student(number), "starter", "softsign", source)
    grade_queued()
    groups = get_insight(get_course(context, admin, "starter"), "softsign").groups
    assert [(group.mistake, len(group.members)) for group in groups] == [("no-abs", 4), ("no-brackets", 3)]


def test_nobody_is_lost_past_the_largest_groups(taught, monkeypatch):
    monkeypatch.setattr(stuck_groups, "MAX_GROUPS", 1)
    found = get_insight(*as_instructor(taught))
    assert (len(found.groups), [member.name for member in found.ungrouped]) == (1, ["F", "E", "G"])


def test_a_new_case_has_no_rate_until_it_is_run(taught):
    taught.add_exercise(
        "double", exercise_files(case("case 3", "solve(3)", returns="6"), case("new", returns="0"))
    )
    assert [each.first for each in get_insight(*as_instructor(taught)).cases] == [Rate(5, 6), Rate(0, 0)]


def test_a_regrade_shows_once_it_is_applied(taught, grade_queued):
    publish_fix(taught)
    before = get_insight(*as_instructor(taught))
    regrade_id = regrades.start(*as_instructor(taught))
    grade_queued()
    assert get_insight(*as_instructor(taught)) == before
    regrades.apply(*as_instructor(taught), regrade_id)
    groups = get_insight(*as_instructor(taught)).groups
    assert sorted(member.name for group in groups for member in group.members) == ["A", "E", "F", "G"]


def test_hints_and_work_that_has_no_real_result(context, admin, new_student, grade_queued):
    keen, shy = new_student(1), new_student(2)
    for actor, number in (keen, 1), (keen, 2), (shy, 1), (admin, 1):
        lessons.open_hint(starter_exercise(context, actor), number)
    submit(context, keen, *SIGMOID_RELU, RIGHT_SOURCE)
    grade_queued()
    with context.writing() as session:
        session.execute(update(Submission).values(verdict="grader_error", score=None))
    submit(context, shy, *SIGMOID_RELU, RIGHT_SOURCE)
    found = get_insight(get_course(context, admin, "starter"), "sigmoid-relu")
    assert (found.hints[:2], sum(found.hints), found.started_at, found.groups) == ((2, 1), 3, (), ())


def test_only_the_courses_staff_may_look(classroom, new_classroom):
    assert get_insight(get_course(classroom.context, classroom.assistant, "algebra"), "double").students == 1
    for actor, refusal in (classroom.student, Forbidden), (new_classroom("other").instructor, NotFound):
        with pytest.raises(refusal):
            get_insight(get_course(classroom.context, actor, "algebra"), "double")
        with pytest.raises(refusal):
            get_overview(get_course(classroom.context, actor, "algebra"))

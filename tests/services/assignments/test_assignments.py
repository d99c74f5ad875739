from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import event, select, update

from grader.services.access.course_access import get_course
from grader.services.access.rights import Actor, Scope
from grader.services.assignments.arrangement import arrange, get_arrangement
from grader.services.assignments.assignment_settings import AssignmentSettings
from grader.services.assignments.assignments import (
    count_practisers,
    create_assignment,
    delete_assignment,
    get_assignment,
    update_assignment,
)
from grader.services.assignments.extensions import (
    ExtensionGrant,
    get_extension,
    list_extensions,
    set_extension,
)
from grader.services.core import paging
from grader.services.core.errors import Conflict, Forbidden, Invalid, NotFound
from grader.services.exercises import exercises, lessons
from grader.services.exercises.exercises import get_exercise
from grader.services.submissions import code_drafts, runs, submissions, submitting
from grader.store.models import Submission
from grader.store.models.audit import AuditEntry
from grader.store.models.base import now
from grader.store.models.marks import Mark
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.context import at_once, count_rows, on_both_databases

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
NOON = datetime(2030, 3, 1, 12)


def staff(classroom):
    return get_course(classroom.context, classroom.instructor, classroom.slug)


def assign(classroom, points=None, **deadlines):
    plan = AssignmentSettings(**{"title": "Week 1", "is_draft": False} | deadlines)
    return create_assignment(staff(classroom), plan, {"double": 20} if points is None else points)


def change(classroom, assignment, revision=None, **deadlines):
    plan = replace(assignment.settings, **deadlines)
    return update_assignment(staff(classroom), assignment.id, plan, {"double": 20}, revision=revision)


def extend(classroom, assignment, student=None, **grant):
    enrolment_id = classroom.enrolment_id(student or classroom.student)
    return set_extension(
        staff(classroom), assignment.id, enrolment_id, ExtensionGrant(**grant) if grant else None
    )


def listed(classroom, actor=None):
    return exercises.list_exercises(get_course(classroom.context, actor or classroom.student, classroom.slug))


def submit(classroom, actor=None, **options):
    where = classroom.context, actor or classroom.student, classroom.slug, "double"
    return submitting.submit(*where, scoring(4), **options)


def own_marks(classroom):
    with classroom.context.reading() as session:
        return session.scalars(select(Mark.score)).all()


def lms(classroom):
    return Actor("LMS", is_admin=False, token_id=1, scope=Scope(classroom.id, frozenset(["submit"])))


def test_what_cannot_be_meant_is_refused_with_its_field(new_classroom):
    classroom = new_classroom("berlin", time_zone="Europe/Berlin")
    assign(classroom, {}, title="Taken")
    for deadlines, field, words in [
        ({"title": "a\0b"}, "title", "one line"),
        ({"title": " taken"}, "title", "already has"),
        ({"due_at": datetime(2030, 3, 31, 2, 30)}, "due_at", "does not exist"),
        ({"opens_at": datetime(2030, 10, 27, 2, 30)}, "opens_at", "comes twice"),
        ({"closes_at": datetime.max}, "closes_at", "year"),
        ({"opens_at": NOON, "due_at": NOON - HOUR}, "due_at", "before the open"),
        ({"opens_at": NOON, "closes_at": NOON - HOUR}, "closes_at", "before the open"),
        ({"due_at": NOON, "closes_at": NOON - HOUR}, "closes_at", "before the due"),
        ({"late_penalty": 0.1}, "due_at", "needs a due date"),
        *(({"due_at": NOON, "late_penalty": bad}, "late_penalty", "100%") for bad in (-1, 10, float("nan"))),
        *(({"max_attempts": bad}, "max_attempts", "from 1") for bad in (0, 10**30)),
        ({"counts": "mean"}, "counts", "best"),
        *(({"points": {"double": bad}}, "points.double", "worth") for bad in (0, 10**400, float("nan"))),
        ({"points": {"softmax": 1}}, "exercises", "no exercise"),
        ({"points": {"\0\ud800": 1}}, "exercises", "no exercise"),
    ]:
        with pytest.raises(Invalid, match=words) as refusal:
            assign(classroom, **deadlines)
        assert refusal.value.field == field
    # With its offset, a time in the hour that comes twice is clear, and survives a form that shows it.
    assignment = assign(classroom, opens_at=datetime(2030, 10, 27, 1, 30, tzinfo=UTC))
    assert change(classroom, assignment, opens_at=datetime(2030, 10, 27, 2, 30)) == assignment
    with pytest.raises(Invalid, match="only one assignment"):
        assign(classroom, title="Week 2")


def test_an_extra_attempt_needs_time_to_use_it(classroom):
    assignment = assign(classroom, closes_at=now() - DAY, max_attempts=1)
    for dates in {}, {"closes_at": now() - HOUR}:
        with pytest.raises(Invalid, match="could not be used"):
            extend(classroom, assignment, extra_attempts=1, **dates)
    assert not list_extensions(staff(classroom), assignment.id).items
    assert extend(classroom, assignment, extra_attempts=1, closes_at=now() + DAY).deadlines.max_attempts == 2


@on_both_databases
def test_marks_follow_the_time_of_receipt_the_dates_and_extensions(new_classroom, grade_queued, monkeypatch):
    classroom = new_classroom("berlin", time_zone="Europe/Berlin")
    due = datetime(2020, 1, 10, 23, 59)
    assignment = assign(classroom, due_at=due, closes_at=due, late_penalty=0.1)
    with monkeypatch.context() as patch:
        patch.setattr(submitting, "now", lambda: datetime(2020, 1, 10, 23, tzinfo=UTC))
        with pytest.raises(Forbidden, match="closed on Fri 10 Jan 2020, 23:59 CET"):
            submit(classroom)
        patch.setattr(submitting, "now", lambda: datetime(2020, 1, 10, 22, 59, 59, 900_000, tzinfo=UTC))
        submit(classroom)
    grade_queued()
    assert listed(classroom)[0].mark == exercises.OwnMark(20, 0, False, is_pending=False)
    assignment = change(classroom, assignment, due_at=due - 2 * DAY)
    assert listed(classroom)[0].mark == exercises.OwnMark(16, 2, False, is_pending=False)
    extend(classroom, assignment, due_at=due - DAY)
    assert listed(classroom)[0].mark.points == 18
    extend(classroom, assignment)
    assert listed(classroom)[0].mark.points == 16
    delete_assignment(staff(classroom), assignment.id)
    assert listed(classroom) == []
    arrange(staff(classroom), practice=["double"])
    assert listed(classroom)[0].mark.points == 20
    with classroom.context.reading() as session:
        actions = session.scalars(select(AuditEntry.action).order_by(AuditEntry.id)).all()
    assert " ".join(action.split()[0] for action in actions) == "created changed gave withdrew deleted opened"
    assert actions[1].endswith("due date from Fri 10 Jan 2020, 23:59 CET to Wed 8 Jan 2020, 23:59 CET")


@pytest.mark.parametrize("availability", ["draft", "unopened", "unassigned"])
def test_nothing_unopened_reaches_a_student(context, classroom, availability):
    where = get_course(context, classroom.student, classroom.slug), "double"
    run, first = (
        runs.start_run(context, classroom.student, classroom.slug, "double", b""),
        submit(classroom, idempotency_key="k"),
    )
    if availability == "unassigned":
        arrange(staff(classroom), practice=[])
    else:
        assign(classroom, is_draft=availability == "draft", opens_at=now() + DAY)
    for ask in (
        lambda: exercises.get_exercise(*where),
        lambda: lessons.get_lesson(get_exercise(*where)),
        lambda: lessons.open_hint(get_exercise(*where), 1),
        lambda: lessons.get_solution(get_exercise(*where)),
        lambda: code_drafts.save_code_draft(
            get_exercise(*where), code_drafts.Edit(b"", "", code_drafts.Stamp("page"))
        ),
        lambda: code_drafts.latest_work(get_exercise(*where)),
        lambda: submissions.own_history(get_exercise(*where)),
        lambda: runs.start_run(context, classroom.student, classroom.slug, "double", b""),
        lambda: runs.get_run(context, classroom.student, run.id),
        lambda: submit(classroom),
    ):
        with pytest.raises(NotFound):
            ask()
    assert listed(classroom) == []
    assert submit(classroom, idempotency_key="k").id == first.id
    assert [exercise.availability for exercise in listed(classroom, classroom.assistant)] == [availability]
    assert submit(classroom, classroom.assistant).status == "queued"
    for sender, refusal in (lms(classroom), NotFound), (classroom.instructor, Forbidden):
        if availability == "unassigned":
            assert submit(classroom, sender, student="s-1").student == "s-1"
        else:
            with pytest.raises(refusal):
                submit(classroom, sender, student="s-1")


def test_the_close_is_each_students_own(context, classroom):
    extended = classroom.enrol(external_id="s-2")
    first = submit(classroom, idempotency_key="k")
    assignment = assign(classroom, closes_at=now() - HOUR, max_attempts=1)
    extend(classroom, assignment, extended, closes_at=now() + HOUR, extra_attempts=1)
    for options in {}, {"actor": lms(classroom), "student": "s-3"}:
        with pytest.raises(Forbidden, match="closed"):
            submit(classroom, **options)
    assert submit(classroom, idempotency_key="k").id == first.id
    assert runs.start_run(context, classroom.student, classroom.slug, "double", b"").status == "queued"
    for _ in range(2):
        submit(classroom, classroom.assistant)
        submit(classroom, classroom.instructor, student="s-2")
    with pytest.raises(Forbidden, match="allows 2 attempts"):
        submit(classroom, extended)
    assert (
        lessons.get_lesson(
            get_exercise(get_course(context, classroom.student, classroom.slug), "double")
        ).solution_shut
        is None
    )
    assert (
        "opens after"
        in lessons.get_lesson(
            get_exercise(get_course(context, extended, classroom.slug), "double")
        ).solution_shut
    )


@on_both_databases
def test_the_cap_holds_under_concurrent_requests_and_a_retry_is_never_refused(context, classroom):
    assignment = assign(classroom, max_attempts=3)
    outcomes = at_once(lambda _: submit(classroom), 10)
    assert sum(isinstance(outcome, Forbidden) for outcome in outcomes) == 7
    extend(classroom, assignment, extra_attempts=1)
    assert len({twin.id for twin in at_once(lambda _: submit(classroom, idempotency_key="k"), 8)}) == 1
    assert (count_rows(context, Submission), listed(classroom)[0].attempts_left) == (4, 0)


@on_both_databases
def test_practice_uses_no_attempt_and_earns_a_mark_only_if_staff_say_so(classroom, grade_queued):
    def standing():
        (found,) = listed(classroom)
        return (
            found.mark and found.mark.points,
            found.attempts_left,
            found.best_score,
            found.has_uncounted_practice,
        )

    for sender in classroom.student, classroom.student, classroom.assistant:
        submit(classroom, sender)
    grade_queued()
    assert standing() == (10, None, 1, False)
    submit(classroom)  # still waiting as the assignment is made
    assignment = assign(classroom, max_attempts=2)
    assert standing() == (None, 2, None, True)
    assert count_practisers(staff(classroom), assignment.id) == {"double": 1}
    classroom.submit(classroom.student, scoring(1))
    grade_queued()
    assert standing() == (5, 1, 0.25, True)
    change(classroom, assignment, counts_practice=True)
    assert standing() == (20, 1, 1, False)
    change(classroom, assignment, counts_practice=True, counts="last")
    assert standing() == (5, 1, 1, False)


def test_work_for_an_assignment_still_counts_after_any_rearranging(classroom, grade_queued):
    assignment = assign(classroom, max_attempts=2)
    classroom.submit(classroom.student, scoring(2))
    change(classroom, assignment, opens_at=now() + DAY)
    grade_queued()
    assert own_marks(classroom) == [0.5]
    delete_assignment(staff(classroom), assignment.id)
    arrange(staff(classroom), practice=["double"])
    submit(classroom)
    grade_queued()
    assign(classroom, title="Week 2", max_attempts=2)
    assert (own_marks(classroom), listed(classroom)[0].attempts_left) == ([0.5], 1)


def test_invalid_code_and_our_own_fault_give_the_attempt_back(context, classroom, grade_queued):
    assign(classroom, max_attempts=1)
    classroom.submit(classroom.student, b"?")
    assert listed(classroom)[0].attempts_left == 0
    grade_queued()
    assert listed(classroom)[0].attempts_left == 1
    submit(classroom)
    grade_queued()
    with pytest.raises(Forbidden, match="No attempts"):
        submit(classroom)
    with context.writing() as session:
        session.execute(update(Submission).values(verdict="grader_error", score=None))
    assert submit(classroom).status == "queued"


def test_dates_cost_a_submission_no_statement(context, classroom):
    statements = []
    event.listen(context.database.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))

    def cost():
        statements.clear()
        submit(classroom)
        return len(statements)

    in_practice = cost()
    assignment = assign(classroom, closes_at=now() + DAY)
    assert cost() == in_practice
    change(classroom, assignment, max_attempts=5)
    assert cost() == in_practice + 1


@on_both_databases
def test_of_changes_made_from_the_same_revision_one_stands(classroom):
    assignment = assign(classroom, due_at=NOON, late_penalty=0.07)
    outcomes = at_once(lambda n: change(classroom, assignment, assignment.revision, max_attempts=n + 1), 4)
    (saved,) = [outcome for outcome in outcomes if not isinstance(outcome, Conflict)]
    assert get_assignment(staff(classroom), assignment.id) == saved
    assert change(classroom, saved, assignment.revision) == saved  # a double click

    where = staff(classroom), assignment.id, classroom.enrolment_id(classroom.student)
    revision = get_extension(*where).revision
    outcomes = at_once(
        lambda n: set_extension(*where, ExtensionGrant(extra_attempts=n + 1), revision=revision), 4
    )
    assert [outcome for outcome in outcomes if not isinstance(outcome, Conflict)] == [get_extension(*where)]


def test_extensions_are_checked_found_and_paged(classroom, monkeypatch):
    assignment = assign(classroom, due_at=NOON)
    for grant, words in [
        ({"due_at": NOON - HOUR}, "before the class's due date"),
        ({"closes_at": NOON}, "no close date"),
        ({"extra_attempts": 1}, "any number"),
        ({"extra_attempts": -1}, "from 0"),
        ({"extra_attempts": 0}, "later date"),
    ]:
        with pytest.raises(Invalid, match=words):
            extend(classroom, assignment, **grant)
    for student in classroom.student, classroom.enrol(name="Élève 2"):
        extend(classroom, assignment, student, due_at=NOON + DAY)
    moved = change(classroom, assignment, due_at=NOON + 2 * DAY, max_attempts=1)
    assert (
        extend(classroom, moved, due_at=NOON + DAY, extra_attempts=1).deadlines.due_at
        == moved.settings.due_at
    )

    monkeypatch.setattr(paging, "PAGE_SIZE", 1)
    where = staff(classroom), assignment.id
    first = list_extensions(*where)
    rest = list_extensions(*where, cursor=first.next_cursor)
    assert [entry.name for entry in (*first.items, *rest.items)] == ["Élève 2", classroom.student.name]
    assert rest.next_cursor is None
    for search in "2 éLÈ", "2 ele":
        assert list_extensions(*where, search=search).items == first.items
    assert list_extensions(*where, search="\0").items == []
    with pytest.raises(NotFound):
        list_extensions(*where, cursor="9" * 18)


def test_rights_and_ids_stay_within_the_course(context, classroom, new_classroom):
    other, assignment = new_classroom("other"), assign(classroom, max_attempts=1)
    student, grant = classroom.enrolment_id(classroom.student), ExtensionGrant(extra_attempts=1)
    for assignment_id, enrolment_id in [
        (assign(other).id, student),
        (10**30, student),
        (assignment.id, other.enrolment_id(other.student)),
        (assignment.id, 10**30),
    ]:
        with pytest.raises(NotFound):
            set_extension(staff(classroom), assignment_id, enrolment_id, grant)
    as_student, as_assistant = (
        get_course(context, a, classroom.slug) for a in (classroom.student, classroom.assistant)
    )
    for ask in (
        lambda: get_assignment(as_student, assignment.id),
        lambda: set_extension(as_student, assignment.id, student, grant),
        lambda: create_assignment(as_assistant, AssignmentSettings("New"), {}),
        lambda: update_assignment(as_assistant, assignment.id, AssignmentSettings("New"), {}),
        lambda: delete_assignment(as_assistant, assignment.id),
        lambda: arrange(as_assistant, practice=[]),
    ):
        with pytest.raises(Forbidden):
            ask()
    assert set_extension(as_assistant, assignment.id, student, grant).deadlines.max_attempts == 2


def test_the_listing_goes_by_assignment_and_then_by_the_order_set(classroom):
    for slug in "abc":
        classroom.add_exercise(slug, DOUBLE)
    stale = get_arrangement(staff(classroom)).revision
    assign(classroom, {"a": 1}, title="Later", due_at=NOON + DAY)
    assign(classroom, {"b": 1, "c": 1}, title="Sooner", due_at=NOON)
    with pytest.raises(Conflict):
        arrange(staff(classroom), order=["c"], revision=stale)
    for bad in {"order": ["a", "a"]}, {"order": ["softmax"]}, {"practice": ["a"]}:
        with pytest.raises(Invalid):
            arrange(staff(classroom), **bad)
    arrange(staff(classroom), order=["c"])
    assert [exercise.slug for exercise in listed(classroom)] == ["c", "b", "a", "double"]

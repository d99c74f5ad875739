"""One enrolment for one person, whichever way they come."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from grader.engine.model.report import grader_error
from grader.services.core.errors import Invalid, NotFound
from grader.services.marks import marks
from grader.services.people import enrolments, external_ids, merging, people
from grader.services.queue import jobs
from grader.services.submissions import submissions
from grader.store.models import Enrolment, Submission
from grader.store.models.assignments import Assignment, Extension
from grader.store.models.base import now
from grader.store.models.courses import CodeDraft, HintOpening
from grader.store.models.marks import Mark, Override
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.context import at_once, count_rows, on_both_databases, on_postgresql
from tests.fixtures.people import as_instructor, joins, on_roster, submit_for

EMAIL = "student-9@example.edu"


def rows(context, *columns):
    with context.reading() as session:
        return sorted(session.execute(select(*columns)).all())


def override(classroom, person, exercise_id, score):
    with classroom.context.writing() as session:
        session.add(Override(enrolment_id=person, exercise_id=exercise_id, score=score))
        marks.refresh(session, exercise_id, person)


@on_both_databases
def test_joining_takes_a_blank_roster_row_and_confirming_lets_its_work_in(context, classroom):
    row = on_roster(classroom, "Student Nine", external_id="009", email=EMAIL.title())
    student = joins(classroom, EMAIL)
    assert classroom.enrolment_id(student) == row
    assert [each.id for each in merging.likely_matches(as_instructor(classroom)).unconfirmed] == [row]
    merging.settle_match(as_instructor(classroom), row, same=True)
    sent = submit_for(classroom, "009", scoring(4))
    assert submissions.get_submission(context, student, sent.id).student == "009"


@pytest.mark.parametrize("work_comes", ["before", "after"])
def test_typing_a_classmates_email_shows_none_of_their_work(context, classroom, work_comes):
    on_roster(classroom, "Student Nine", external_id="009", email=EMAIL)
    if work_comes == "before":
        sent, stranger = submit_for(classroom, "009", scoring(4)), joins(classroom, EMAIL)
    else:
        stranger, sent = joins(classroom, EMAIL), submit_for(classroom, "009", scoring(4))
    with pytest.raises(NotFound):
        submissions.get_submission(context, stranger, sent.id)
    [pair] = merging.likely_matches(as_instructor(classroom)).pairs
    assert (pair.kept.external_id, pair.other.account_email, pair.same) == ("009", EMAIL, "email")
    merging.merge(as_instructor(classroom), pair.kept.id, pair.other.id)
    assert submissions.get_submission(context, stranger, sent.id).student == "009"


def test_an_email_never_gives_a_staff_role(classroom):
    row = on_roster(classroom, "Assistant Nine", "assistant", email=EMAIL)
    person = people.get_person(as_instructor(classroom), classroom.enrolment_id(joins(classroom, EMAIL)))
    assert person.role == "student"
    assert merging.likely_matches(as_instructor(classroom)).pairs == []
    with pytest.raises(Invalid, match="different roles"):
        merging.merge(as_instructor(classroom), row, person.id)


def test_names_suggest_a_pair_only_where_there_is_no_doubt_which(classroom):
    row = on_roster(classroom, "Nine, Étudiant", external_id="009")
    joins(classroom, EMAIL, "etudiant nine")
    for external_id in "1", "2":
        on_roster(classroom, "Namesake", external_id=external_id)
    pairs = merging.likely_matches(as_instructor(classroom)).pairs
    assert [(pair.kept.id, pair.same) for pair in pairs] == [(row, "name")]


@on_both_databases
def test_everything_follows_a_merge(context, classroom, grade_queued):
    kept, student = (
        on_roster(classroom, "Nine", external_id="009", section="B"),
        classroom.enrol(external_id="nine"),
    )
    other, second = classroom.enrolment_id(student), classroom.add_exercise("second", DOUBLE)
    submit_for(classroom, "009", scoring(1))
    classroom.submit(student, scoring(2))
    grade_queued()
    override(classroom, other, second, 0.9)
    soon, later = now() + timedelta(days=1), now() + timedelta(days=2)
    with context.writing() as session:
        session.add(week := Assignment(course_id=classroom.id, title="Week 1"))
        session.flush()
        session.add(Extension(assignment_id=week.id, enrolment_id=kept, due_at=soon, extra_attempts=2))
        session.add(Extension(assignment_id=week.id, enrolment_id=other, due_at=later))
        placeholder = session.get_one(Enrolment, kept).user_id
        session.add(CodeDraft(user_id=placeholder, exercise_id=second, source=b"x", saved_at=now()))
        for user_id, number in (placeholder, 1), (placeholder, 2), (student.user_id, 1):
            session.add(HintOpening(user_id=user_id, exercise_id=second, number=number))
    classroom.submit(student, scoring(3))
    being_graded = jobs.claim_next(context)

    merged = merging.merge(as_instructor(classroom), kept, other)
    with pytest.raises(jobs.LeaseLost):
        jobs.finish(context, being_graded, grader_error("too late"))
    submit_for(classroom, "nine", scoring(0))
    grade_queued()

    assert (merged.account_email, merged.external_id, merged.section) == (
        classroom.email_of(student),
        "009",
        "B",
    )
    assert rows(context, Submission.enrolment_id) == [(kept,)] * 4
    assert rows(context, Mark.enrolment_id, Mark.score, Mark.attempts) == [(kept, 0.75, 4), (kept, 0.9, 0)]
    assert rows(context, Extension.enrolment_id, Extension.due_at, Extension.extra_attempts) == [
        (kept, later, 2)
    ]
    assert rows(context, CodeDraft.user_id) == [(student.user_id,)]
    assert rows(context, HintOpening.user_id, HintOpening.number) == [
        (student.user_id, 1),
        (student.user_id, 2),
    ]


def test_a_merge_does_not_choose_between_two_overrides(context, classroom):
    both = [on_roster(classroom, name) for name in ("One", "Two")]
    for person, score in zip(both, (0, 1), strict=True):
        override(classroom, person, classroom.exercise_id, score)
    with pytest.raises(Invalid, match="different marks for double"):
        merging.merge(as_instructor(classroom), *both)
    assert count_rows(context, Override) == 2


@on_postgresql
def test_no_submission_is_lost_to_a_merge_at_the_same_moment(context, classroom):
    for turn in range(5):
        kept, other = (on_roster(classroom, name, external_id=f"{name}{turn}") for name in "ab")

        def act(number, kept=kept, other=other, turn=turn):
            if number == 0:
                return merging.merge(as_instructor(classroom), kept, other)
            return [submit_for(classroom, f"b{turn}", scoring(1)) for _ in range(3)]

        assert [each for each in at_once(act, 4) if isinstance(each, Exception)] == []
        assert rows(context, Submission.enrolment_id).count((kept,)) == 9
        with context.reading() as session:
            assert enrolments.find(session, classroom.id, f"b{turn}").id == kept


def test_an_id_does_not_lead_to_whoever_typed_the_email(context, classroom):
    on_roster(classroom, "Student Nine", external_id="009", email=EMAIL)
    stranger, staff = joins(classroom, EMAIL, "Typed Name"), as_instructor(classroom)
    with pytest.raises(NotFound, match="unconfirmed"):
        external_ids.find(staff, "009", needs="grade")
    assert external_ids.acting_for(staff, "009").actor.user_id != stranger.user_id
    assert people.get_person(staff, external_ids.find(staff, "009", needs="read").id).name == "Student Nine"

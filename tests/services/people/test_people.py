"""Roles, removal, the join link, and a person's data."""

import json
from dataclasses import asdict

import pytest
from sqlalchemy import func, select

from grader.services.access import course_access
from grader.services.access.course_access import get_course
from grader.services.access.rights import RIGHTS_OF_ROLE, Actor, Scope
from grader.services.accounts import accounts, personal_data
from grader.services.authoring import regrades
from grader.services.core import paging
from grader.services.core.errors import Forbidden, Invalid, NotFound
from grader.services.people import people
from grader.services.submissions import submissions
from grader.store.models import Base, User
from grader.store.models.base import now
from grader.store.models.courses import CodeDraft, HintOpening
from grader.store.models.marks import Override
from tests.fixtures.classroom import scoring
from tests.fixtures.context import at_once, on_both_databases, on_postgresql
from tests.fixtures.people import as_instructor, join_token_of, joins, on_roster, submit_for
from tests.fixtures.regrades import publish_fix


def test_search_ignores_case_accents_and_order_and_pages_miss_nobody(classroom, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    accented = on_roster(classroom, "Étudiant Un", external_id="007")
    for _ in range(3):
        on_roster(classroom, "Same Name")
    seen, after = [], None
    while not seen or after:
        page = people.list_people(as_instructor(classroom), cursor=after)
        seen, after = seen + page.items, page.next_cursor
    assert len({each.id for each in seen}) == len(seen) == page.total == 7
    assert [each.role for each in seen[:3]] == ["instructor", "assistant", "student"]
    for search, expected in ("UN, etud", [accented]), ("007", [accented]), ("%", []), ("\0\ud800", []):
        assert [
            each.id for each in people.list_people(as_instructor(classroom), search=search).items
        ] == expected


def test_removal_ends_rights_keeps_work_and_is_not_undone_by_the_join_link(context, classroom):
    student, person = classroom.student, classroom.enrolment_id(classroom.student)
    sent = classroom.submit(student, scoring(4))
    people.set_removed(as_instructor(classroom), person, True)
    assert course_access.list_courses(context, student) == []
    with pytest.raises(NotFound):
        submissions.get_submission(context, student, sent.id)
    with pytest.raises(NotFound):
        classroom.submit(student, scoring(4))
    with pytest.raises(Forbidden, match="removed"):
        accounts.join_course(context, student, join_token_of(classroom))
    assert [each.id for each in people.list_people(as_instructor(classroom), removed=True).items] == [person]
    people.set_removed(as_instructor(classroom), person, False)
    assert submissions.get_submission(context, student, sent.id).source == scoring(4)


@on_postgresql
def test_a_course_keeps_an_instructor_even_if_two_leave_at_once(context, classroom, admin):
    both = [classroom.enrolment_id(each) for each in (classroom.instructor, classroom.enrol("instructor"))]
    leave = [
        lambda: people.set_role(get_course(context, admin, "algebra"), both[0], "student"),
        lambda: people.set_removed(get_course(context, admin, "algebra"), both[1], True),
    ]
    outcomes = at_once(lambda number: leave[number](), 2)
    assert sorted(type(each).__name__ for each in outcomes) == ["Invalid", "Person"]


def test_a_token_cannot_grant_or_take_rights_that_it_lacks(context, classroom):
    token = Actor("sync", False, token_id=1, scope=Scope(classroom.id, frozenset(["people"])))
    student, assistant = map(classroom.enrolment_id, (classroom.student, classroom.assistant))
    for person, role in (student, "instructor"), (assistant, "student"):
        with pytest.raises(Forbidden):
            people.set_role(get_course(context, token, "algebra"), person, role)
    assert people.set_removed(get_course(context, token, "algebra"), student, True).removed_at


def test_ids_from_elsewhere_are_not_found(classroom, new_classroom):
    other = new_classroom("other")
    for person in other.enrolment_id(other.student), 0, -1, 10**30:
        for service in people.get_person, personal_data.export, personal_data.erase:
            with pytest.raises(NotFound):
                service(as_instructor(classroom), person)


def test_a_join_link_can_be_turned_off_and_renewed(context, classroom):
    old = join_token_of(classroom)
    people.revoke_join_link(as_instructor(classroom))
    assert join_token_of(classroom) is None
    with pytest.raises(NotFound):
        course_access.course_to_join(context, old)
    new = people.renew_join_link(as_instructor(classroom))
    assert course_access.course_to_join(context, new).slug == "algebra"
    with pytest.raises(NotFound):
        course_access.course_to_join(context, old)


def leave_traces(classroom, student):
    classroom.submit(student, scoring(2) + b"  # my own words")
    here = {"user_id": student.user_id, "exercise_id": classroom.exercise_id}
    override = Override(
        enrolment_id=classroom.enrolment_id(student), exercise_id=classroom.exercise_id, score=1
    )
    with classroom.context.writing() as session:
        session.add_all(
            [CodeDraft(**here, source=b"\0\xe9", saved_at=now()), HintOpening(**here, number=1), override]
        )


def row_counts(context):
    with context.reading() as session:
        return {
            name: session.scalar(select(func.count()).select_from(table))
            for name, table in Base.metadata.tables.items()
        }


@on_both_databases
def test_the_export_holds_all_that_erasing_takes_and_erasing_takes_all(context, classroom, grade_queued):
    leave_traces(classroom, classroom.student)
    grade_queued()
    before = row_counts(context)
    leaver = joins(classroom, "leaver@example.edu")
    leave_traces(classroom, leaver)
    grade_queued()
    person = classroom.enrolment_id(leaver)
    added = {name: rows - before[name] for name, rows in row_counts(context).items() if rows > before[name]}

    data = personal_data.export(as_instructor(classroom), person)
    assert {"users": 1} | {name: len(rows) for name, rows in data.records.items() if rows} == added
    assert {"submissions", "results", "marks", "overrides", "drafts", "hint_openings"} < set(added)
    text = json.dumps(asdict(data))
    assert all(part in text for part in ("my own words", "leaver@example.edu", "solve(1)"))
    assert not any(part in text for part in ("solve(3)", "argon2"))

    assert personal_data.erase(as_instructor(classroom), person)
    assert row_counts(context) == before | {"audit_entries": before["audit_entries"] + 1}


def test_the_export_has_nothing_of_a_regrade_that_is_only_previewed(classroom, grade_queued):
    classroom.submit(classroom.student, scoring(2))
    grade_queued()
    publish_fix(classroom)
    person = classroom.enrolment_id(classroom.student)
    before = personal_data.export(as_instructor(classroom), person).records
    regrades.start(as_instructor(classroom), "double")
    for step in lambda: None, grade_queued:
        step()
        during = personal_data.export(as_instructor(classroom), person).records
        assert during | {"audit_entries": []} == before


def test_erasing_stays_within_the_course(context, classroom, new_classroom):
    other, student = new_classroom("other"), classroom.student
    accounts.join_course(context, student, join_token_of(other))
    leave_traces(other, student)
    assert (
        personal_data.export(as_instructor(classroom), classroom.enrolment_id(student)).records["drafts"]
        == []
    )
    assert not personal_data.erase(as_instructor(classroom), classroom.enrolment_id(student))
    kept = personal_data.export(as_instructor(other), other.enrolment_id(student)).records
    assert (len(kept["drafts"]), len(kept["submissions"])) == (1, 1)

    scoped = Actor(
        "LMS", False, classroom.instructor.user_id, scope=Scope(classroom.id, RIGHTS_OF_ROLE["instructor"])
    )
    assert not personal_data.erase(
        get_course(context, scoped, "algebra"), classroom.enrolment_id(classroom.enrol())
    )
    unclaimed = on_roster(classroom, "Only A Name", external_id="s1")
    submit_for(classroom, "s1", scoring(1))
    assert personal_data.erase(get_course(context, scoped, "algebra"), unclaimed)
    with context.reading() as session:
        assert not session.scalar(select(User).filter_by(name="Only A Name"))
    with pytest.raises(Invalid, match="Only a student"):
        personal_data.erase(as_instructor(classroom), classroom.enrolment_id(classroom.instructor))

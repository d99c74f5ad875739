from datetime import timedelta

import pytest
from sqlalchemy import select

from grader.services.access import course_access
from grader.services.access.rights import Actor
from grader.services.accounts import accounts, tokens
from grader.services.core.errors import Invalid, NotFound
from grader.store.models import Base, User
from tests.fixtures.context import PASSWORD, at_once, count_rows, on_both_databases

pytestmark = on_both_databases


def set_up(context, token, **changes):
    fields = {"name": "Administrator", "email": "admin@example.edu", "password": PASSWORD}
    return accounts.create_administrator(context, token, **fields | changes)


def test_racing_setup_links_make_one_administrator(empty_context):
    links = [accounts.new_setup_token(empty_context) for _ in range(2)]
    outcomes = at_once(lambda n: set_up(empty_context, links[n % 2], email=f"{n}@example.edu"), 4)
    assert sorted(type(outcome).__name__ for outcome in outcomes) == ["Actor", *["NotFound"] * 3]
    assert count_rows(empty_context, User) == 1
    assert accounts.new_setup_token(empty_context) is None


def test_an_api_token_does_not_stand_in_for_the_administrator(empty_context):
    token = tokens.create_admin_token(empty_context, "lms")
    assert tokens.actor_for_token(empty_context, token).is_admin
    assert tokens.actor_for_token(empty_context, token + "\0\ud800") is None
    assert set_up(empty_context, accounts.new_setup_token(empty_context)).is_admin


def test_refused_details_do_not_use_up_the_link(empty_context):
    link = accounts.new_setup_token(empty_context)
    refused = [("name", " "), ("name", "a\0b"), ("name", "x" * 256), ("email", "admin")]
    refused += [("email", "\ud800@example.edu"), ("password", "short"), ("password", "x" * 1025)]
    for field, value in refused:
        with pytest.raises(Invalid) as refusal:
            set_up(empty_context, link, **{field: value})
        assert refusal.value.field == field
    with pytest.raises(NotFound):
        set_up(empty_context, "guessed")
    assert set_up(empty_context, link).is_admin


def test_an_email_is_the_same_in_any_case(context, student, join_token):
    assert accounts.authenticate(context, " Student-1@Example.EDU ", PASSWORD) == student
    assert accounts.authenticate(context, "student-1@example.edu", PASSWORD.upper()) is None
    assert accounts.authenticate(context, "\0@example.edu", PASSWORD) is None
    with pytest.raises(Invalid, match="exists already"):
        accounts.register_student(
            context, join_token, name="Again", email="STUDENT-1@example.edu", password=PASSWORD
        )


def test_a_session_ends_on_the_server(context, admin, monkeypatch):
    ended, kept = (accounts.start_session(context, admin) for _ in range(2))
    accounts.end_session(context, ended)
    monkeypatch.setattr(accounts, "SESSION_LIFETIME", timedelta(0))
    expired = accounts.start_session(context, admin)
    assert [accounts.actor_for_session(context, t) for t in (ended, expired, kept)] == [None, None, admin]


def test_no_credential_is_stored_as_it_is(empty_context):
    def everything_stored():
        with empty_context.reading() as session:
            return repr([session.execute(select(table)).all() for table in Base.metadata.sorted_tables])

    link = accounts.new_setup_token(empty_context)
    assert link not in everything_stored()
    session_token = accounts.start_session(empty_context, set_up(empty_context, link))
    api_token = tokens.create_admin_token(empty_context, "lms")
    stored = everything_stored()
    assert "$argon2id$" in stored
    assert not [secret for secret in (PASSWORD, session_token, api_token) if secret in stored]


def test_a_course_is_closed_until_joined_and_only_staff_see_its_link(context, join_token):
    with context.writing() as session:
        session.add(user := User(name="Outsider"))
    outsider = Actor(user.name, is_admin=False, user_id=user.id)
    assert course_access.list_courses(context, outsider) == []
    with pytest.raises(NotFound):
        course_access.get_course(context, outsider, "starter")
    with pytest.raises(NotFound):
        accounts.join_course(context, outsider, "\0")

    for _ in range(2):
        accounts.join_course(context, outsider, join_token)
    [course] = course_access.list_courses(context, outsider)
    assert (course.slug, course.is_staff, course.join_token) == ("starter", False, None)

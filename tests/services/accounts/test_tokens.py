from datetime import timedelta

import pytest
from sqlalchemy import event, select, update

from grader.services.access.course_access import get_course
from grader.services.access.rights import Scope
from grader.services.accounts import (
    accounts,
    administration,
    launch_links,
    own_account,
    personal_data,
    tokens,
)
from grader.services.core.errors import Forbidden, Invalid, NotFound
from grader.services.people import people
from grader.store.models import ApiToken, Enrolment, Exercise, User
from grader.store.models.audit import AuditEntry
from grader.store.models.base import now
from grader.store.models.credentials import LaunchLink
from tests.fixtures.classroom import DOUBLE
from tests.fixtures.context import PASSWORD, at_once, count_rows, on_both_databases
from tests.fixtures.people import as_instructor


def for_course(classroom, *rights, maker=None, **options):
    maker = maker or classroom.instructor
    return tokens.create_course_token(
        get_course(classroom.context, maker, classroom.slug), name="LMS", rights=rights, **options
    )


def personal(classroom, maker, **options):
    return tokens.create_personal_token(
        get_course(classroom.context, maker, classroom.slug), name="Laptop", **options
    )


def link(classroom, token, student="s-1", exercise="double", **options):
    where = get_course(classroom.context, tokens.actor_for_token(classroom.context, token), classroom.slug)
    return launch_links.create_link(where, student=student, exercise=exercise, **options).token


def change(context, statement):
    with context.writing() as session:
        session.execute(statement)


@on_both_databases
def test_a_token_is_made_listed_revoked_and_audited(context, classroom):
    token, own = for_course(classroom, "read", "submit", days=7), personal(classroom, classroom.student)
    actor = tokens.actor_for_token(context, token)
    assert (actor.user_id, actor.is_admin, actor.scope) == (
        None,
        False,
        Scope(classroom.id, {"submit", "read"}),
    )
    assert tokens.actor_for_token(context, own).user_id == classroom.student.user_id
    [listed] = tokens.list_course_tokens(as_instructor(classroom))
    assert (listed.rights, listed.maker) == (("submit", "read"), classroom.instructor.name)
    assert round((listed.expires_at - now()) / timedelta(days=1)) == 7
    assert tokens.list_course_tokens(get_course(context, classroom.assistant, classroom.slug)) == []
    for who, token_id in (classroom.assistant, listed.id), (classroom.instructor, 2**70):
        with pytest.raises(NotFound):
            tokens.revoke_course_token(get_course(context, who, classroom.slug), token_id)
    tokens.revoke_course_token(as_instructor(classroom), listed.id)
    assert tokens.actor_for_token(context, token) is None
    with context.reading() as session:
        assert session.scalars(select(AuditEntry.action).order_by(AuditEntry.id)).all() == [
            "made the API token \u201cLMS\u201d, with the rights: submit, read",
            "made a personal token",
            "revoked the API token \u201cLMS\u201d",
        ]


def test_looking_a_token_up_is_one_read(context, classroom):
    token, statements = personal(classroom, classroom.student), []
    with context.reading() as session:
        engine = session.get_bind().engine
    event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2].split()[0]))
    assert tokens.actor_for_token(context, token)
    assert [each for each in statements if each != "BEGIN"] == ["SELECT"]


def test_nobody_makes_more_than_they_have(context, classroom, admin, monkeypatch):
    site = tokens.actor_for_token(context, tokens.create_admin_token(context, "site"))
    own = tokens.actor_for_token(context, personal(classroom, admin))
    assert (own.is_admin, own.scope.rights) == (False, {"learn"})
    for make in [
        lambda: for_course(classroom, "author", maker=classroom.assistant),
        lambda: for_course(classroom, "submit", maker=classroom.student),
        lambda: for_course(classroom, "read", maker=site),
        lambda: personal(classroom, own),
        lambda: tokens.create_admin_token(context, "x", maker=classroom.instructor),
        lambda: tokens.create_admin_token(context, "x", maker=site),
    ]:
        with pytest.raises(Forbidden):
            make()
    for rights, days in ((), 1), (("learn",), 1), (("read", "all"), 1), (("read",), 0), (("read",), 10**30):
        with pytest.raises(Invalid):
            for_course(classroom, *rights, days=days)
    monkeypatch.setattr(tokens, "MAX_TOKENS", 1)
    with pytest.raises(Invalid, match="Revoke some"):
        personal(classroom, admin)


def test_a_token_dies_for_good_with_its_makers_rights(context, classroom, admin):
    maker = classroom.enrol("instructor")
    enrolment = classroom.enrolment_id(maker)
    made = [for_course(classroom, right, maker=maker) for right in ("author", "read")] + [
        personal(classroom, maker)
    ]

    def alive():
        return [bool(tokens.actor_for_token(context, token)) for token in made]

    for role in "assistant", "instructor":
        people.set_role(as_instructor(classroom), enrolment, role)
        assert alive() == [False, True, True]
    for removed in True, False:
        people.set_removed(as_instructor(classroom), enrolment, removed)
        assert alive() == [False, False, False]

    made = [
        tokens.create_admin_token(context, "site", maker=admin),
        for_course(classroom, "manage", maker=admin),
    ]
    assert alive() == [True, True]
    administration.set_admin(context, admin, maker.user_id, True)
    for is_admin in False, True:
        administration.set_admin(context, admin, admin.user_id, is_admin)
        assert alive() == [False, False]


@pytest.mark.parametrize(
    "loss",
    [
        update(Enrolment).values(role="student"),
        update(Enrolment).values(removed_at=now()),
        update(ApiToken).values(expires_at=now()),
    ],
)
def test_each_lookup_checks_the_maker_and_the_time(context, classroom, loss):
    token = for_course(classroom, "submit")
    unused = link(classroom, token)
    change(context, loss)
    assert tokens.actor_for_token(context, token) is None
    with pytest.raises(NotFound):
        launch_links.use_link(context, unused)


def test_a_new_password_or_erasure_ends_personal_tokens(context, classroom):
    own, shared = personal(classroom, classroom.instructor), for_course(classroom, "read")
    own_account.change_password(
        context, classroom.instructor, current=PASSWORD, password=PASSWORD * 2, address=""
    )
    assert (tokens.actor_for_token(context, own), tokens.actor_for_token(context, shared).name) == (
        None,
        "LMS",
    )
    personal(classroom, classroom.student)
    personal_data.erase(as_instructor(classroom), classroom.enrolment_id(classroom.student))
    assert count_rows(context, ApiToken) == 1


def test_a_vouched_for_sign_in_makes_nothing_that_outranks_or_outlasts_it(context, classroom, admin):
    with context.writing() as session:
        session.add(Enrolment(course_id=classroom.id, user_id=admin.user_id, role="instructor"))
        vouched = accounts.course_scoped_actor(
            session.get_one(User, admin.user_id), classroom.id, "assistant"
        )
    sign_in, anothers = (
        accounts.start_session(context, vouched),
        accounts.start_session(context, classroom.student),
    )
    for rights, given in (["author"], sign_in), (["read"], ""), (["read"], anothers):
        with pytest.raises(Forbidden):
            for_course(classroom, *rights, maker=vouched, sign_in=given)
    token = for_course(classroom, "read", maker=vouched, sign_in=sign_in)
    [listed] = tokens.list_course_tokens(get_course(context, vouched, classroom.slug))
    assert listed.is_live and listed.expires_at <= now() + accounts.SESSION_LIFETIME
    accounts.end_session(context, sign_in)
    assert tokens.actor_for_token(context, token) is None


@on_both_databases
def test_a_link_works_once_under_a_race(context, classroom):
    token = for_course(classroom, "submit")
    links = at_once(lambda _: link(classroom, token, name="Student One"), 4)
    assert {launch_links.read_link(context, each).name for each in links} == {"Student One"}
    outcomes = at_once(lambda _: launch_links.use_link(context, links[0]), 6)
    assert sorted(type(each).__name__ for each in outcomes) == ["NotFound"] * 5 + ["tuple"]


def test_a_link_gives_a_students_rights_until_its_token_ends(context, classroom):
    teacher = classroom.enrol("instructor", external_id="t-1")
    change(context, update(User).filter_by(id=teacher.user_id).values(is_admin=True))
    token = for_course(classroom, "submit")
    sign_in = launch_links.use_link(context, link(classroom, token, "t-1"))[1]
    actor = accounts.actor_for_session(context, sign_in)
    assert (actor.user_id, actor.is_admin, actor.scope) == (
        teacher.user_id,
        False,
        Scope(classroom.id, {"learn"}),
    )
    own = personal(classroom, actor, sign_in=sign_in)
    assert launch_links.use_link(context, link(classroom, token, "t-1"), sign_in)[1] == sign_in
    assert launch_links.use_link(context, link(classroom, token, "s-2"), sign_in)[1] != sign_in
    assert tokens.actor_for_token(context, own)
    tokens.revoke_course_token(as_instructor(classroom), tokens.actor_for_token(context, token).token_id)
    assert (accounts.actor_for_session(context, sign_in), tokens.actor_for_token(context, own)) == (
        None,
        None,
    )


def test_links_that_could_not_work_are_refused(context, classroom):
    token, removed = for_course(classroom, "submit", "read"), classroom.enrol(external_id="gone")
    late = link(classroom, token, "gone")
    people.set_removed(as_instructor(classroom), classroom.enrolment_id(removed), True)
    with pytest.raises(NotFound):
        launch_links.read_link(context, late)
    old = link(classroom, token)
    change(context, update(LaunchLink).values(expires_at=now()))
    with pytest.raises(NotFound):
        launch_links.use_link(context, old)
    change(
        context,
        update(Exercise).filter_by(id=classroom.add_exercise("next", DOUBLE)).values(is_practice=False),
    )
    for options, error in [
        ({"student": "gone"}, Forbidden),
        ({"exercise": "next"}, Forbidden),
        ({"exercise": "\0"}, NotFound),
        ({"student": " "}, Invalid),
        ({"expires_in": 3601}, Invalid),
    ]:
        with pytest.raises(error):
            link(classroom, token, **options)

"""Which enrolment an LMS's user gets, and what ends when the LMS takes their rights."""

from dataclasses import replace

import pytest
from sqlalchemy import select, update

from grader.services import (
    accounts,
    invitations,
    launch_links,
    lti_courses,
    lti_people,
    lti_platforms,
    tokens,
)
from grader.services.access import Actor
from grader.services.errors import NotFound
from grader.services.lti_people import Person
from grader.store.models import SignIn, User
from grader.store.models.base import now
from grader.store.models.lti import LinkedCourse, Platform
from tests.fixtures.lti_platform import ADMIN


def seat(context, link_id, person):
    with context.writing() as session:
        return lti_people.seat(session, session.get_one(LinkedCourse, link_id), person)


def test_two_lmss_that_number_their_users_alike_share_nobody(lms, classroom):
    context, seventeen = lms.context, Person("17", "student")
    first = seat(context, lms.tie(classroom), seventeen)
    lti_platforms.remove_platform(context, ADMIN, lms.id, confirmation="Campus LMS")
    for issuer, is_same in ("https://next-year.example.edu", False), (lms.issuer, True):
        platform_id = lti_platforms.add_platform(context, ADMIN, replace(lms.registration(), issuer=issuer))
        assert (seat(context, lms.tie(classroom), seventeen).id == first.id) is is_same
        lti_platforms.remove_platform(context, ADMIN, platform_id, confirmation="Campus LMS")


def test_two_users_with_one_student_id_stay_two_people(lms, classroom):
    with lms.context.writing() as session:
        session.scalars(select(Platform)).one().trusts_sis_ids = True
    link_id = lms.tie(classroom)
    seated = [seat(lms.context, link_id, Person(sub, "student", sis_id="n/a")).id for sub in "abab"]
    assert seated[0] == seated[2] != seated[1] == seated[3]


def test_a_token_is_not_revived_when_the_lms_gives_a_role_back(lms, classroom):
    context, link_id, teacher = lms.context, lms.tie(classroom), Person("teacher-1", "instructor")
    maker = Actor("Teacher One", False, seat(context, link_id, teacher).user_id)
    token = tokens.create_course_token(context, maker, "algebra", name="Sync", rights=["manage"])
    for person in replace(teacher, role="student"), teacher:
        seat(context, link_id, person)
        assert tokens.actor_for_token(context, token) is None


@pytest.mark.parametrize("how", ["signing out", "a new password", "unlinking", "time"])
def test_what_a_token_gave_out_ends_with_the_sign_in_that_made_it(lms, classroom, how):
    context, link_id = lms.context, lms.tie(classroom)
    with context.writing() as session:
        link = session.get_one(LinkedCourse, link_id)
        teacher = lti_courses.arrival(session, link, Person("teacher-1", "instructor")).actor
    sign_in = accounts.start_session(context, teacher)
    token = tokens.create_course_token(
        context, teacher, "algebra", name="Portal", rights=["submit", "people"], sign_in=sign_in
    )
    program = context, tokens.actor_for_token(context, token), "algebra"
    invitation = invitations.invite(*program, role="student")
    opening = launch_links.create_link(*program, exercise="double", student="s-1")
    _, students = launch_links.use_link(context, opening.token)
    assert invitations.read_offer(context, invitation.token).role == "student"
    if how == "signing out":
        accounts.end_session(context, sign_in)
    elif how == "time":
        with context.writing() as session:
            session.execute(update(SignIn).values(expires_at=now()))
    elif how == "unlinking":
        lti_courses.unlink(context, classroom.instructor, "algebra", link_id)
    else:
        with context.writing() as session:
            accounts.forget_password(session, session.get_one(User, teacher.user_id))
    assert accounts.actor_for_session(context, students) is None
    with pytest.raises(NotFound):
        invitations.read_offer(context, invitation.token)

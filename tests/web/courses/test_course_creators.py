"""Only an administrator gives the right to create courses."""

from dataclasses import replace

import pytest

from grader.services.access.course_access import get_course
from grader.services.access.rights import RIGHTS_OF_ROLE, Scope
from grader.services.accounts import accounts, administration, invitations
from grader.services.core.errors import Forbidden
from grader.services.courses import course_admin
from grader.services.people import people
from grader.store.models import User
from tests.fixtures.pages import Tab, hidden_fields, text_of


@pytest.fixture
def site_admin(context, classroom):
    user_id = classroom.enrol("instructor").user_id
    with context.writing() as session:
        user = session.get_one(User, user_id)
        user.is_admin = True
    return accounts.actor_of(user)


def test_only_an_administrator_in_person_makes_a_creator_with_an_instructor(context, classroom, site_admin):
    vouched = replace(site_admin, is_admin=False, scope=Scope(classroom.id, RIGHTS_OF_ROLE["instructor"]))
    for maker in site_admin, vouched, classroom.instructor:
        made, invited = classroom.enrol(), classroom.enrol()
        people.set_role(get_course(context, maker, "algebra"), classroom.enrolment_id(made), "instructor")
        invitations.accept(
            context,
            invited,
            invitations.invite(get_course(context, maker, "algebra"), role="instructor").token,
        )
        for each in made, invited:
            assert course_admin.may_create_courses(context, each) is (maker is site_admin)


def test_the_switch_gives_and_takes_the_right(context, classroom, site_admin):
    teacher = classroom.enrol("instructor")
    with pytest.raises(Forbidden):
        administration.set_creates_courses(context, classroom.instructor, teacher.user_id, True)
    administration.set_creates_courses(context, site_admin, teacher.user_id, True)
    assert course_admin.copy_course(get_course(context, teacher, "algebra"), title="Spring").slug == "spring"
    administration.set_creates_courses(context, site_admin, teacher.user_id, False)
    with pytest.raises(Forbidden, match="administrator"):
        course_admin.copy_course(get_course(context, teacher, "algebra"), title="Summer")


def test_pages_say_whom_to_ask_until_the_administrator_allows_it(app, classroom, site_admin):
    teacher, tab, admins = classroom.enrol("instructor"), Tab(app), Tab(app)
    tab.sign_in(classroom.email_of(teacher))
    admins.sign_in(classroom.email_of(site_admin))

    def advice():
        pages = (tab.get(url, follow_redirects=True) for url in ("/", "/courses/algebra/settings"))
        return ["ask this site\u2019s administrator" in text_of(page) for page in pages]

    assert advice() == [True, True]
    page = admins.get(url := f"/admin/users/{teacher.user_id}")
    assert "Let them create courses" in text_of(page)
    admins.post(f"{url}/creator", data=hidden_fields(page) | {"creates_courses": "yes"})
    assert advice() == [False, False]

"""Reading rosters and grade columns from the strict LMS."""

import pytest
from sqlalchemy import select

from grader.services.access.course_access import get_course
from grader.services.accounts import tokens
from grader.services.core.errors import Forbidden, Invalid, NotFound
from grader.services.lti import lti_platforms
from grader.services.lti.lti_platforms import Registration
from grader.services.lti.protocol import keys
from grader.services.lti.protocol.syncing import Synced, sync
from grader.store.models import Enrolment
from grader.store.models.lti import LinkedCourse, LmsUser
from tests.fixtures.lti_platform import ADMIN
from tests.fixtures.strict_lms import INSTRUCTOR


@pytest.fixture
def link_id(lms_context, strict_lms, classroom):
    lms = strict_lms
    lms.token_audience = "https://audience.example.edu"
    lms.tool_keys = keys.key_set(lms_context)
    urls = lms.url, lms.token_url, lms.url
    registration = Registration(
        "LMS", lms.issuer, lms.client_id, *urls, (lms.url,), (), lms.token_audience, True
    )
    link = LinkedCourse(
        platform_id=lti_platforms.add_platform(lms_context, ADMIN, registration),
        deployment=lms.deployment_id,
        lms_id="context-1",
        course_id=classroom.id,
        title="Algebra",
        members_url=lms.roster_url,
        line_items_url=lms.line_items_url,
    )
    with lms_context.writing() as session:
        session.add(link)
    lms.add_member("teacher", INSTRUCTOR)
    for number in range(1, 5):
        lms.add_member(f"s{number}", name=f"Student {number}", lis_person_sourcedid=f"sis-{number}")
    return link.id


def students(context):
    query = (
        select(Enrolment.external_id).join(LmsUser).where(Enrolment.removed_at.is_(None), LmsUser.is_student)
    )
    with context.reading() as session:
        return sorted(session.scalars(query))


def test_people_come_leave_and_come_back(context, strict_lms, classroom, link_id):
    def run():
        return sync(get_course(context, classroom.instructor, "algebra"), link_id)

    strict_lms.add_member("test-student")
    strict_lms.members[-1]["roles"].append("http://purl.imsglobal.org/vocab/lti/system/person#TestUser")
    listed = classroom.enrol(external_id="sis-1")
    token = tokens.create_personal_token(get_course(context, listed, "algebra"), name="Laptop")
    for key in None, "exercise:sigmoid-relu", "exercise:double":
        strict_lms.add_line_item(resourceId=key)
    assert run() == Synced(members=5, added=5, removed=0, new_columns=1, columns_problem=None)
    assert students(context) == ["sis-1", "sis-2", "sis-3", "sis-4"]
    assert [path for _, path, _ in strict_lms.requests].count("/token") == 2  # one for each scope

    strict_lms.members[1]["status"], left = "Inactive", strict_lms.members.pop(-2)
    strict_lms.tokens.clear()
    assert run() == Synced(3, 0, 2, 0, None)
    assert students(context) == ["sis-2", "sis-3"]
    with context.reading() as session:
        assert session.get(Enrolment, classroom.enrolment_id(listed)).removed_at
        assert not session.get(Enrolment, classroom.enrolment_id(classroom.student)).removed_at
    strict_lms.members.append(left)
    run()
    assert students(context) == ["sis-2", "sis-3", "sis-4"]
    strict_lms.members[1]["status"] = "Active"
    run()
    assert "sis-1" in students(context) and not tokens.actor_for_token(context, token)


def test_a_partial_list_changes_nothing(context, strict_lms, classroom, link_id):
    sync(get_course(context, classroom.instructor, "algebra"), link_id)
    strict_lms.members[1]["user_id"] = "newcomer"
    elsewhere = strict_lms.roster_url.replace("127.0.0.1", "localhost")
    for fault, value, words in [
        ("failing_page", 3, "HTTP 500"),
        ("stuck_page", 2, "in a circle"),
        ("outage", ("Down for repair", 503), "Down for repair"),
        ("outage", ({"members": [{"roles": []}]}, 200), "no usable members.0.user_id"),
        ("outage", ({"members": [{}] * 250_000}, 200), "more than 250,000 values"),
        ("outage", ({"members": []}, 200), "nobody at all"),
        ("outage", ({"members": []}, 200, {"Link": f'<{elsewhere}>; rel="next"'}), "another host"),
    ]:
        with pytest.MonkeyPatch.context() as patch, pytest.raises(Invalid, match=words):
            patch.setattr(strict_lms, fault, value)
            sync(get_course(context, classroom.instructor, "algebra"), link_id)
        assert students(context) == ["sis-1", "sis-2", "sis-3", "sis-4"]
    with pytest.raises(Forbidden):
        sync(get_course(context, classroom.assistant, "algebra"), link_id)
    with pytest.raises(NotFound):
        sync(get_course(context, ADMIN, "starter"), link_id)

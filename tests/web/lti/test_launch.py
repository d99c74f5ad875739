"""Launches: which are believed, who they make people, and what they leave in the browser."""

import base64
import json
import time
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from sqlalchemy import select, update

from grader.services.lti import lti_platforms
from grader.services.lti.protocol import launching, verifying
from grader.services.lti.protocol.messages import role_of
from grader.store.models import Course, Enrolment, SignIn, User
from grader.store.models.lti import LmsUser, Platform
from tests.fixtures.context import at_once, count_rows, on_both_databases, on_postgresql
from tests.fixtures.lti_platform import ADMIN, IN_FRAME, LTI
from tests.fixtures.pages import Tab, hidden_fields, soup, text_of

LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
DOUBLE = {"activity": "exercise:double"}
EXERCISE = "/courses/algebra/exercises/double"


def assert_refused(lms, response, reason):
    assert response.status_code == 400
    assert reason in text_of(response)
    assert reason in lti_platforms.list_refusals(lms.context, ADMIN)[0].reason


def test_bad_launches_are_refused_with_a_reason(lms, tab):
    for link, reason in [
        ({"seconds": -600}, "Check both servers' clocks"),
        ({"claims": {"aud": "client-2", "azp": "client-2"}}, "addressed to “client-2”"),
        ({"claims": {"aud": ["client-2"]}}, "addressed to “client-2”"),
        ({"claims": {"aud": ["client-1", "client-2"], "azp": "client-2"}}, "addressed to “client-2”"),
        ({"claims": {"aud": ["client-1", "client-2"], "azp": None}}, "addressed to “client-1 and client-2”"),
        ({"claims": {"iss": "https://other.example.edu"}}, "issuer is “https://other.example.edu”"),
        ({"claims": {f"{LTI}deployment_id": "7:abc"}}, "deployment id “7:abc” is not registered"),
        ({"claims": {f"{LTI}version": "1.1"}}, "LTI version “1.1”"),
        ({"claims": {f"{LTI}message_type": "Other\0"}}, "message is not one"),
        ({"claims": {f"{LTI}context": None}}, "no usable context"),
        ({"claims": {"sub": "a\0b"}}, "no usable sub"),
        ({"roles": [f"{LIS}membership#Mentor"]}, "these roles: membership#Mentor"),
    ]:
        assert_refused(lms, lms.launch(tab, **link), reason)
    assert (
        count_rows(lms.context, SignIn),
        count_rows(lms.context, User),
        count_rows(lms.context, Course),
    ) == (0, 0, 1)


def test_tampered_launches_are_refused(lms, tab, monkeypatch):
    def post(form):
        return tab.post("/lti/launch", data=form)

    form, other = lms.form(tab), lms.form(tab, "teacher-1")
    header, body, signature = form["id_token"].split(".")
    unsigned = base64.urlsafe_b64encode(json.dumps({"alg": "none"}).encode()).decode().rstrip("=")
    for change, reason in [
        ({"id_token": f"{header}.{other['id_token'].split('.')[1]}.{signature}"}, "signature does not match"),
        ({"id_token": f"{unsigned}.{body}."}, "only RS256"),
        ({"id_token": "é"}, "not a JWT"),
        ({"id_token": other["id_token"]}, "nonce belongs to another login"),
        ({"state": "made-up"}, "follows no login of ours"),
        ({"error": "login_required"}, "turned the login down: “login_required”"),
    ]:
        assert_refused(lms, post(form | change), reason)
    assert count_rows(lms.context, SignIn) == 0
    assert post(form).status_code == 303
    assert_refused(lms, post(form), "has been used already")
    later = time.time() + 700
    monkeypatch.setattr(time, "time", lambda: later)
    assert_refused(lms, post(other), "more than 10 minutes ago")


def test_a_login_names_a_registration(lms, tab):
    asked = {"iss": lms.issuer, "login_hint": "1"}
    assert tab.post("/lti/login", data=asked).location.startswith(f"{lms.site}/authorize?")
    assert_refused(lms, tab.get("/lti/login", query_string=asked | {"client_id": "2"}), "the client id “2”")
    assert_refused(lms, tab.get("/lti/login?iss=%00"), "No platform is registered")
    lms.client_id = "2"
    lti_platforms.add_platform(lms.context, ADMIN, lms.registration())
    assert_refused(lms, tab.post("/lti/login", data=asked), "several registrations")
    assert lms.launch(tab, claims={"aud": ["2", "3"], "name": None}).status_code == 200


def test_a_new_key_is_fetched_but_not_at_every_launch(lms, tab, monkeypatch):
    assert lms.launch(tab).status_code == lms.launch(tab).status_code == 200
    lms.key = "second"
    monkeypatch.setattr(verifying, "KEYS_PAUSE", timedelta(minutes=5))
    assert_refused(lms, lms.launch(tab), "There is no key")
    assert lms.key_fetches == 1
    monkeypatch.setattr(verifying, "KEYS_PAUSE", timedelta(0))
    assert (lms.launch(tab).status_code, lms.key_fetches) == (200, 2)

    with lms.context.writing() as session:  # Old keys serve while new ones cannot be had.
        session.execute(update(Platform).values(keys_url=f"{lms.url}/gone"))
    monkeypatch.setattr(verifying, "KEYS_LIFE", timedelta(0))
    assert lms.launch(tab).status_code == 200
    lms.key = "first"
    assert_refused(lms, lms.launch(tab), "keys could not be fetched")


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        (["membership#Instructor", "membership/Instructor#TeachingAssistant"], "assistant"),
        (
            ["membership#Learner", "institution/person#Instructor", "institution/person#Administrator"],
            "student",
        ),
        (["membership#ContentDeveloper"], "instructor"),
        (["institution/person#Administrator"], None),
        (["membership#Administrator"], "instructor"),
        (["institution/person#Instructor", "system/person#User"], None),
    ],
)
def test_roles(roles, role):
    assert role_of([LIS + each for each in roles]) == role


def test_an_administrator_needs_a_course_role_unless_the_platform_admits_them(lms, tab):
    roles = [f"{LIS}institution/person#Administrator"]
    assert_refused(lms, lms.launch(tab, "admin-1", roles=roles), "students and staff")
    lti_platforms.change_platform(lms.context, ADMIN, lms.id, lms.registration(admits_administrators=True))
    assert lms.launch(tab, "admin-1", roles=[*roles, f"{LIS}membership#Mentor"]).status_code == 400
    assert "Bring in exercises" in text_of(lms.launch(tab, "admin-1", roles=roles))


def test_a_test_student_is_not_enrolled(lms, tab):
    roles = [f"{LIS}membership#Learner", "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"]
    assert_refused(lms, lms.launch(tab, roles=roles), "Leave Student View")
    assert count_rows(lms.context, Enrolment) == 0


@on_both_databases
def test_first_sight_makes_a_course_and_people_with_no_rights_elsewhere(lms, app, admin):
    teacher, student = Tab(app), Tab(app)
    claims = {"email": "admin@example.edu", f"{LTI}custom": []}
    landed = lms.launch(teacher, "teacher-1", claims=claims)
    assert "Bring in exercises" in text_of(landed)
    course = landed.request.path.removesuffix("/lms")
    assert lms.launch(student).request.path == course
    assert student.get(f"{course}/lms").status_code == 403
    for elsewhere in "/admin/platforms", "/courses/starter", "/courses/new":
        assert teacher.get(elsewhere).location.startswith("/sign-in")
    lms.launch(student, roles=["Instructor"])  # The LMS has promoted them.
    assert student.get(f"{course}/lms").status_code == 200
    assert (count_rows(lms.context, Course), count_rows(lms.context, User)) == (2, 3)
    lti_platforms.remove_platform(lms.context, ADMIN, lms.id, confirmation="Campus LMS")
    assert (count_rows(lms.context, SignIn), count_rows(lms.context, Course)) == (0, 2)


@on_postgresql
def test_a_class_launches_at_once(lms, app):
    tabs = [Tab(app) for _ in range(4)]
    forms = [lms.form(tab, f"student-{n % 2}") for n, tab in enumerate(tabs)]
    assert at_once(lambda n: tabs[n].post("/lti/launch", data=forms[n]).status_code, 4) == [303] * 4
    assert (count_rows(lms.context, Course), count_rows(lms.context, Enrolment)) == (2, 2)


@pytest.mark.parametrize("trusted", [True, False])
def test_a_roster_id_is_the_same_person_only_where_it_can_be_trusted(lms, tab, classroom, trusted):
    lti_platforms.change_platform(lms.context, ADMIN, lms.id, lms.registration(trusts_sis_ids=trusted))
    lms.tie(classroom)
    listed = classroom.enrolment_id(classroom.enrol(external_id="17"))
    lms.launch(tab, "abc", claims={f"{LTI}lis": {"person_sourcedid": "17"}})
    lms.launch(tab, "17")  # Moodle's own number for someone else
    with lms.context.reading() as session:
        found = dict(session.execute(select(LmsUser.sub, LmsUser.enrolment_id)).all())
        assert (found["abc"] == listed) is trusted
        assert found["17"] not in (listed, found["abc"])


def test_only_launched_pages_may_be_framed_and_only_by_platforms(lms, classroom, app):
    def ancestors(response):
        return response.headers["Content-Security-Policy"].partition("frame-ancestors ")[2]

    lms.tie(classroom)
    tab = Tab(app)
    signed_in = tab.sign_in(classroom.email_of(classroom.student))
    assert "SameSite=Lax" in signed_in.headers["Set-Cookie"]
    assert ancestors(tab.get(EXERCISE)) == ancestors(Tab(app).get("/sign-in")) == "'none'"
    for address in EXERCISE, "/sign-in":
        framed = tab.get(address, headers=IN_FRAME)
        assert (framed.status_code, ancestors(framed)) == (403, lms.site)
        assert "Open this again from your course in the LMS" in text_of(framed)
    launched = tab.post("/lti/launch", data=lms.form(tab))
    for cookie in launched.headers.getlist("Set-Cookie"):
        assert {"Secure", "HttpOnly", "SameSite=None", "Partitioned"} <= set(cookie.split("; "))
    assert ancestors(tab.get(EXERCISE, headers=IN_FRAME)) == lms.site


@pytest.mark.parametrize("is_the_same_person", [False, True])
def test_someone_elses_launch_ends_a_password_sign_in(lms, classroom, tab, is_the_same_person):
    lms.tie(classroom)
    tab.sign_in(classroom.email_of(classroom.instructor))
    if is_the_same_person:
        lms.launch(Tab(tab.client.application))
        with lms.context.writing() as session:
            launched = session.scalar(select(SignIn.user_id).where(SignIn.course_id.is_not(None)))
            session.execute(update(SignIn).values(user_id=launched))
    lms.launch(tab)
    with lms.context.reading() as session:
        assert bool(session.scalar(select(SignIn).filter_by(course_id=None))) == is_the_same_person
    assert (tab.get("/account").status_code == 200) == is_the_same_person


def test_two_courses_in_one_browser(lms, tab, classroom, new_classroom, grading):
    lms.tie(classroom), lms.tie(new_classroom("biology"), "course-2")
    pages = [lms.launch(tab, course=course, custom=DOUBLE) for course in ("course-1", "course-2", "course-1")]
    for page in pages:
        work = hidden_fields(page) | {"source": "def solve(n): return 2 * n"}
        result = tab.post(page.request.path, data=work, follow_redirects=True)
        assert (result.status_code, result.request.path[:13]) == (200, "/submissions/")
    assert "Algebra Student Biology Student" in text_of(tab.get("/", follow_redirects=True))
    assert tab.post(EXERCISE, data={"source": "x"}).status_code == 403

    lms.launch(tab, "student-2")  # on a shared computer
    assert count_rows(lms.context, SignIn) == 1
    for page in pages:
        refused = tab.post(page.request.path, data=hidden_fields(page) | {"source": "# mine"})
        assert refused.status_code == 403
        assert "again from" in text_of(refused) and "Password" not in text_of(refused)
        if page.request.path.startswith("/courses/algebra"):  # where the second student is signed in
            assert "someone else" in text_of(refused) and not soup(refused).main.form
        else:
            assert soup(refused).textarea.string.strip() == "# mine"
    tab.post("/sign-out", data=hidden_fields(tab.get(EXERCISE)))
    assert count_rows(lms.context, SignIn) == 0


def test_frames_that_launch_together_never_drop_each_others_cookie(lms, tab):
    def names(response):
        return {cookie.partition("=")[0] for cookie in response.headers.getlist("Set-Cookie")}

    lms.launch(tab, "teacher-1")
    forms, twin = (
        [lms.form(tab, course=course) for course in ("course-1", "course-2")],
        Tab(tab.client.application),
    )
    twin.client._cookies.update(tab.client._cookies)
    first, second = (
        names(each.post("/lti/launch", data=form)) for each, form in zip((tab, twin), forms, strict=True)
    )
    kept = {key[2] for key in tab.client._cookies} & first
    assert kept and not kept & second


def test_a_launch_that_this_browser_did_not_begin_needs_a_press(lms, app, monkeypatch):
    tab = Tab(app)
    outside = tab.post("/lti/launch", data=lms.form(Tab(app)), headers={"Sec-Fetch-Dest": "document"})
    assert_refused(lms, outside, "did not begin the login")
    offer = hidden_fields(tab.post("/lti/launch", data=lms.form(Tab(app)), headers=IN_FRAME))
    assert_refused(lms, tab.post("/lti/window", data=offer, headers={"Origin": lms.site}), "is not at")
    assert count_rows(lms.context, SignIn) == 0
    own = {"Origin": "http://localhost"}
    assert "Course 1" in text_of(tab.post("/lti/window", data=offer, headers=own, follow_redirects=True))
    assert_refused(lms, tab.post("/lti/window", data=offer, headers=own), "has been used, or is too old")
    monkeypatch.setattr(launching, "LOGIN_LIFE", timedelta(0))
    stale = hidden_fields(tab.post("/lti/launch", data=lms.form(Tab(app)), headers=IN_FRAME))
    assert_refused(lms, tab.post("/lti/window", data=stale, headers=own), "has been used, or is too old")


def test_every_page_that_staff_can_reach_works_in_a_frame(lms, tab, classroom, grade_queued):
    lms.tie(classroom)
    classroom.submit(classroom.student, b"def solve(n): return n")
    grade_queued()
    waiting, seen = [lms.launch(tab, "teacher-1").request.path], set()
    while waiting:
        response = tab.get(address := waiting.pop(), headers=IN_FRAME, follow_redirects=True)
        assert response.status_code == 200, address
        if response.mimetype == "text/html":
            assert response.headers["Content-Security-Policy"].endswith(lms.site), address
            found = {urlsplit(link["href"]).path for link in soup(response).select("a[href^='/']")}
            waiting += found - seen
            seen |= found
    assert {"/", EXERCISE, "/courses/algebra/gradebook", "/courses/algebra/settings"} < seen

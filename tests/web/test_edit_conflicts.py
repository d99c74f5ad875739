"""Two members of staff edit one thing. The second sees both sides, and replaces the first only by choice."""

import pytest

from grader.services.access.course_access import get_course_page
from grader.services.accounts import tokens
from grader.services.authoring import editing
from grader.services.core.revisions import NOTHING, Difference, EditConflict
from grader.services.courses import course_admin
from grader.services.gradebook import comments, overrides
from grader.services.people import details, people
from tests.fixtures.api import client_with
from tests.fixtures.classroom import scoring
from tests.fixtures.context import at_once, on_both_databases
from tests.fixtures.pages import Tab, hidden_fields, soup, text_of
from tests.fixtures.people import as_instructor

COURSE = "/courses/algebra"


@pytest.fixture
def addresses(classroom, grade_queued):
    submission = classroom.submit(classroom.student, scoring(2))
    grade_queued()
    return {"id": submission.id, "person": classroom.enrolment_id(classroom.student)}


@pytest.mark.parametrize(
    ("page", "action", "field", "first", "second"),
    [
        ("/submissions/{id}?full=1", "/submissions/{id}/comment", "comment", "See line 2.", "<b>Good.</b>"),
        (COURSE + "/gradebook/{person}/double", None, "points", "0.25", "0.75"),
        (f"{COURSE}/settings", None, "title", "Algebra I", "Algebra II"),
    ],
)
def test_a_second_form_shows_both_sides(app, classroom, addresses, page, action, field, first, second):
    tab, page, action = Tab(app), page.format(**addresses), (action or page).format(**addresses)
    tab.sign_in(classroom.email_of(classroom.instructor))

    def send(form, value):
        return tab.post(action, data=hidden_fields(form) | {field: value, "reason": "Appeal"})

    one, other = tab.get(page), tab.get(page)
    assert send(one, first).status_code == 303
    refused = send(other, second)
    theirs, yours = (side.get_text() for side in soup(refused).select(".sides dd"))
    assert (refused.status_code, theirs.startswith(first), yours.startswith(second)) == (409, True, True)
    assert first in text_of(tab.get(page))
    assert send(refused, second).status_code == 303
    assert second in text_of(tab.get(page))


@pytest.mark.parametrize(
    ("read", "method", "write", "field", "values"),
    [
        ("/submissions/{id}/comment", "PUT", None, "comment", ("One", "Two", "Three")),
        (COURSE, "PATCH", None, "title", ("One", "Two", "Three")),
        (
            COURSE + "/exercises/double/grades/enrolment:{person}",
            "PUT",
            COURSE + "/exercises/double/overrides/enrolment:{person}",
            "points",
            (0.25, 0.5, 0.75),
        ),
    ],
)
def test_a_program_may_name_a_revision(app, context, addresses, read, method, write, field, values):
    client = client_with(app, tokens.create_admin_token(context, "test"))

    def send(value, **more):
        body = {field: value} | more | ({"reason": "Appeal"} if field == "points" else {})
        return client.open("/api/v1" + (write or read).format(**addresses), method=method, json=body)

    revision = client.get("/api/v1" + read.format(**addresses)).json["revision"]
    assert send(values[0], revision=revision).status_code < 300
    assert send(values[0], revision=revision).status_code < 300  # The same edit again loses nothing.
    refused = send(values[1], revision=revision)
    (difference,) = refused.json["differences"]
    assert refused.status_code == 409
    described = client.get("/api/v1/openapi.json").json["components"]["schemas"]
    assert refused.json.keys() == described["Problem"]["properties"].keys()
    assert difference.keys() == described["Difference"]["properties"].keys()
    assert (str(values[0]) in difference["theirs"], str(values[1]) in difference["yours"]) == (True, True)
    assert send(values[1], revision=refused.json["revision"]).status_code < 300
    assert send(values[2]).status_code < 300


@on_both_databases
def test_of_edits_that_arrive_together_one_is_saved(classroom, addresses):
    staff, person = as_instructor(classroom), addresses["person"]
    settings = course_admin.settings_revision(staff, get_course_page(staff))
    known = details.details_revision(people.get_person(staff, person))
    draft = editing.get_draft(staff, "double")
    for edit in (
        lambda n: comments.set_comment(staff, addresses["id"], str(n), revision=NOTHING),
        lambda n: overrides.set_override(staff, person, "double", points=n / 4, reason="x", revision=NOTHING),
        lambda n: course_admin.change_course(staff, title=str(n), revision=settings),
        lambda n: details.edit_person(staff, person, {"section": str(n)}, revision=known),
        lambda n: editing.save_draft(staff, "double", draft.files | {"a.txt": b"%d" % n}, draft.revision),
    ):
        refusals = [type(each) for each in at_once(edit, 4) if isinstance(each, Exception)]
        assert refusals == [EditConflict] * 3


def test_one_changed_line_of_a_long_file_is_shown_alone():
    old = "\n".join(map(str, range(5000)))
    assert Difference("file", old, old.replace("\n2500\n", "\nnew\n")).diff == " 2499\n-2500\n+new\n 2501"

import io
import json
import re
from dataclasses import fields

import pytest
from sqlalchemy import text

from grader.api.assignments import Assignment, AssignmentChanges, NewAssignment
from grader.services.access.course_access import get_course
from grader.services.accounts import tokens
from grader.services.assignments.assignment_settings import AssignmentSettings
from grader.services.people import enrolments
from grader.store.models import Submission
from tests.fixtures.api import client_with, operations_in, problem
from tests.fixtures.classroom import scoring
from tests.fixtures.context import count_rows, on_both_databases
from tests.fixtures.people import joins, on_roster

COURSE = "/api/v1/courses/algebra"
SUBMIT = f"{COURSE}/exercises/double/submissions"


@pytest.fixture
def own(app, context, classroom):
    return client_with(
        app, tokens.create_personal_token(get_course(context, classroom.student, "algebra"), name="editor")
    )


def with_rights(app, classroom, *rights):
    token = tokens.create_course_token(
        get_course(classroom.context, classroom.instructor, classroom.slug), name="LMS", rights=rights
    )
    return client_with(app, token)


@on_both_databases
def test_every_operation_works_with_the_rights_that_it_names_and_no_fewer(tour):
    tour.build()
    tour.finish()
    assert set(tour.called) == set(tour.operations)


def test_the_openapi_file_is_complete_and_needs_no_token(app, tab):
    spec = tab.get("/api/v1/openapi.json").json
    operations = operations_in(spec)
    assert len(operations) == sum(rule.endpoint.startswith("api.") for rule in app.url_map.iter_rules())
    for id, (method, _, operation) in operations.items():
        assert operation["summary"] and operation["tags"] and operation["x-rights"], id
        assert ("Idempotency-Key" in [each["name"] for each in operation["parameters"]]) == (method == "post")
    names = set(spec["components"]["schemas"])
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(spec))) == names
    assert all(name.isalnum() for name in names)  # Two shapes with one name would get long ones.


def test_health_needs_no_database(context, tab):
    with context.writing() as session:
        session.execute(text("ALTER TABLE alembic_version RENAME COLUMN version_num TO other"))
    assert (tab.get("/readyz").status_code, tab.get("/healthz").json) == (503, {"status": "ok"})


def test_pages_give_everything_once(api, own, classroom, receiver):
    def walk(client, url, key):
        seen, query = [], {}
        while True:
            page = client.get(url, query_string=query).json
            assert len(page["items"]) <= 50
            seen += [each[key] for each in page["items"]]
            if not page["next_cursor"]:
                assert len(set(seen)) == len(seen)
                return len(seen)
            query = {"cursor": page["next_cursor"]}

    receiver.subscribe(classroom, ["grade.changed"])
    plan = {"title": "Week 1", "points": {"double": 1}, "is_draft": False, "max_attempts": 99}
    assignment = f"{COURSE}/assignments/{api.post(f'{COURSE}/assignments', json=plan).json['id']}"
    for n in range(51):
        api.post("/api/v1/courses", json={"title": f"Course {n}"})
        api.post(f"{COURSE}/people", json={"student": f"s{n}"})
        api.put(f"{assignment}/extensions/student:s{n}", json={"extra_attempts": 1})
        api.put(f"{COURSE}/exercises/double/overrides/student:s{n}", json={"points": 1, "reason": "Oral"})
        classroom.submit(classroom.student, b"")
    api.post(f"{COURSE}/claim-link-batches", json={})
    assert walk(api, "/api/v1/courses", "slug") == 53
    assert walk(api, f"{COURSE}/people", "enrolment_id") == 54
    assert walk(api, f"{COURSE}/grades", "enrolment_id") == 52
    assert walk(api, f"{assignment}/extensions", "enrolment_id") == 51
    assert walk(api, f"{COURSE}/audit", "id") == 3 * 51 + 4
    assert walk(own, f"{COURSE}/lessons/double/submissions", "id") == 51
    for things in "submissions", "invitations", "deliveries":
        assert walk(api, f"{COURSE}/{things}", "id") == 51


def test_a_fault_names_its_field(api, classroom):
    plan = {"title": "Week 1", "points": {"double": 1}}
    for method, path, body, field in [
        *(
            ("POST", "/assignments", plan | {"due_at": odd}, "due_at")
            for odd in (
                "2030-01-01T12:00:00",
                "2030-01-01",
                1893499200,
                "1893499200",
                "0001-01-01T00:00+05:00",
            )
        ),
        ("POST", "/assignments", plan | {"points": {"none": 1}}, "points"),
        ("POST", "/assignments", plan | {"points": {"double": 0}}, "points.double"),
        ("POST", "/assignments", plan | {"points": {"double": float("nan")}}, "points.double"),
        ("POST", "/assignments", plan | {"late_penalty": 10**400}, "late_penalty"),
        ("POST", "/assignments", plan | {"max_attempts": True}, "max_attempts"),
        ("POST", "/assignments", plan | {"is_draft": "false"}, "is_draft"),
        ("POST", "/assignments", plan | {"due": None}, "due"),
        ("POST", "/join-link", {"colour": 1}, "colour"),
        ("POST", "/people", {"student": "s", "email": "none"}, "email"),
        ("POST", "/merges", {"kept": "enrolment:1", "other": "2"}, "other"),
        (
            "POST",
            "/submission-batches",
            {"submissions": [{"student": "s", "source": ""}]},
            "submissions.0.exercise",
        ),
        ("PATCH", "", {"title": None}, "title"),
        ("GET", "/grades?studnet=s", None, "studnet"),
        ("GET", "/assignments?cursor=1", None, "cursor"),
        ("GET", "/people?cursor=x", None, "cursor"),
        ("GET", "/submissions?cursor=", None, "cursor"),
        ("GET", "/deliveries?cursor=x", None, "cursor"),
        ("GET", "/people/1", None, "person"),
        ("GET", "/submissions?since=2030-01-01T12:00:00+01:00", None, "since"),
        ("GET", "/submissions?verdict=passed&verdict=failed", None, "verdict"),
    ]:
        assert list(problem(api.open(COURSE + path, method=method, json=body), 422)["errors"]) == [field], (
            path
        )
    for path in f"/assignments/{'9' * 30}", f"/assignments/{'9' * 5000}", "/people/student:%00":
        problem(api.get(COURSE + path), 404)


def test_a_patch_changes_only_what_it_names_and_can_guard_against_others(api, classroom):
    plan = {"title": "Week 1", "points": {"double": 1}, "due_at": "2030-01-01T12:00:00Z", "max_attempts": 3}
    first = api.post(f"{COURSE}/assignments", json=plan).json
    url = f"{COURSE}/assignments/{first['id']}"
    second = api.patch(url, json={"due_at": None, "revision": first["revision"]}).json
    assert second == first | {"due_at": None, "revision": second["revision"]}
    problem(api.patch(url, json={"title": "Week 2", "revision": first["revision"]}), 409)


def test_a_penalty_is_refused_in_the_units_that_it_is_sent_in(api, classroom):
    plan = {"title": "Week 1", "points": {"double": 1}, "due_at": "2030-01-01T12:00:00Z", "late_penalty": 10}
    assert "equal to 1." in problem(api.post(f"{COURSE}/assignments", json=plan), 422)["detail"]


def test_every_setting_of_an_assignment_can_be_read_and_sent():
    for shape in Assignment, NewAssignment, AssignmentChanges:
        assert shape.model_fields.keys() >= {each.name for each in fields(AssignmentSettings)}


def test_earlier_practice_counts_when_asked(api, classroom, grade_queued):
    classroom.submit(classroom.student, scoring(4))
    grade_queued()
    made = api.post(
        f"{COURSE}/assignments", json={"title": "Week 1", "points": {"double": 2}, "is_draft": False}
    )
    assert api.get(f"{COURSE}/grades").json["items"][0]["points"] is None
    api.patch(f"{COURSE}/assignments/{made.json['id']}", json={"counts_practice": True})
    assert api.get(f"{COURSE}/grades").json["items"][0]["points"] == 2


def test_a_file_in_a_form_is_refused(api, classroom):
    for method, path in ("POST", "/roster-previews"), ("PUT", "/exercises/double"):
        form = {"file": (io.BytesIO(b"Student ID,Name\ns-1,Student One\n"), "roster.csv")}
        assert "--data-binary" in problem(api.open(COURSE + path, method=method, data=form), 400)["detail"]


def test_a_number_of_the_lms_is_never_taken_for_ours(api, context, classroom):
    ours = classroom.enrolment_id(classroom.student)
    with context.writing() as session:
        theirs = enrolments.add(session, classroom.id, "Student Two", external_id=str(ours)).id
    assert api.get(f"{COURSE}/people/student:{ours}").json["enrolment_id"] == theirs
    assert api.get(f"{COURSE}/people/enrolment:{ours}").json["enrolment_id"] == ours
    problem(api.get(f"/api/v1/courses/starter/people/enrolment:{ours}"), 404)
    problem(api.post(f"{COURSE}/people", json={"student": str(ours)}), 409)


@on_both_databases
def test_unconfirmed_work_is_listed_under_no_id(api, classroom):
    def ids():
        answers = [api.get(f"{COURSE}/grades/{who}").json, api.get(f"{extensions}/{who}").json]
        for url in f"{COURSE}/grades", f"{COURSE}/submissions", extensions:
            answers += [each for each in api.get(url).json["items"] if each["enrolment_id"] == row]
        answers.append(api.get(f"/api/v1/submissions/{sent.id}").json)
        return [each["student"] for each in answers]

    row = on_roster(classroom, "Student One", external_id="s-1", email="one@example.edu")
    who = f"enrolment:{row}"
    sent = classroom.submit(joins(classroom, "one@example.edu"), scoring(1))
    plan = {"title": "Week 1", "points": {"double": 1}, "is_draft": False, "max_attempts": 3}
    extensions = f"{COURSE}/assignments/{api.post(f'{COURSE}/assignments', json=plan).json['id']}/extensions"
    assert api.put(f"{extensions}/{who}", json={"extra_attempts": 1}).json["student"] is None
    assert (ids(), api.get(f"{COURSE}/people/{who}").json["is_unconfirmed"]) == ([None] * 6, True)
    export = api.get(f"{COURSE}/grades-export")
    assert (export.headers["Students-Unmatched"], "s-1" in export.text) == ("1", False)
    api.put(f"{COURSE}/matches/{who}", json={"same": True})
    assert (ids(), api.get(f"{COURSE}/people/{who}").json["is_unconfirmed"]) == (["s-1"] * 6, False)


def test_a_personal_token_reaches_nobody_else(app, api, own, classroom):
    sent = {"student": "other", "source": "secret = 1"}
    submission, run = api.post(SUBMIT, json=sent), api.post(f"{COURSE}/exercises/double/runs", json=sent)
    for url in submission.location, f"{submission.location}/source", run.location:
        problem(own.get(url), 404)
    for known in "other", "unknown":
        for url in f"/lessons?student={known}", f"/grades/student:{known}":
            problem(own.get(COURSE + url), 403)
    problem(own.post(f"{COURSE}/exercises/double/runs", json=sent), 403)
    mine = own.post(f"{COURSE}/exercises/double/runs", json={"source": ""})
    assert own.get(mine.location).status_code == 200
    problem(with_rights(app, classroom, "read").get(mine.location), 404)


def test_a_lesson_for_a_student_holds_only_what_they_may_see(api, classroom):
    api.post(f"{COURSE}/people", json={"student": "s", "role": "assistant"})
    api.patch(f"{COURSE}/arrangement", json={"practice": []})
    assert api.get(f"{COURSE}/lessons/double").status_code == 200
    problem(api.get(f"{COURSE}/lessons/double?student=s"), 404)
    api.post("/api/v1/courses/starter/people", json={"student": "s"})
    api.patch("/api/v1/courses/starter", json={"solutions": "never"})
    problem(api.get("/api/v1/courses/starter/lessons/relu-lab/solution?student=s"), 403)
    assert api.get("/api/v1/courses/starter/lessons/relu-lab?student=s").json["lab"]["sliders"]


def test_a_token_cannot_enrol_above_its_own_rights(app, classroom):
    people = with_rights(app, classroom, "people")
    problem(people.post(f"{COURSE}/people", json={"student": "s", "role": "assistant"}), 403)


def test_asking_for_a_report_that_is_refused_costs_no_attempt(own, context):
    problem(own.post(f"{SUBMIT}?full=true", json={"source": scoring(4).decode()}), 403)
    assert count_rows(context, Submission) == 0


def test_odd_output_comes_back_as_json(api, classroom, grade_queued):
    source = r"def solve(n): print('\0\ud800'); raise ValueError('\udc00')"
    created = api.post(SUBMIT, json={"student": "s", "source": source})
    run = api.post(
        f"{COURSE}/exercises/double/runs", json={"student": "s", "source": source, "call": "'\ud800'"}
    )
    grade_queued()
    assert api.get(f"{created.location}?full=true").json["report"]["verdict"] == "failed"
    for url in run.location, f"{COURSE}/personal-data/student:s", f"{COURSE}/exercises/double/insight":
        assert api.get(url).status_code == 200, url


def test_odd_source_comes_back_as_json(api, classroom):
    created = api.post(SUBMIT, json={"student": "s", "source": "\0 é \ud800"})
    assert api.get(f"{created.location}/source").json["source"].startswith("\0 ")

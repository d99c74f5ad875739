import base64
import io
import json
import tracemalloc

import pytest
from sqlalchemy import text

from grader.api.framework.requests import MAX_BODY_VALUES
from grader.api.hand_ins import MAX_BODY_BYTES
from grader.engine.model.source import MAX_SOURCE_BYTES
from grader.services.submissions.waiting import Waiter
from tests.fixtures.api import problem
from tests.fixtures.context import on_both_databases
from tests.fixtures.hand_ins import notebook, zipped
from tests.fixtures.visitor import SOLUTION

SUBMIT = "/api/v1/courses/starter/exercises/sigmoid-relu/submissions"


def body(**changes):
    return {"student": "student-1", "source": SOLUTION} | changes


def test_submit_and_read_later(api, grade_queued):
    created = api.post(SUBMIT, json=body())
    assert (created.status_code, created.json["status"], created.json["report"]) == (201, "queued", None)
    assert "Set-Cookie" not in created.headers
    assert api.get(f"{created.location}?wait=0.01").json == created.json
    grade_queued()
    graded = api.get(created.location).json
    assert (graded["status"], graded["student"], graded["report"]["score"]) == ("graded", "student-1", 1)


def test_wait_gives_the_students_view_unless_the_full_one_is_asked_for(api, grading):
    def hidden_case(response):
        return next(case for case in response.json["report"]["cases"] if not case["visible"])

    wrong = body(source="def solve(xs): return 7")
    created = api.post(f"{SUBMIT}?wait=600", json=wrong)
    told = {field for field, value in hidden_case(created).items() if value}
    assert told == {"name", "verdict", "points", "hint"}
    assert hidden_case(api.get(created.location)) == hidden_case(created)
    assert hidden_case(api.get(f"{created.location}?full=true"))["returned"] == "7"
    assert hidden_case(api.post(f"{SUBMIT}?wait=60&full=true", json=wrong))["returned"] == "7"


@on_both_databases
@pytest.mark.parametrize("source", ["", "\0", "\ud800 = 1"], ids=ascii)
def test_source_that_is_not_code_is_invalid_with_a_null_score(api, grading, source):
    report = api.post(f"{SUBMIT}?wait=60", json=body(source=source)).json["report"]
    assert (report["verdict"], report["score"], report["cases"]) == ("invalid", None, [])


def test_a_key_makes_a_retry_safe(api):
    def send(key, **changes):
        return api.post(SUBMIT, json=body(**changes), headers={"Idempotency-Key": key})

    first, again = send("a"), send("a")
    assert (again.status_code, again.json["id"]) == (201, first.json["id"])
    assert send("b").json["id"] != first.json["id"]
    problem(send("a", source="other"), 409)


def test_the_limit_is_on_the_code_and_not_on_its_json(api):
    assert api.post(SUBMIT, json=body(source="\x01" * MAX_SOURCE_BYTES)).status_code == 201
    too_large = api.post(SUBMIT, json=body(source="é" * (MAX_SOURCE_BYTES // 2 + 1)))
    assert "256 KiB" in problem(too_large, 413)["errors"]["source"]
    assert "48 MiB" in problem(api.post(SUBMIT, data=b" " * (MAX_BODY_BYTES + 1)), 413)["detail"]


@pytest.mark.parametrize("kind", ["submissions", "runs"])
def test_files_go_in_and_come_back(api, grade_queued, kind):
    def send(files, **more):
        address, sent = SUBMIT.replace("submissions", kind), {"student": "student-1", "files": files} | more
        return api.post(address, json=sent, headers={"Idempotency-Key": str(list(files))[:50]})

    work = notebook("# md:" + "Text. " * 2**20, SOLUTION)
    archive = {
        "work.zip": {"base64": base64.b64encode(zipped({"a/hw.ipynb": work, "a/x.csv": "1"})).decode()}
    }
    for files in (archive, {"hw.ipynb": work.decode()}):
        created = send(files)
        assert (created.json["paths"], send(files).json["id"]) == (["solution.ipynb"], created.json["id"])
        grade_queued()
        assert api.get(created.location).json["report"]["verdict"] == "passed"
        code = api.get(f"{created.location}/source").json
        assert code["source"].strip() == f"# cell 2\n{SOLUTION}".strip()
        assert (code["files"]["solution.ipynb"] == work.decode()) == (kind == "submissions")
    for files, cause in [
        ({"cut.ipynb": work.decode()[:99]}, "damaged"),
        ({"hw.pdf": "%PDF"}, "not code"),
        ({"a.py": {"base64": "?"}}, "Base64"),
        ({}, "no code"),
    ]:
        assert cause in problem(send(files), 422)["errors"]["files"]
    assert "either" in problem(send({"b.py": ""}, source=""), 422)["detail"]


def test_a_request_lets_go_of_its_files_before_it_waits(api, monkeypatch):
    sent, held = (
        json.dumps({"student": "s", "files": {"hw.ipynb": notebook("# md:" + "x" * 2**23).decode()}}),
        [],
    )
    api.post(SUBMIT, data=sent)  # for the imports
    monkeypatch.setattr(Waiter, "_pause", lambda _: held.append(tracemalloc.get_traced_memory()[0]))
    stream = io.BytesIO(sent.encode())
    tracemalloc.start()
    try:
        api.post(f"{SUBMIT}?wait=1", input_stream=stream, headers={"Idempotency-Key": "k"})
    finally:
        tracemalloc.stop()
    assert held[0] < 2**22


def test_a_bad_field_is_named(api):
    faults = [
        ("", {"student": "student-1"}, "source"),
        ("", body(source=None), "source"),
        ("", body(sorce=""), "sorce"),
        *(("", body(student=odd), "student") for odd in (None, 7, " ", "a\0", "\ud800", "x" * 256)),
        *((f"?wait={odd}", body(), "wait") for odd in ("soon", "-1", "nan", "inf")),
        ("?full=perhaps", body(), "full"),
    ]
    for query, sent, field in faults:
        assert list(problem(api.post(SUBMIT + query, json=sent), 422)["errors"]) == [field], (query, sent)
    problem(api.post(SUBMIT, json=body() | {"\ud800": 1}), 422)


def test_a_body_that_is_not_an_object_is_explained(api):
    causes = {b"": "not valid JSON", b'{"a" 1}': "column 6", b"\xff": "not valid JSON", b"[]": "JSON object"}
    causes |= {b"[" * 100_000: "nested too deeply", b"9" * 5000: "not valid JSON"}
    for data, cause in causes.items():
        assert cause in problem(api.post(SUBMIT, data=data), 400)["detail"]


def test_a_body_with_too_many_values_is_refused_before_it_is_validated(api):
    most = dict.fromkeys(range(MAX_BODY_VALUES), 0)
    assert len(problem(api.post(SUBMIT, json=most), 422)["errors"]) == 20
    for sent in most | {-1: 0}, body(source=[0] * MAX_BODY_VALUES):
        assert "more than 10,000 values" in problem(api.post(SUBMIT, json=sent), 413)["detail"]


def test_json_is_read_whatever_it_is_labelled(api):
    response = api.post(SUBMIT, data=json.dumps(body()), content_type="application/x-www-form-urlencoded")
    assert response.status_code == 201


def test_only_a_token_lets_a_caller_in(student_tab):
    for header in "", "Bearer", "Bearer wrong", "Bearer é", "Basic YTpi":
        headers = {"Authorization": header}
        for response in (
            student_tab.post(SUBMIT, json=body(), headers=headers),
            student_tab.get("/api/v1/submissions/x", headers=headers),
        ):
            problem(response, 401)
            assert response.headers["WWW-Authenticate"].startswith("Bearer")


@on_both_databases
def test_unknown_things_are_problems_too(api):
    for url in "/api/v1/submissions/%00", f"/api/v1/submissions/{'9' * 5000}", "/api/v1/nothing":
        problem(api.get(url), 404)
    assert "exercise" in problem(api.post(SUBMIT.replace("relu", "%00"), json=body()), 404)["detail"]
    problem(api.get(SUBMIT), 405)
    assert "POST" in api.get(SUBMIT).headers["Allow"]


def test_a_database_fault_asks_for_a_retry(context, api):
    with context.writing() as session:
        session.execute(text("DROP TABLE jobs"))
    refused = api.post(SUBMIT, json=body())
    assert "jobs" not in problem(refused, 503)["detail"]
    assert refused.headers["Retry-After"] == "5"

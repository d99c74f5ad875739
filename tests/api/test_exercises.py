import json

import pytest

from grader.engine.building.archive import read_zip
from tests.fixtures.api import problem
from tests.fixtures.authoring import zip_of
from tests.fixtures.classroom import DOUBLE

pytestmark = pytest.mark.usefixtures("warm_builds", "classroom")
ALL = "/api/v1/courses/algebra/exercises"
TEXTS = {name: data.decode() for name, data in DOUBLE.items()}


def test_a_zip_and_json_hold_the_same_files(api):
    files = DOUBLE | {"notes.bin": b"\xff\0" * 2**21}
    assert api.put(f"{ALL}/twin", data=zip_of(files)).json["changed"]
    again = api.put(f"{ALL}/twin?practice=true", json=api.get(f"{ALL}/twin").json).json
    assert (again["changed"], again["exercise"]["version"]) == (False, 1)
    assert "for practice" in again["exercise"]["audience"]
    assert read_zip(api.get(f"{ALL}/twin/zip").data, "") == {"twin": files}
    assert [each["slug"] for each in api.get(ALL).json["items"]] == ["double", "twin"]


def test_checking_stores_nothing(api):
    assert api.put(f"{ALL}/twin?check=true", json={"files": TEXTS}).json["review"]["cases"] == 4
    assert api.get(f"{ALL}/twin").status_code == 404


def test_problems_come_by_file_and_case(api):
    response = api.put(
        f"{ALL}/twin", json={"files": TEXTS | {"solution.py": "def solve(n): return 1 / (n - 2)"}}
    )
    assert (response.status_code, response.content_type) == (422, "application/problem+json")
    assert [(each["file"], each["case"]) for each in response.json["problems"]] == [("solution.py", "case 2")]


def test_a_fault_in_the_json_names_its_field(api):
    for body, field in ({"files": []}, "files"), ({"files": TEXTS, "practice": True}, "practice"):
        assert list(problem(api.put(f"{ALL}/twin", json=body), 422)["errors"]) == [field]


def test_json_may_start_with_a_byte_order_mark(api):
    assert api.put(f"{ALL}/twin", data=json.dumps({"files": TEXTS}).encode("utf-8-sig")).json["changed"]


def test_bad_requests(api):
    for slug, body, status in [
        ("Twin", {"json": {"files": TEXTS}}, 422),
        ("twin", {"json": {"files": TEXTS | {"data/../../x": ""}}}, 422),
        ("twin", {"json": {"files": TEXTS | {"x": {"base64": "\xe9"}}}}, 422),
        ("twin", {"json": {"files": {"\ud800": ""}}}, 422),
        ("twin", {"json": {"files": TEXTS, "\ud800": ""}}, 422),
        ("twin", {"json": {"files": {"\ud800": 1}}}, 422),
        ("twin", {"data": "[" * 10**5}, 400),
        ("twin", {"data": b"PK"}, 422),
        ("twin", {"environ_overrides": {"CONTENT_LENGTH": str(2**30)}}, 413),
    ]:
        response = api.put(f"{ALL}/{slug}", **body)
        assert (response.status_code, response.content_type) == (status, "application/problem+json"), body

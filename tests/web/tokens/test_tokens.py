import re

from grader.services.access.course_access import get_course
from grader.services.accounts import tokens
from tests.fixtures.pages import Tab, hidden_fields, soup, text_of


def test_only_a_press_uses_a_launch_link_up(app, tab, context, classroom):
    token = tokens.create_course_token(
        get_course(context, classroom.instructor, "algebra"), name="LMS", rights=["submit"]
    )
    body = {"student": "s-1", "exercise": "double", "name": "<Student One>"}
    made = tab.post(
        "/api/v1/courses/algebra/launch-links", json=body, headers={"Authorization": f"Bearer {token}"}
    )
    assert made.status_code == 201
    url, scanner = made.json["url"], Tab(app)
    assert [scanner.client.open(url, method=each).status_code for each in ("HEAD", "GET", "POST")] == [
        200,
        200,
        400,
    ]

    tab.sign_in(classroom.email_of(classroom.instructor))
    assert f"ends the present sign-in of {classroom.instructor.name}" in text_of(tab.get(url))
    form = hidden_fields(scanner.get(url))
    assert tab.fill(url).location == "/courses/algebra/exercises/double"
    assert soup(tab.get("/courses/algebra")).select_one(".person").string == "<Student One>"
    assert tab.get("/courses/algebra/gradebook").status_code == 403
    again = scanner.post(url, data=form)
    assert (again.status_code, "expired or been used" in text_of(again)) == (404, True)

    own = soup(tab.fill("/courses/algebra/own-editor", name="Laptop", days="never")).find(id="token").string
    assert tokens.actor_for_token(context, own).name == "<Student One>"
    tab.post("/sign-out", data=hidden_fields(tab.get("/")))
    assert tokens.actor_for_token(context, own) is None


def test_an_administrator_makes_a_token_and_revokes_any(admin_tab, context, classroom):
    theirs = tokens.create_course_token(
        get_course(context, classroom.instructor, "algebra"), name="LMS", rights=["read"]
    )
    assert admin_tab.fill("/admin/tokens", name="Sync", days="soon").status_code == 422
    own = soup(admin_tab.fill("/admin/tokens", name="Sync", days="never")).find(id="token").string
    assert tokens.actor_for_token(context, own).is_admin
    page = admin_tab.get("/admin/tokens")
    assert own not in page.text
    for form in soup(page).select(".token form"):
        admin_tab.post(form["action"], data=hidden_fields(page))
    assert [tokens.actor_for_token(context, each) for each in (own, theirs)] == [None, None]


def test_the_api_page_shows_all_of_the_spec_and_loads_nothing_from_elsewhere(tab):
    spec, page = tab.get("/api/v1/openapi.json").json, soup(tab.get("/api/docs"))
    ids = [each["id"] for each in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert {each["href"][1:] for each in page.select("a[href^='#']")} <= set(ids)
    assert all(re.match("/static/", each.get("src") or each["href"]) for each in page.select("[src], link"))
    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            shown = page.find(id=operation["operationId"])
            assert shown.select_one(".address").get_text().split() == [method.upper(), path]
            names = {each.string for each in shown.select("dt code")}
            assert {each["name"] for each in operation.get("parameters", [])} <= names
            assert all(status in shown.get_text() for status in operation["responses"])
    link = " ".join(page.find(id="createLaunchLink").get_text().split())
    assert "student required string Your id for the student, who" in link
    assert "expires_in integer In seconds. At least 1. At most 3600. Default: 300." in link

"""The pages of people, through their forms."""

import csv
import io

import pytest

from grader.services.people import people
from tests.fixtures.classroom import scoring
from tests.fixtures.context import PASSWORD
from tests.fixtures.pages import Tab, hidden_fields, soup, text_of
from tests.fixtures.people import as_instructor, joins, on_roster, submit_for

PEOPLE = "/courses/algebra/people"


def tab_of(app, classroom, actor):
    tab = Tab(app)
    tab.sign_in(classroom.email_of(actor))
    return tab


@pytest.fixture
def staff(app, classroom):
    return tab_of(app, classroom, classroom.instructor)


def press(tab, url, words, **fields):
    page = tab.get(url)
    button = soup(page).find("button", string=words)
    form = button.find_parent("form")
    ticked = {"same": [box["value"] for box in form.select("[name=same][checked]")]}
    pressed = {button["name"]: button["value"]} if button.get("name") else {}
    data = hidden_fields(page) | ticked | pressed | fields
    return tab.post(button.get("formaction") or form["action"], data=data, follow_redirects=True)


def test_one_file_invites_the_whole_roster_and_holds_no_formula(staff, tab, classroom):
    on_roster(classroom, "=1+1", external_id="001", email="student-1@example.edu")
    file = press(staff, f"{PEOPLE}/invitations", "Download the links")
    [row] = csv.DictReader(io.StringIO(file.data.decode("utf-8-sig")))
    assert (row["Name"], row["ID"]) == ("'=1+1", "001")
    assert soup(tab.get(row["Link"])).find(id="email")["value"] == row["Email"]
    assert (
        tab.fill(row["Link"], name="One", email=row["Email"], password=PASSWORD).location
        == "/courses/algebra"
    )
    assert tab.get(row["Link"]).status_code == 404


def test_one_click_settles_the_matches_by_email(staff, classroom):
    for number in 1, 2, 3:
        on_roster(classroom, f"Roster {number}", external_id=str(number), email=f"s{number}@example.edu")
    submit_for(classroom, "1", scoring(1))
    for number in 1, 2:
        joins(classroom, f"s{number}@example.edu", f"Joiner {number}")
    joins(classroom, "private@example.org", "Roster 3")
    assert "3 matches" in text_of(staff.get(PEOPLE))
    assert "Settled for 2 students. " in text_of(press(staff, f"{PEOPLE}/matches", "Confirm those ticked"))
    assert "1 match " in text_of(staff.get(PEOPLE))
    assert press(staff, f"{PEOPLE}/matches", "Confirm those ticked", same="0-9999999999").status_code == 422


def test_a_persons_page(staff, classroom):
    person, twin = on_roster(classroom, "<b>Nine</b>"), on_roster(classroom, "Twin", external_id="009")
    url = f"{PEOPLE}/{person}"
    assert "<b>Nine</b>" in text_of(staff.get(url))
    assert soup(press(staff, url, "Make a link")).find(id="link")
    assert "no longer works" in text_of(press(staff, url, "Withdraw"))
    assert "009" in text_of(press(staff, f"{url}?merge=twin", "Merge into this one"))
    assert staff.get(f"{PEOPLE}/{twin}").status_code == 404
    assert "Removed from the course" in text_of(press(staff, url, "Remove from course"))
    assert "Back in the course" in text_of(press(staff, url, "Bring back"))
    assert press(staff, url, "Download their data").json["account"]["name"] == "<b>Nine</b>"
    assert press(staff, url, "Erase this student").status_code == 422
    assert "is erased" in text_of(press(staff, url, "Erase this student", sure="on"))
    assert staff.get(url).status_code == 404


def test_an_instructor_can_step_down_only_for_another(staff, classroom):
    own = f"{PEOPLE}/{classroom.enrolment_id(classroom.instructor)}"
    assert "must keep an instructor" in text_of(press(staff, own, "Change role", role="student"))
    people.set_role(as_instructor(classroom), classroom.enrolment_id(classroom.assistant), "instructor")
    assert "Your courses" in text_of(press(staff, own, "Change role", role="student"))


def test_an_assistant_sees_people_but_no_link_or_button(app, classroom):
    tab = tab_of(app, classroom, classroom.assistant)
    assert classroom.student.name in text_of(tab.get(PEOPLE))
    assert not soup(tab.get(f"{PEOPLE}/{classroom.enrolment_id(classroom.student)}")).main.find("button")
    for url in f"{PEOPLE}/invitations", f"{PEOPLE}/matches", "/admin":
        assert tab.get(url).status_code == 403


def test_a_new_password_keeps_this_session_and_ends_the_others(app, classroom):
    here, there = (tab_of(app, classroom, classroom.student) for _ in range(2))
    assert (
        soup(press(here, "/account", "Save the name", name="Renamed")).find(id="name")["value"] == "Renamed"
    )
    refused = press(here, "/account", "Change the password", current="a guess", password="a new password")
    assert soup(refused).find(attrs={"aria-invalid": "true"})["name"] == "current"
    press(here, "/account", "Change the password", current=PASSWORD, password="a new password")
    assert (here.get("/").status_code, there.get("/").status_code) == (200, 303)


def test_the_administrators_pages(admin_tab, tab, student):
    for odd in "q=%00", "q=%25", "cursor=%00", "q=" + "x" * 300:
        assert "No account matches" in text_of(admin_tab.get(f"/admin?{odd}"))
    url = soup(admin_tab.get("/admin?q=STUDENT")).find("a", string="Student 1")["href"]
    press(admin_tab, url, "Make administrator")
    tab.fill(
        soup(press(admin_tab, url, "Make a reset link")).find(id="link").string, password="a new password"
    )
    assert tab.get("/admin").status_code == 200
    assert tab.get(f"/admin/users/{10**30}").status_code == 404

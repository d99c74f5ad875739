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


def test_the_file_of_links_after_a_canvas_import_says_where_to_send_them(staff, classroom):
    on_roster(classroom, "Nine", login="nine@example.edu", canvas_id="9")
    on_roster(classroom, "Ten", login="ten", canvas_id="10")
    file = press(staff, f"{PEOPLE}/invitations", "Download the links")
    rows = csv.DictReader(io.StringIO(file.data.decode("utf-8-sig")))
    assert [(row["Email"], row["Login"]) for row in rows] == [("nine@example.edu",) * 2, ("", "ten")]


def test_a_personal_link_asks_who_is_signed_in(app, staff, classroom):
    person = on_roster(classroom, "Student Nine", external_id="009")
    url, classmate = f"{PEOPLE}/{person}", tab_of(app, classroom, classroom.student)
    link = soup(press(staff, url, "Make a link")).find(id="link").text
    assert "Are you Student Nine?" in text_of(classmate.get(link))
    assert classmate.post(link, data=hidden_fields(classmate.get(link))).status_code == 422
    assert "Create your account" in text_of(press(classmate, link, "Sign out and continue"))
    assert people.get_person(as_instructor(classroom), person).account_email is None

    classmate.sign_in(classroom.email_of(classroom.student))
    classmate.post(link, data=hidden_fields(classmate.get(link)) | {"is_theirs": "on"})
    assert classroom.enrolment_id(classroom.student) == person
    assert "is detached" in text_of(press(staff, f"{url}/detach", "Detach the account", whose="other"))
    assert classroom.enrolment_id(classroom.student) not in (person, None)


def test_an_old_tab_shows_the_details_that_it_would_replace(staff, classroom):
    person = on_roster(classroom, "Nine", external_id="009", email="wrong@example.edu")
    url = f"{PEOPLE}/{person}"
    old = {each["name"]: each["value"] for each in soup(staff.get(url)).select("details input")}
    press(staff, url, "Save the details", student="090")
    refused = staff.post(f"{url}/details", data=old | {"student": "900"})
    assert [side.get_text() for side in soup(refused).select("details[open] .sides dd")] == ["090", "900"]
    assert people.get_person(as_instructor(classroom), person).external_id == "090"
    again = {each["name"]: each["value"] for each in soup(refused).select("details input")}
    staff.post(f"{url}/details", data=again)
    assert people.get_person(as_instructor(classroom), person).external_id == "900"


def test_correcting_an_accounts_email(app, classroom):
    student, taken = tab_of(app, classroom, classroom.student), classroom.email_of(classroom.instructor)
    for email, proof, said in (
        ("new@example.edu", "wrong", "not your current password"),
        (taken, PASSWORD, "Another account has this email"),
        ("New@example.edu", PASSWORD, "Your email is changed"),
    ):
        assert said in text_of(press(student, "/account", "Change the email", email=email, proof=proof))
    assert classroom.email_of(classroom.student) == "new@example.edu"


def test_a_persons_page(staff, classroom):
    person, twin = on_roster(classroom, "<b>Nine</b>"), on_roster(classroom, "Twin", external_id="009")
    url = f"{PEOPLE}/{person}"
    assert "<b>Nine</b>" in text_of(staff.get(url))
    assert soup(press(staff, url, "Make a link")).find(id="link")
    assert "no longer works" in text_of(press(staff, url, "Withdraw"))
    confirmation = soup(staff.get(f"{url}?merge=twin")).find("a", string="Merge into this one\u2026")["href"]
    assert "Merge these two?" in text_of(press(staff, confirmation, "Merge them"))
    assert "now one" in text_of(press(staff, confirmation, "Merge them", sure="on"))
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

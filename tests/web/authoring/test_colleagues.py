"""Whatever way an exercise is changed, it undoes no work that its sender has not seen."""

import io

import pytest

from grader.engine.building.archive import write_zip
from grader.services.access.course_access import get_course
from grader.services.accounts import tokens
from grader.services.assignments.arrangement import arrange, get_arrangement
from grader.services.authoring import deleting, editing, publishing
from tests.fixtures.api import client_with
from tests.fixtures.authoring import editor_fields, press_in_editor
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.pages import hidden_fields, soup, text_of

pytestmark = pytest.mark.usefixtures("warm_builds")
LIST = "/courses/algebra/authoring"
EDITOR = f"{LIST}/double"
THEIRS = DOUBLE | {"statement.md": b"Their words"}
TRIPLE = DOUBLE | {"solution.py": b"def solve(n): return 3 * n"}


@pytest.fixture
def author(tab_of, classroom):
    return tab_of(classroom.instructor)


@pytest.fixture
def course(context, classroom):
    return get_course(context, classroom.instructor, "algebra")


def published(course):
    return editing.get_published(course, "double")[1]


def lost_lines(page):
    return [line.string.strip() for line in soup(page)("del")]


def upload(author, data, **ticks):
    form = hidden_fields(author.get(LIST)) | {"zip": (io.BytesIO(data), "double.zip")} | ticks
    return author.post(f"{LIST}/_upload", data=form, follow_redirects=True)


def test_publishing_a_draft_asks_before_it_undoes_a_push(author, course):
    page = press_in_editor(author, author.get(EDITOR), "Check", {"title": "Mine"})
    publishing.publish_files(course, "double", THEIRS)
    page = press_in_editor(author, page, "Publish", {"title": "Mine again"})
    assert (page.status_code, "-Their words" in lost_lines(page), published(course)) == (409, True, THEIRS)
    publishing.publish_files(course, "double", TRIPLE)
    page = press_in_editor(author, page, "Publish mine over theirs")
    assert (page.status_code, published(course)) == (409, TRIPLE)
    assert "Published version 4" in text_of(press_in_editor(author, page, "Publish mine over theirs"))
    assert b"Mine again" in published(course)["exercise.toml"]


def test_a_zip_from_before_a_version_is_not_published(author, course):
    old = author.get(f"{EDITOR}/zip").data
    publishing.publish_files(course, "double", THEIRS)
    page = upload(author, old, publish="yes")
    assert ("-Their words" in lost_lines(page), published(course)) == (True, THEIRS)
    assert press_in_editor(author, author.get(EDITOR), "Publish").status_code == 409


def test_a_zip_replaces_a_newer_draft_only_once_it_was_shown(author, course):
    old = author.get(f"{EDITOR}/zip").data
    editing.save_draft(course, "double", THEIRS, 0)
    page = upload(author, old, replace_drafts="yes")
    assert ("-Their words" in lost_lines(page), editing.get_draft(course, "double").files) == (True, THEIRS)
    upload(author, old, overwrite=soup(page).find(attrs={"name": "overwrite"})["value"])
    assert editing.get_draft(course, "double").files == DOUBLE


def test_publishing_a_zip_says_that_a_regrade_is_owed(author, classroom, grade_queued):
    classroom.submit(classroom.student, scoring(4))
    grade_queued()
    assert "is owed" not in text_of(upload(author, write_zip("double", THEIRS), publish="yes"))
    assert "A regrade is owed" in text_of(upload(author, write_zip("double", TRIPLE), publish="yes"))


@pytest.mark.parametrize("is_pushed", [True, False])
def test_deleting_shows_newer_work_first(author, course, is_pushed):
    page = author.get(EDITOR)
    if is_pushed:
        publishing.publish_files(course, "double", THEIRS)
    else:
        editing.save_draft(course, "double", THEIRS, 0)
    page = author.post(f"{EDITOR}/delete", data=hidden_fields(page))
    assert (page.status_code, "-Their words" in lost_lines(page)) == (409, True)
    author.post(f"{EDITOR}/delete", data=hidden_fields(page))
    assert editing.list_authored(course) == []


def test_an_old_tab_does_not_overwrite_a_new_exercise_of_the_same_name(author, course):
    editing.create_draft(course, "new")
    page = author.get(f"{LIST}/new")
    deleting.delete_exercise(course, "new")
    editing.create_draft(course, "new", ("algebra", "double"))
    assert press_in_editor(author, page, "Save draft").status_code == 409


def test_the_practice_tick_is_saved_and_changes_only_what_was_clicked(author, course):
    ticked = author.get(EDITOR)
    arrange(course, practice=[])
    page = press_in_editor(author, ticked, "Publish")
    assert (get_arrangement(course).practice, "practice" in editor_fields(page)) == (set(), False)

    press_in_editor(author, page, "Try it as a student", {"practice": "yes"})
    assert press_in_editor(author, page, "Publish").status_code == 409  # It has not seen the tick.
    page = press_in_editor(author, author.get(EDITOR), "Save draft")
    assert (get_arrangement(course).practice, "practice" in editor_fields(page)) == (set(), True)
    press_in_editor(author, page, "Publish")
    assert get_arrangement(course).practice == {"double"}


def test_a_version_is_compared_and_restored(author, classroom, course):
    publishing.publish_files(course, "double", THEIRS)
    versions = author.get(f"{EDITOR}/versions")
    assert classroom.instructor.name in text_of(versions)
    page = author.get(soup(versions).select("main ol a")[-1]["href"])
    assert lost_lines(page) == ["-Their words"]
    publishing.publish_files(course, "double", TRIPLE)
    page = author.post(f"{EDITOR}/versions/1/restore", data=hidden_fields(page))
    assert (page.status_code, lost_lines(page)) == (409, ["-def solve(n): return 3 * n"])
    page = author.post(f"{EDITOR}/versions/1/restore", data=hidden_fields(page), follow_redirects=True)
    assert ("restored, as version 4" in text_of(page), published(course)) == (True, DOUBLE)
    assert author.get(f"{EDITOR}/versions/5").status_code == 404


def test_a_program_is_refused_only_if_it_names_an_old_revision(app, context, course):
    api = client_with(app, tokens.create_admin_token(context, "test"))
    address = "/api/v1/courses/algebra/exercises/double"
    read = api.get(address).json
    based = {"query_string": {"revision": read["revision"]}}
    publishing.publish_files(course, "double", THEIRS | {"data/x.bin": b"\0\1"})
    changes = api.get(f"{address}/versions/2").json["changes"]
    assert [each["file"] for each in changes] == ["statement.md", "data/x.bin"]
    assert changes[0]["diff"].endswith("+Their words")
    refusals = (
        api.put(address, json=read, **based),
        api.delete(address, **based),
        api.post(f"{address}/versions/1/restore", **based),
    )
    assert {(each.status_code, each.json["differences"][0]["theirs"]) for each in refusals} == {
        (409, "Their words\n")
    }
    assert api.put(address, json=read).json["exercise"]["version"] == 3

"""Provided files on a server: stored once, graded from the database, and downloaded."""

import io
import random
import tempfile
from datetime import timedelta
from zipfile import ZipFile

import pytest
from sqlalchemy import func, select

from grader.engine.building.archive import read_zip, write_zip
from grader.engine.building.paths import checked_files
from grader.services.access.course_access import get_course
from grader.services.authoring import deleting, editing, publishing
from grader.services.courses.course_admin import copy_course
from grader.services.exercises.blobs import remove_one
from grader.services.submissions.submissions import get_submission
from grader.store import blobs
from grader.store.models.authoring import ExerciseDraft
from grader.store.models.blobs import BlobPiece
from grader.store.models.courses import ExercisePart
from tests.fixtures.api import problem
from tests.fixtures.authoring import press_in_editor
from tests.fixtures.classroom import DOUBLE
from tests.fixtures.context import on_both_databases
from tests.fixtures.hand_ins import notebook
from tests.fixtures.pages import soup

pytestmark = pytest.mark.usefixtures("warm_builds")
PAGE, EDITOR = "/courses/algebra/exercises/double", "/courses/algebra/authoring/double"
REST = "/api/v1/courses/algebra/exercises/double"
DATA = random.Random(0).randbytes(2**20 + 5)
READER = b"def solve(n): return n * len(open('set.bin', 'rb').read()) // (2**20 + 5) * 2"
WITH_DATA = DOUBLE | {"provided/set.bin": DATA, "solution.py": READER, "starter.py": b"# Yours.\n"}
ILLUSTRATED = DOUBLE | {
    "statement.md": b"![A net](<figures/a net.svg>) [Notes](provided/notes.html) [Top](#top)",
    "lesson.toml": b'hints = ["![](figures/a%20net.svg)"]',
    "provided/figures/a net.svg": b"<svg/>",
    "provided/notes.html": b"<p>Notes",
    "data/key.txt": b"secret",
}


@pytest.fixture
def course(context, classroom):
    return get_course(context, classroom.instructor, "algebra")


def stored_bytes(context, column):
    with context.reading() as session:
        return session.scalar(select(func.sum(func.length(column)))) or 0


@on_both_databases
def test_a_data_set_is_stored_once_until_nothing_holds_it(
    context, classroom, course, grade_queued, monkeypatch, tmp_path
):
    monkeypatch.setattr(blobs, "GRACE", timedelta(0))
    publishing.publish_files(course, "sets", WITH_DATA, practice=True)
    draft = editing.get_draft(course, "sets")
    draft = editing.save_draft(course, "sets", draft.files | {"statement.md": b"New words"}, draft.revision)
    assert stored_bytes(context, ExerciseDraft.files) < 10_000
    publishing.publish_draft(course, "sets", draft.revision)
    editing.create_draft(course, "twin", ("algebra", "sets"))
    copy_course(course, slug="next", title="Next year")
    assert stored_bytes(context, BlobPiece.data) == len(DATA)
    assert stored_bytes(context, ExercisePart.data) < len(DATA)

    deleting.delete_exercise(course, "sets")
    assert not remove_one(context)
    deleting.delete_exercise(get_course(context, classroom.instructor, "next"), "sets")
    assert not remove_one(context)  # The draft still holds it.
    deleting.delete_exercise(course, "twin")
    assert remove_one(context) and stored_bytes(context, BlobPiece.data) == 0

    publishing.publish_files(course, "double", WITH_DATA)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))  # as on a worker that has never seen it
    sent = classroom.submit(classroom.student, READER)
    grade_queued()
    assert get_submission(context, classroom.student, sent.id).report.verdict == "passed"
    assert publishing.publish_files(
        course, "double", WITH_DATA | {"provided/set.bin": DATA[::-1]}
    ).is_owed_a_regrade


def test_the_starter_is_one_zip_or_just_the_notebook(classroom, tab_of, api):
    student = tab_of(classroom.student)
    assert not soup(student.get(PAGE)).select("#download")
    classroom.add_exercise("double", WITH_DATA | {"data/key.txt": b"secret"})
    link = soup(student.get(PAGE)).select_one("#download")["href"]
    for client, address in (student, link), (api, "/api/v1/courses/algebra/lessons/double/starter"):
        with client.get(address) as response, ZipFile(io.BytesIO(response.data)) as archive:
            assert response.headers["Content-Disposition"] == "attachment; filename=double.zip"
            held = {name: archive.read(name) for name in archive.namelist()}
        assert held == {"double/set.bin": DATA, "double/solution.py": b"# Yours.\n"}
        with client.get(address, headers={"If-None-Match": response.headers["ETag"]}) as again:
            assert again.status_code == 304
    classroom.add_exercise(
        "double", DOUBLE | {"starter.ipynb": (starter := notebook("# md:Read me", "solve = 1"))}
    )
    response = student.get(link)
    assert (response.data, response.headers["Content-Disposition"][-12:]) == (starter, "double.ipynb")


def test_the_proses_links_lead_to_provided_files_and_to_no_others(classroom, course, tab_of):
    classroom.add_exercise("double", ILLUSTRATED)
    student = tab_of(classroom.student)
    page = soup(student.press("Open hint 1", PAGE))
    assert [image["src"] for image in page.select(".prose img")] == [
        f"{PAGE}/provided/figures/a%20net.svg"
    ] * 2
    picture = student.get(page.select_one(".prose img")["src"])
    assert picture.mimetype == "image/svg+xml"
    assert picture.headers["Content-Security-Policy"].startswith("sandbox")
    notes, top = (link["href"] for link in page.select("article a"))
    notes = student.get(notes)
    assert (notes.data, notes.mimetype, top) == (b"<p>Notes", "application/octet-stream", "#top")
    for path in "data/key.txt", "../data/key.txt", "solution.py":
        assert student.get(f"{PAGE}/provided/{path}").status_code == 404
    publishing.publish_files(course, "double", ILLUSTRATED, practice=False)
    assert {student.get(f"{PAGE}/{path}").status_code for path in ("starter", "provided/notes.html")} == {404}


def test_an_author_adds_a_picture_and_sees_the_drafts_in_the_trial(classroom, tab_of):
    author = tab_of(classroom.instructor)
    changes = {"statement.md": "![](net.png)", "provided": (io.BytesIO(DATA), "net.png")}
    trial = press_in_editor(author, author.get(EDITOR), "Try it as a student", changes)
    with author.get(soup(trial).select_one(".prose img")["src"]) as picture:
        assert (picture.data, picture.mimetype) == (DATA, "image/png")
    assert author.get(f"{PAGE}/provided/net.png").status_code == 404


def test_large_files_go_through_rest_as_a_zip_and_come_back_by_their_hashes(classroom, api):
    files = checked_files((WITH_DATA | {"provided/more.csv": b"1,2\n" * 2**21}).items())
    assert api.put(REST, data=write_zip("double", files)).json["changed"]
    body = api.get(REST).json
    assert body["files"]["provided/more.csv"]["size"] == 2**23
    body["files"]["statement.md"] = "New words"
    assert api.put(REST, json=body).json["changed"]
    with api.get(f"{REST}/zip") as response:
        assert read_zip(response.data, "") == {"double": files | {"statement.md": b"New words"}}
    assert "Send a zip" in problem(api.put(f"{REST}-too", json=body), 422)["detail"]

"""An exercise with parts, notebooks and several files, in the editor."""

import io
import json
import re
import tomllib

import pytest

from grader.engine.building.paths import checked_files
from grader.services.access.course_access import get_course
from grader.services.authoring import editing, history
from grader.services.courses import course_admin
from grader.services.gradebook.gradebook import list_groups
from tests.fixtures.authoring import editor_fields, press_in_editor
from tests.fixtures.homework import HOMEWORK, LAYERS, MANIFEST, NET
from tests.fixtures.pages import Tab, hidden_fields, soup, text_of

pytestmark = pytest.mark.usefixtures("warm_builds")
EDITOR = "/courses/algebra/authoring/homework"


def notebook(source, printed=""):
    outputs = [{"output_type": "stream", "name": "stdout", "text": printed}]
    cells = [{"cell_type": "code", "metadata": {}, "source": source, "outputs": outputs}]
    return json.dumps({"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": cells}).encode()


def file(data, name="any name"):
    return io.BytesIO(data), name


@pytest.fixture
def course(context, classroom):
    classroom.add_exercise("homework", checked_files(HOMEWORK.items()))
    return get_course(context, classroom.instructor, "algebra")


@pytest.fixture
def author(app, classroom, course):
    tab = Tab(app)
    tab.sign_in(classroom.email_of(classroom.instructor))
    return tab


def saved(course, slug="homework"):
    return {name: bytes(data) for name, data in editing.get_draft(course, slug).files.items()}


def test_an_untouched_form_keeps_every_byte_and_so_does_an_older_one(author, course):
    page = author.get(EDITOR)
    assert "Nothing differs" in text_of(press_in_editor(author, page, "Save draft"))
    newer = r"files|packages|forbid|part|index|label|-at_|-check|stdin|prints|code-|new-|folder"
    older = {name: value for name, value in editor_fields(page).items() if not re.search(newer, name)}
    refused = author.post(EDITOR, data=older | {"data": file(b"", "../outside")})
    assert "Nothing differs" in text_of(press_in_editor(author, refused, "Save draft"))


def test_keys_are_typed_and_files_edited_added_replaced_and_removed(author, course):
    page = author.get(EDITOR)
    fields = editor_fields(page)
    assert "provided/old.py" not in fields["code-path"]
    replace = soup(page).find("label", string='Replace provided/a "set" 100%.bin')["for"]
    changes = {
        "packages": "scipy, sympy",
        "compare.index": "ignore",
        "part-1-forbid.loops": "",
        "part-2-limits.cpu_seconds": "5",
        "case-3-name": "program",
        "case-3-stdin": "\r\n4\r\n",
        "code-text": [text.replace("K = 5", "K = 6") for text in fields["code-text"]],
        "removed": "starter/layers.py",
        "new-path": "provided/tools/__init__.py",
        "others": file(b"\x89PNG\0", "net.png"),
        "folder": "provided/images",
        replace: file(b"\0new"),
    }
    assert press_in_editor(author, page, "Save draft", changes).status_code == 200
    files = saved(course)
    manifest = tomllib.loads(text := files.pop("exercise.toml").decode())
    assert "# A field of one line" in text
    assert (manifest["packages"], manifest["compare"]) == (["scipy", "sympy"], {"index": "ignore"})
    assert manifest["parts"] == {
        "first": {"title": "Layers", "forbid": {"names": ["sorted"]}},
        "second": {"limits": {"cpu_seconds": 5}},
    }
    assert manifest["cases"] == [*tomllib.loads(MANIFEST)["cases"], {"name": "program", "stdin": "\n4\n"}]
    kept = {name: HOMEWORK[name] for name in HOMEWORK.keys() - {"exercise.toml", "starter/layers.py"}}
    assert files == kept | {
        "provided/helper.py": b"K = 6\n",
        "provided/tools/__init__.py": b"",
        "provided/images/net.png": b"\x89PNG\0",
        'provided/a "set" 100%.bin': b"\0new",
    }


@pytest.mark.parametrize(
    "changes",
    [
        {"new-path": "provided/helper.py", "new-text": "other"},
        {"new-path": "helper.py", "new-text": "other"},
        {"replace:solution.ipynb": (b"not a notebook", "a.ipynb")},
        {"others": (b"", "a.py"), "folder": ""},
    ],
)
def test_a_wrong_file_is_refused_and_the_form_comes_back(author, course, changes):
    sent = {name: file(*value) if isinstance(value, tuple) else value for name, value in changes.items()}
    refused = press_in_editor(author, page := author.get(EDITOR), "Save draft", sent)
    assert (refused.status_code, saved(course)) == (422, HOMEWORK)
    assert editor_fields(refused)["code-text"] == editor_fields(page)["code-text"]
    assert editor_fields(refused)["new-text"] == [changes.get("new-text", "")]


def test_saving_over_a_colleague_keeps_the_files_that_they_added(author, course):
    page = author.get(EDITOR)
    theirs = HOMEWORK | {"provided/theirs.bin": b"\0" * 100_000, "provided/theirs.py": b"x = 1"}
    editing.save_draft(course, "homework", theirs, 0)
    page = press_in_editor(author, page, "Save draft", {"statement.md": "Mine"})
    assert page.status_code == 409
    press_in_editor(author, page, "Save mine over theirs")
    assert saved(course) == theirs | {"statement.md": b"Mine"}


def test_a_notebook_replaces_the_script_and_is_compared_by_its_cells(author, course):
    editor, code = "/courses/algebra/authoring/double", "def solve(n):\n    return %d * n"
    for data in notebook(code % 2, "a" * 3_000_000), notebook(code % 3):
        page = press_in_editor(author, author.get(editor), "Publish", {"replace:solution.ipynb": file(data)})
        assert "Published version" in text_of(page)
    assert saved(course, "double").keys() == {"exercise.toml", "statement.md", "solution.ipynb"}
    [change] = history.get_version(course, "double", 3).differences
    assert "-    return 2 * n\n+    return 3 * n" in change.diff
    read, download = (link["href"] for link in soup(page).select("a[href*='solution.ipynb']"))
    assert (code % 3 in author.get(read).text, author.get(download).data) == (True, data)


def test_a_trial_has_a_box_for_each_file_and_takes_uploads(author):
    page = press_in_editor(author, author.get(EDITOR), "Try it as a student")
    assert [box.string for box in soup(page).select("#work textarea")] == [
        "\n" + HOMEWORK[f"starter/{path}"].decode() for path in ("layers.py", "nets/two.py")
    ]
    form = hidden_fields(page) | {"code": [LAYERS, ""]}
    assert "50%" in text_of(author.post(f"{EDITOR}/try", data=form))
    uploads = [file(LAYERS.encode(), "layers.py"), file(notebook(NET), "two.ipynb")]
    assert "Passed" in text_of(author.post(f"{EDITOR}/try", data=form | {"file": uploads}))
    wrong = author.post(f"{EDITOR}/try", data=form | {"file": file(b"%PDF", "essay.pdf")})
    assert "essay.pdf is not code" in text_of(wrong)
    assert LAYERS in wrong.text


def test_every_byte_outlasts_rest_restoring_and_a_copy_of_the_course(author, course, api):
    address = "/api/v1/courses/algebra/exercises/homework"
    assert api.put(address, json=api.get(address).json).json["changed"] is False
    large = 'provided/a "set" 100%.bin'
    press_in_editor(author, author.get(EDITOR), "Publish", {"removed": [large, "provided/old.py"]})
    assert "A file of 256,000 bytes" in text_of(author.get(f"{EDITOR}/versions/2"))
    assert api.post(f"{address}/versions/1/restore").json["changed"]
    assert author.get(f"{EDITOR}/file", query_string={"path": large, "download": 1}).data == HOMEWORK[large]
    copy = course_admin.copy_course(course, title="Next term")
    assert saved(copy) == HOMEWORK
    assert [part.title for part in list_groups(copy)[0].columns[1].parts] == ["Layers", "second"]


def test_a_question_and_its_rubric_are_typed_in_the_editor(author, course):
    assert not soup(author.get(EDITOR)).select_one("#rubric").has_attr("open")
    typed = {"item-1-name": "cause", "item-1-part": "why", "item-1-points": "2"}
    typed |= {"new-question": r"Why is $\beta$ small?", "new-question-part": "why"}
    page = author.post(EDITOR, data=editor_fields(author.get(EDITOR)) | typed | {"action": "try"})
    assert soup(page).select("#answers math") and soup(page).find("textarea", attrs={"name": "answer:why"})
    manifest = tomllib.loads(saved(course)["exercise.toml"].decode())
    assert manifest["rubric"] == [{"name": "cause", "part": "why", "points": 2}]
    assert manifest["parts"]["why"] == {"question": typed["new-question"]}
    assert soup(author.get(EDITOR)).select_one("#rubric").has_attr("open")

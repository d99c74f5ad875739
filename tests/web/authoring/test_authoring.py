import io
import tomllib

import pytest

from grader.bundled import EXERCISES
from grader.services.access.course_access import get_course
from grader.services.authoring import editing
from tests.fixtures.authoring import editor_fields, press_in_editor
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.context import PASSWORD
from tests.fixtures.exercises import HOMEWORKS, SHORT_EXERCISES, case, exercise_files
from tests.fixtures.pages import Tab, code_in, hidden_fields, soup, text_of

pytestmark = pytest.mark.usefixtures("warm_builds")
LIST = "/courses/algebra/authoring"
EDITOR = f"{LIST}/double"
TYPED = {
    "title": ['A <b>"title"'],
    "statement.md": ["\r\nNew </textarea> words"],
    "case-1-points": ["many"],
    "case-2-remove": ["yes"],
    "case-5-name": ["new"],
    "hint": ["Think."],
}


@pytest.fixture
def author(app, classroom):
    tab = Tab(app)
    tab.sign_in(classroom.email_of(classroom.instructor))
    return tab


@pytest.fixture
def where(context, classroom):
    return get_course(context, classroom.instructor, "algebra"), "double"


def test_saving_a_bundled_exercise_untouched_changes_nothing(admin_tab):
    for path in SHORT_EXERCISES:
        page = admin_tab.get(f"/courses/starter/authoring/{path.name}")
        assert "case-1-name" in editor_fields(page)
        assert "Nothing differs" in text_of(press_in_editor(admin_tab, page, "Save draft")), path.name


@pytest.mark.parametrize("slug", HOMEWORKS)
def test_saving_a_copy_of_a_bundled_homework_untouched_changes_nothing(author, where, slug):
    staff, _ = where
    draft = editing.create_draft(staff, "copy", copy_of=(editing.BUNDLED, slug))
    assert press_in_editor(author, author.get(f"{LIST}/copy"), "Save draft").status_code == 200
    assert editing.get_draft(staff, "copy").files == draft.files


def test_a_failed_check_keeps_what_was_typed(author):
    page = press_in_editor(author, author.get(EDITOR), "Publish", TYPED)
    assert page.status_code == 422
    assert "exercise.toml, case “case 1”: points" in text_of(page)
    fields = editor_fields(author.get(EDITOR))
    assert all(fields[name] == TYPED[name] for name in ("title", "statement.md", "case-1-points"))
    assert (fields["case-4-name"], fields["hint"]) == (["new"], ["Think.", ""])


def test_an_expired_sign_in_keeps_what_was_typed(author, classroom, where):
    page = author.get(EDITOR)
    author.client.delete_cookie("grader")
    page = press_in_editor(author, page, "Check", TYPED)
    assert editor_fields(page).items() >= TYPED.items()
    credentials = {"email": classroom.email_of(classroom.instructor), "password": "wrong"}
    page = press_in_editor(author, page, "Sign in and save", credentials)
    page = press_in_editor(author, page, "Sign in and save", credentials | {"password": PASSWORD})
    assert "The draft is saved" in text_of(page)
    assert editing.get_draft(*where).files["statement.md"] == b"\nNew </textarea> words"


def test_a_conflict_keeps_both_until_someone_chooses(author, where):
    page = author.get(EDITOR)
    theirs = editing.save_draft(*where, DOUBLE | {"statement.md": b"Their words"}, 0)
    for _ in range(2):
        page = press_in_editor(author, page, "Publish", TYPED)
        assert (page.status_code, editing.get_draft(*where)) == (409, theirs)
    assert editor_fields(page).items() >= TYPED.items()
    assert "-Their words\n" in [line.string for line in soup(page)("del")]
    assert press_in_editor(author, page, "Save mine over theirs").status_code == 200
    assert b"New" in editing.get_draft(*where).files["statement.md"]


def test_a_missing_case_is_added_in_one_click(author, where):
    solution = "def solve(xs):\n    return [2 * abs(x) for x in xs]"
    editing.save_draft(*where, exercise_files(case(call="solve([1, 3])"), solution=solution), 0)
    page = press_in_editor(author, author.get(EDITOR), "Check")
    assert "No case notices this change to line 2" in text_of(page)
    page = press_in_editor(author, page, "Add a case with -1000 and 1000")
    assert "Sound: 2 cases" in text_of(page)
    assert "No case notices" not in text_of(page)


def test_raw_toml_is_the_way_out(author):
    page = press_in_editor(author, author.get(EDITOR), "Edit as TOML")
    page = press_in_editor(author, page, "Edit as fields", {"exercise.toml": "title = "})
    assert editor_fields(page)["exercise.toml"] == ["title = "]
    page = press_in_editor(author, page, "Check", {"exercise.toml": DOUBLE["exercise.toml"].decode()})
    assert editor_fields(page)["case-4-name"] == ["case 4"]


def test_trying_shows_only_what_a_student_sees(author):
    page = press_in_editor(
        author, author.get(EDITOR), "Try it as a student", {"solution.py": "def solve(n): return 777 * n"}
    )
    page = author.post(f"{EDITOR}/try", data=hidden_fields(page) | {"source": "def solve(n): return 777"})
    assert "25%" in text_of(page)
    assert "1554" not in page.text


def tried(author, classroom, bundled):
    staff = get_course(classroom.context, classroom.instructor, classroom.slug)
    editing.create_draft(staff, "copy", copy_of=(editing.BUNDLED, bundled))
    return press_in_editor(author, author.get(f"{LIST}/copy"), "Try it as a student")


def test_trying_an_unpublished_draft_gives_its_glossary_solution_and_quiz(author, classroom):
    lesson = tomllib.loads((EXERCISES / "relu6" / "lesson.toml").read_text())
    page = tried(author, classroom, "relu6")
    assert [term.string for term in soup(page).select(".glossary dt")] == list(lesson["glossary"])
    assert len(soup(page).select("#hints li")) == len(lesson["hints"])
    assert "def solve" in soup(page).select_one("#solution code").get_text()

    question = lesson["quiz"][0]
    form = hidden_fields(page) | {
        "source": "typed so far",
        "quiz-0": question["choices"].index(question["answer"]),
    }
    page = author.post(soup(page).select_one("#quiz button")["formaction"], data=form)
    assert f"1 of {len(lesson['quiz'])} right" in text_of(page)
    assert (code_in(page), soup(page).select(".result")) == ("typed so far", [])


def test_trying_a_lab_grades_its_sliders(author, classroom):
    page = tried(author, classroom, "relu-lab")
    sliders = {field["name"]: field["max"] for field in soup(page).select("#work [type=range]")}
    assert sliders
    page = author.post(f"{LIST}/copy/try", data=hidden_fields(page) | sliders)
    shown = {field["name"]: float(field["value"]) for field in soup(page).select("#work [type=range]")}
    assert shown == {name: float(value) for name, value in sliders.items()}
    assert soup(page).select_one(".result .score")


def test_publishing_points_to_regrading_if_a_verdict_could_change(author, classroom):
    classroom.submit(classroom.student, scoring(4))
    page = press_in_editor(author, author.get(EDITOR), "Publish", {"title": "Twice"})
    assert "Published version 2 Every student in the course can see it now" in text_of(page)
    assert "regrade them" not in text_of(page)
    page = press_in_editor(author, page, "Publish", {"solution.py": "def solve(n): return 3 * n"})
    assert soup(page).find("a", string="regrade them")["href"] == "/courses/algebra/regrades/double"


def test_many_cases_and_a_large_data_file_go_there_and_back(author, where):
    editing.save_draft(*where, exercise_files(*(case(f"case {n}") for n in range(120))), 0)
    data = bytes(range(256)) * 20_000
    page = press_in_editor(
        author, author.get(EDITOR), "Save and upload", {"data": (io.BytesIO(data), "big.bin")}
    )
    files = editing.get_draft(*where).files
    assert (page.status_code, files["data/big.bin"]) == (200, data)
    download, token = author.get(f"{EDITOR}/zip").data, hidden_fields(page)  # the last form's revision
    author.post(f"{EDITOR}/delete", data=token)
    assert author.get(EDITOR).status_code == 404
    author.post(f"{LIST}/_upload", data=token | {"zip": (io.BytesIO(download), "double (1).zip")})
    assert editing.get_draft(*where).files == files


def test_a_form_with_endless_rows_is_not_drawn_again(author, tab):
    fields = editor_fields(author.get(EDITOR)) | {"hint": [""] * 5000}
    assert not soup(tab.post(EDITOR, data=fields)).textarea


def test_bad_uploads_are_refused_with_their_cause(author):
    page = press_in_editor(author, author.get(EDITOR), "Save draft", TYPED | {"data": (io.BytesIO(), "../x")})
    assert "not inside" in text_of(page)
    assert editor_fields(page).items() >= TYPED.items()
    refused = author.post(f"{LIST}/_upload", data=hidden_fields(page) | {"zip": (io.BytesIO(b"?"), "a.zip")})
    assert (refused.status_code, "not a zip" in text_of(refused)) == (422, True)
    huge = author.post(f"{LIST}/_upload", environ_overrides={"CONTENT_LENGTH": str(2**30)})
    assert (huge.status_code, "64 MiB" in text_of(huge)) == (413, True)

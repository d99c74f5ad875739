"""The bundled course's prose is complete, and renders."""

import re
import tomllib

import pytest

from grader.bundled import EXERCISES
from grader.engine.building.figures import figure_problems
from grader.engine.building.folder import find_exercises
from grader.web.shared.markup import markdown
from tests.fixtures.exercises import HOMEWORKS

FOLDERS = find_exercises(EXERCISES)
WITHOUT_A_CURVE = {"image-to-vector", "normalize-rows", "softmax", "relu-lab", *HOMEWORKS}


def texts_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in texts_in(item)]
    return [value] if isinstance(value, str) else []


def assert_renders(text):
    html = str(markdown(text))
    assert not re.search(r"bad-maths|[$\\]", html), text


def test_the_outline_lists_every_exercise_once():
    listed = tomllib.loads((EXERCISES / "course.toml").read_text())["exercises"]
    assert sorted(listed) == [folder.name for folder in FOLDERS]


def test_the_course_page_renders():
    page = (EXERCISES / "course.md").read_text()
    assert figure_problems(page, "course.md") == []
    assert_renders(page)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_lesson_is_complete_and_renders(folder):
    lesson = tomllib.loads((folder / "lesson.toml").read_text())
    parts = tomllib.loads((folder / "exercise.toml").read_text()).get("parts")
    assert len(lesson["hints"]) == (len(parts) if parts else 3)
    assert lesson["steps"] and lesson["pitfalls"]
    assert ("plot" in lesson) == (folder.name not in WITHOUT_A_CURVE)
    for text in [(folder / "statement.md").read_text(), *texts_in(lesson)]:
        assert_renders(text)

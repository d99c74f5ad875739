"""What a student reads of a call, and may type back."""

import pytest

from grader.bundled import EXERCISES
from grader.engine.building.build import build
from grader.engine.building.folder import read_folder
from grader.engine.grading.grade import grade, try_out
from tests.fixtures.classroom import DOUBLE


@pytest.mark.parametrize("shown", ["array([[1.5, nan], [-inf, 0.0]])", "array([], shape=(0, 3))"])
def test_an_array_can_be_typed_as_it_is_shown(sandbox, shown):
    (case,) = try_out(sandbox, build(sandbox, DOUBLE), b"def solve(x): return x", f"solve({shown})").cases
    assert case.returned == shown


def test_the_students_own_array_comes_first(sandbox):
    (case,) = try_out(sandbox, build(sandbox, DOUBLE), b"array = 3", "array").cases
    assert case.returned == "3"


def test_a_labs_report_does_not_show_its_call(sandbox):
    exercise = build(sandbox, read_folder(EXERCISES / "relu-lab"))
    lab = exercise.lesson.lab
    report = grade(sandbox, exercise, lab.source({one.name: one.start for one in lab.sliders}).encode())
    assert "solve(" not in report.model_dump_json()
    assert (report.cases[0].expected, report.cases[0].returned) == ("[2.0, 0.0, 1.0, 4.0]", "[2, 0, 0, 0]")

"""A rubric and questions in an exercise's files."""

import pytest

from grader.cli.tables import show
from grader.engine.building.build import build
from grader.engine.building.problems import BrokenExercise
from grader.engine.building.review import review
from grader.engine.grading.grade import grade, try_out
from grader.services.exercises.exercise_facts import examples, rules
from grader.services.exercises.versions import grading_digest
from tests.fixtures.exercises import case, exercise_files

WHY = '[parts.why]\nquestion = "Why?"\n'
ITEM = '[[rubric]]\nname = "cause"\npart = "why"\npoints = 3\n'
CASE = case("one", "f()", returns="1", part="code")


def test_a_rubric_adds_points_and_owes_no_regrade(sandbox):
    plain = build(sandbox, exercise_files(CASE))
    marked = build(sandbox, exercise_files(WHY, "[parts.code]\n", CASE, ITEM))
    assert [(part.name, part.question) for part in marked.parts] == [("why", "Why?"), ("code", None)]
    assert grading_digest(marked) == grading_digest(plain)
    assert "Staff mark 75% of the points by hand." in rules(marked)


def test_without_cases_a_hand_in_is_accepted_and_not_run(sandbox, capsys):
    files = exercise_files('[[rubric]]\nname = "clear"\n') | {"solution.py": b"x = 1"}
    built = build(sandbox, files)
    assert not review(sandbox, built, files).warnings and not examples(built)
    assert rules(built) == ["Staff mark your work by hand."]
    assert grade(sandbox, built, b"while True: pass").verdict == "passed"
    assert grade(sandbox, built, b" ").verdict == "invalid"
    assert try_out(sandbox, built, b"x = 1").score is None
    for names in ("a.py",), ("a.py", "b.py"):
        show(names, iter([grade(sandbox, built, b"x = 1")] * len(names)))
    printed = capsys.readouterr().out
    assert "2 handed in" in printed and "passed" not in printed and "%" not in printed


@pytest.mark.parametrize(
    ("tables", "problem"),
    [
        ([WHY, CASE], "has a question, but no rubric"),
        ([WHY, ITEM, ITEM], "Two rubric items of the part why are named cause"),
        ([CASE, ITEM.replace("why", "cod")], "did you mean code"),
        ([WHY, ITEM.replace("3", "-3")], "must be worth points"),
        ([WHY, ITEM.replace("3", "nan")], r"rubric\[0\].points"),
        (['[rubric]\nname = "a"\n'], "double brackets"),
        ([WHY, ITEM.replace("points", "pionts")], "did you mean points"),
    ],
)
def test_a_faulty_rubric_is_refused(sandbox, tables, problem):
    with pytest.raises(BrokenExercise, match=problem):
        build(sandbox, exercise_files(*tables))

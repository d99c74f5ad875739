import numpy as np
import pytest

from grader.engine.building.build import build
from grader.engine.building.problems import BrokenExercise
from grader.engine.grading.grade import grade
from grader.engine.model import formula
from grader.engine.model.exercise import BuiltExercise
from tests.fixtures.exercises import case, exercise_files

SOLUTION = "def solve(xs=()):\n    return list(xs) or [2.0]  # Step 1\n"
LAB = """
[lab]
title = "Fit the line"
x = [0, 1]
returns = "[w]"
sliders = [{ name = "w", label = "Weight", min = -3, max = 3, step = 0.5 }]
curves = [{ name = "yours", label = "Yours", y = "w * x" }, { label = "Gap", y = "2 * x - yours" }]
"""
QUIZ = '[[quiz]]\nquestion = "Which?"\nchoices = ["a", "b"]\nanswer = "b"\nexplanation = "So."\n'
PLOT = '[plot]\nx = [0, 1]\nlabels = ["y"]\n'


def with_lesson(lesson, solution=SOLUTION):
    return exercise_files(case(), solution=solution) | {"lesson.toml": lesson.encode()}


def test_a_whole_lesson_is_built_and_stored(sandbox):
    top = 'hints = ["Start.", "Go on."]\nsteps = ["Return it."]\n[glossary]\nline = "Straight."\n'
    exercise = build(sandbox, with_lesson(top + QUIZ + PLOT + LAB))
    assert BuiltExercise.model_validate(exercise.model_dump()) == exercise
    lesson = exercise.lesson
    assert (lesson.hints, lesson.quiz[0].answer, lesson.solution.code) == (("Start.", "Go on."), 1, SOLUTION)
    assert lesson.plot.expected[0][-1] == 1
    assert [grade(sandbox, exercise, lesson.lab.source({"w": w}).encode()).score for w in (2.0, 1.5)] == [
        1,
        0,
    ]


def test_maths_may_span_lines_and_code_may_hold_tabs(sandbox):
    hint = "$$\n\\nabla f = 0\n\tx\n$$ and `a\tb`, $\\theta$"
    assert build(sandbox, with_lesson(f"hints = ['''{hint}''']")).lesson.hints == (hint,)


BROKEN = [
    (with_lesson("hint = []"), "lesson.toml: Unknown key hint: did you mean hints?"),
    *(
        (with_lesson(f'hints = ["Use {maths}."]'), "hints[0]: its maths has lost a backslash")
        for maths in (r"$\frac{1}{2}$", r"$a \times b$", r"$$\nabla f$$", r"$\beta$", r"$x$ and $\rho$")
    ),
    (with_lesson("hints = [\u201cStart.\u201d]"), "curly quotes"),
    (with_lesson(PLOT + 'points = "9"'), "plot.points must be a whole number, without quotes."),
    (exercise_files(case(), solution=SOLUTION) | {"lesson.toml.txt": b""}, "did you mean lesson.toml?"),
    (with_lesson(PLOT + "hints = []"), "hints belongs at the top"),
    (with_lesson('hints = ["$\\sigma$"]'), "single quotes"),
    (with_lesson('hints = ["$\\underline x$"]'), "single quotes"),
    (with_lesson('hints = ["Start.]\n'), "lacks its closing quote"),
    (with_lesson("hints = ['Start.]\n"), "lacks its closing quote"),
    (with_lesson("hints = ['Start.,\n'Go on.']"), "lacks its closing quote"),
    (with_lesson('hints = ["""Start.]\n'), "lacks its closing quote"),
    (with_lesson('steps = ["One.", "Two."]'), '"# Step 2"'),
    (with_lesson(QUIZ.replace('answer = "b"', 'answer = "c"')), "quiz[0]: answer must repeat"),
    (with_lesson(PLOT.replace("[0, 1]", "[1, 0]")), "plot.x: give the lower end"),
    (with_lesson(PLOT.replace('"y"', '"y", "z"')), "a row of 2 numbers"),
    (with_lesson(LAB.replace("- yours", "- yuors")), "did you mean yours?"),
    (with_lesson(LAB.replace('name = "yours"', 'name = "w"').replace("- yours", "")), "are named w"),
    (with_lesson(LAB.replace("[w]", "[b]")), "b, which is not a slider"),
    (with_lesson(LAB.replace("step =", "start = 2, step =")), "where they start"),
    (
        with_lesson("") | {"statement.md": b"Text\n\n```plot\ntitle = 1\n```"},
        "statement.md, the plot on line 3",
    ),
]


@pytest.mark.parametrize(("files", "words"), BROKEN, ids=range(len(BROKEN)))
def test_a_broken_lesson_is_reported_with_its_cause(sandbox, files, words):
    with pytest.raises(BrokenExercise) as broken:
        build(sandbox, files)
    assert words in str(broken.value)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("-x ** 2 / 2 + 1", [0.5, 1, -1]),
        ("min(max(0, x), 1.5)", [0, 0, 1.5]),
        ("x if x >= 0 else cos(pi)", [-1, 0, 2]),
        ("1 / x", [-1, np.inf, 0.5]),
    ],
)
def test_formulas_mean_what_python_would(text, values):
    assert formula.evaluate(formula.parse(text, ["x"]), {"x": np.array([-1.0, 0, 2])}).tolist() == values


@pytest.mark.parametrize(
    "text", ["__import__('os')", "x.real", "[x]", "max(x)", "x ^ 2", "1e999", "-" * 99 + "x"]
)
def test_a_formula_is_only_arithmetic(text):
    with pytest.raises(formula.BadFormula):
        formula.parse(text, ["x"])

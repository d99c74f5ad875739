"""The bundled course marks answers as students write them, and gives a wrong one true advice or none."""

import ast
from functools import cache

import pytest

from grader import bundled
from grader.engine.building.build import build
from grader.engine.building.folder import read_folder
from grader.engine.grading.grade import grade, try_out
from grader.engine.model import codec
from tests.course.answers import PRELUDE, RIGHT, WRONG
from tests.fixtures.exercises import SHORT_EXERCISES

SLUGS = [folder.name for folder in SHORT_EXERCISES]
UNLUCKY_SECRET = "s15"  # Its first twenty large inputs for sigmoid-relu are all above -710.
FLOAT32_FIGURES = {
    "tanh": [-0.76159418, 0, 0.76159418],
    "softplus": [0.31326166, 0.69314718, 1.31326163],
    "elu": [-0.63212055, 0, 1],
    "sigmoid-gradient": [0.196612, 0.25, 0.196612],
}


@pytest.fixture(scope="module")
def built(sandbox):
    return cache(lambda slug: build(sandbox, read_folder(bundled.EXERCISES / slug)))


def source(body):
    *statements, result = body.split("; ")
    return f"{PRELUDE}\ndef solve(x=None):\n    {'; '.join([*statements, f'return {result}'])}\n".encode()


@pytest.mark.parametrize(("slug", "body"), [(slug, body) for slug in SLUGS for body in RIGHT[slug]])
def test_a_right_answer_passes(sandbox, built, slug, body):
    report = grade(sandbox, built(slug), source(body))
    assert report.verdict == "passed", report.message


@pytest.mark.parametrize(
    ("slug", "body", "mistake"), [(slug, *answer) for slug in SLUGS for answer in WRONG[slug].items()]
)
def test_a_wrong_answer_fails_with_the_right_advice_or_none(sandbox, built, slug, body, mistake):
    report = grade(sandbox, built(slug), source(body))
    assert (report.verdict, report.mistake) == ("failed", mistake)


@pytest.mark.parametrize("slug", SLUGS)
def test_it_builds_whatever_a_server_draws(sandbox, slug):
    """The fixed cases alone catch the starter and each mistake, and tell the mistakes apart."""
    files = read_folder(bundled.EXERCISES / slug)
    head, *cases = files["exercise.toml"].split(b"[[cases]]")
    fixed = b"[[cases]]".join([head, *(case for case in cases if b"rng." not in case)])
    assert build(sandbox, files | {"exercise.toml": fixed}).cases


def test_an_overflow_is_caught_whatever_a_server_draws(sandbox):
    exercise = build(sandbox, read_folder(bundled.EXERCISES / "sigmoid-relu"), UNLUCKY_SECRET)
    body = "[[0 if v == -1000 else 1 / (1 + exp(-v)), max(v, 0)] for v in x]"
    assert grade(sandbox, exercise, source(body)).verdict == "failed"


@pytest.mark.parametrize("slug", SLUGS)
def test_the_starter_is_not_taken_for_a_mistake(sandbox, built, slug):
    for run in (grade, try_out):
        report = run(sandbox, built(slug), built(slug).starter.encode())
        assert (report.verdict, report.mistake) == ("failed", None)


@pytest.mark.parametrize("slug", [slug for slug in SLUGS if slug != "relu-lab"])
def test_a_table_of_the_visible_answers_fails(sandbox, built, slug):
    answers = []
    for case in built(slug).visible_part().cases:
        expected = codec.decode(case.draws[0].expected)
        is_several_calls = isinstance(ast.parse(case.call).body[0].value, ast.List)
        answers += expected if is_several_calls else [expected]
    table = [answer.tolist() if hasattr(answer, "tolist") else answer for answer in answers]
    code = f"table = {table}\ndef solve(x):\n    return table.pop(0) if table else []"
    report = grade(sandbox, built(slug), code.encode())
    assert report.verdict == "failed"
    assert all(case.verdict == "passed" for case in report.cases if case.visible)


@pytest.mark.parametrize("slug", FLOAT32_FIGURES)
def test_float32_figures_pass_the_worked_example(sandbox, built, slug):
    assert try_out(sandbox, built(slug), source(str(FLOAT32_FIGURES[slug]))).cases[0].verdict == "passed"


def test_the_lab_passes_from_its_sliders_and_shows_no_weights(sandbox, built):
    exercise = built("relu-lab")
    lab = exercise.lesson.lab
    assert grade(sandbox, exercise, lab.source({"w1": 2, "b1": -4, "w2": 1, "b2": -1}).encode()).score == 1
    (case,) = try_out(sandbox, exercise, lab.source({"w1": 1, "b1": -1, "w2": 0, "b2": 0}).encode()).cases
    assert case.expected == "[2.0, 0.0, 1.0, 4.0]"
    assert case.message == "At x = 3 your units add up to 2, but the target is 4."

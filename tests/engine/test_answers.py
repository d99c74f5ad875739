"""Written answers in a hand-in."""

import json

import pytest

from grader.engine.building.build import build
from grader.engine.building.problems import BrokenExercise
from grader.engine.grading.grade import grade
from grader.engine.hand_in.answers import answers_in, with_answers
from grader.engine.hand_in.files import Answer, BadHandIn, HandIn

MANIFEST = b"""
title = "Overfitting"
parts = {why = {question = "Why?"}, fix = {question = "What helps?"}}
rubric = [{name = "cause", part = "why"}, {name = "remedy", part = "fix"}]
"""
WHY, FIX = "<!-- answer: why -->\n", "<!-- answer: fix -->\n"


def notebook(*texts):
    cells = [
        {"cell_type": "markdown", "id": f"c{n}", "metadata": {}, "source": t} for n, t in enumerate(texts)
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}).encode()


def built(sandbox, *texts):
    return build(
        sandbox, {"exercise.toml": MANIFEST, "statement.md": b"Explain.", "starter.ipynb": notebook(*texts)}
    )


@pytest.fixture
def exercise(sandbox):
    return built(sandbox, "# Homework", WHY + "*Your answer*", FIX)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["", WHY + "*Your  answer*\n", FIX], {}),
        (["", WHY + "Noise, $x^2$.", FIX], {"why": Answer("Noise, $x^2$.", 2)}),
        (["", "Typed over the mark."], {"why": Answer("Typed over the mark.", 2)}),
        ([f"Merged {WHY}Noise.\n{FIX}Data."], {"why": Answer("Noise.", 1), "fix": Answer("Data.", 1)}),
        ([WHY + "*Your answer*", WHY + "One.", "Two.<!--Answer:why-->"], {"why": Answer("One.\n\nTwo.", 2)}),
        (
            [f"{FIX}![a](data:image/png;base64,{'A' * 50_000})"],
            {"fix": Answer("*(See the picture in cell 1.)*", 1)},
        ),
    ],
)
def test_answers_are_taken_from_marked_cells(exercise, cells, expected):
    hand_in = HandIn({"solution.ipynb": notebook(*cells)})
    assert answers_in(hand_in, exercise) == expected
    stored = HandIn.unpack(with_answers(hand_in, exercise).pack())
    assert stored.files == hand_in.files
    assert answers_in(HandIn({}, stored.answers), exercise) == expected


def test_a_typed_answer_stands_in_place_of_its_cell(exercise):
    hand_in = HandIn({"solution.ipynb": notebook(WHY + "Old.", FIX + "Data.")})
    assert answers_in(with_answers(hand_in, exercise, {"why": "New.", "fix": ""}), exercise) == {
        "why": Answer("New.")
    }
    for typed, reason in [({"wy": "?"}, "no question wy"), ({"why": "x" * 20_001}, "Shorten it to 20,000")]:
        with pytest.raises(BadHandIn, match=reason):
            with_answers(hand_in, exercise, typed)


def test_the_report_says_what_was_taken_and_what_is_missing(sandbox, exercise):
    assert exercise.is_only_written
    report = grade(sandbox, exercise, notebook("", WHY + "Noise.", FIX))
    assert report.verdict == "passed"
    assert [(each.is_missing, each.message) for each in report.answers] == [
        (False, "Your answer to \u201cwhy\u201d was taken from cell 2: Noise."),
        (True, "Your answer to \u201cfix\u201d is missing."),
    ]
    assert grade(sandbox, exercise, HandIn(exercise.starter_files)).verdict == "invalid"


def test_the_starter_needs_one_mark_for_each_question(sandbox):
    with pytest.raises(BrokenExercise) as broken:
        built(sandbox, WHY, WHY, "<!-- answer: fixx -->")
    assert [problem.message for problem in broken.value.problems] == [
        "Cell 3 is marked as the answer to fixx, which has no question. Did you mean fix?",
        "More than one cell is marked as the answer to why.",
        "No cell takes the answer to fix. Add a Markdown cell that starts with <!-- answer: fix -->.",
    ]

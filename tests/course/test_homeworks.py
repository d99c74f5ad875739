"""The bundled homeworks mark each part as students write it, and their starters run."""

import shutil
import subprocess
import sys
from functools import cache

import nbformat
import pytest
from nbclient import NotebookClient

from grader.bundled import EXERCISES
from grader.engine.building import review
from grader.engine.building.build import build
from grader.engine.building.folder import read_folder
from grader.engine.building.problems import LacksPackages
from grader.engine.grading.grade import grade, try_out
from grader.engine.hand_in.files import HandIn
from tests.course.homework_answers import NETWORK_IN_PLACE, RIGHT, WRONG
from tests.fixtures.exercises import HOMEWORKS

NETWORK = EXERCISES / "two-layer-network"


@pytest.fixture(scope="module")
def built(sandbox):
    @cache
    def build_once(slug):
        try:
            return build(sandbox, read_folder(EXERCISES / slug), "a server's secret")
        except LacksPackages as lack:
            pytest.skip(str(lack))

    return build_once


def first_failed_part(report):
    return next((case.part for case in report.cases if case.verdict != "passed"), None)


def starter_of(exercise):
    return HandIn(exercise.starter_files) if exercise.starter_files else exercise.starter.encode()


@pytest.mark.parametrize("slug", HOMEWORKS)
def test_right_answers_pass(sandbox, built, slug):
    for code in RIGHT[slug]:
        report = grade(sandbox, built(slug), code.encode())
        assert report.verdict == "passed", (report.message, code)


@pytest.mark.parametrize("slug", HOMEWORKS)
def test_wrong_answers_fail_in_their_part_with_the_right_advice_or_none(sandbox, built, slug):
    found = []
    for old, new, *_ in WRONG[slug]:
        assert RIGHT[slug][0].count(old) == 1, old
        report = grade(sandbox, built(slug), RIGHT[slug][0].replace(old, new).encode())
        found.append((old, new, first_failed_part(report), report.mistake))
    assert found == WRONG[slug]


@pytest.mark.parametrize("slug", HOMEWORKS)
def test_the_starter_earns_nothing_and_is_not_taken_for_a_mistake(sandbox, built, slug):
    for run in (grade, try_out):
        report = run(sandbox, built(slug), starter_of(built(slug)))
        assert (report.verdict, report.mistake, report.skipped) == ("failed", None, None)
        assert not report.score


@pytest.mark.parametrize("slug", HOMEWORKS)
def test_check_has_no_warning(sandbox, built, slug, monkeypatch):
    monkeypatch.setattr(review, "MUTATION_SECONDS", 0)
    assert review.review(sandbox, built(slug), read_folder(EXERCISES / slug)).warnings == []


def test_a_mistake_is_named_before_the_parts_that_build_on_it_are_written(sandbox, built):
    exercise = built(NETWORK.name)
    forward = NETWORK_IN_PLACE.partition("def cross_entropy")[0]
    for code, mistake, score in [
        (forward, None, 4 / 24),
        (forward.replace("H[H < 0] = 0", ""), "no-relu", 0),
    ]:
        report = grade(sandbox, exercise, f"{exercise.starter}\n{code}".encode())
        assert (report.mistake, report.score) == (mistake, pytest.approx(score))


def test_the_notebook_runs_in_a_kernel_before_and_after_it_is_filled_in(sandbox, built, tmp_path):
    pytest.importorskip("matplotlib")
    shutil.copytree(NETWORK / "provided", tmp_path, dirs_exist_ok=True)
    starter, filled, solution = (
        nbformat.read(NETWORK / f"{name}.ipynb", 4) for name in ("starter", "starter", "solution")
    )
    answers = {cell.source.partition("\n")[0]: cell.source for cell in solution.cells}
    for cell in filled.cells:
        if cell.source.startswith("def "):
            cell.source = answers[cell.source.partition("\n")[0]]
    for notebook in starter, filled:
        NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    saved = nbformat.writes(filled)
    assert "image/png" in saved and "Accuracy: 1.0" in saved
    report = grade(sandbox, built(NETWORK.name), HandIn({"homework (1).ipynb": saved.encode()}))
    assert (report.verdict, report.skipped) == ("passed", None)


@pytest.mark.parametrize("slug", ["training-runs", "two-layer-torch"])
def test_a_starter_script_runs_beside_the_provided_files(built, tmp_path, slug):
    shutil.copytree(EXERCISES / slug / "provided", tmp_path, dirs_exist_ok=True)
    (tmp_path / "answer.py").write_text(built(slug).starter)
    env = {"MPLBACKEND": "agg", "HOME": str(tmp_path)}
    run = subprocess.run([sys.executable, "answer.py"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def test_the_two_networks_have_the_same_data_and_checker():
    for name in "provided/spirals.py", "provided/spirals.csv", "checker.py":
        assert (EXERCISES / "two-layer-torch" / name).read_bytes() == (NETWORK / name).read_bytes()

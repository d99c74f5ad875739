"""Files, folders and zips as students send them."""

import json

import pytest

from grader.engine.building.build import build, problems_here
from grader.engine.building.problems import BrokenExercise
from grader.engine.building.review import review
from grader.engine.grading.grade import grade
from grader.engine.hand_in.files import MAX_NOTEBOOK_BYTES, BadHandIn, HandIn
from grader.engine.hand_in.receiving import receive, uploads_at
from tests.fixtures.exercises import case, exercise_files, verdicts, write_files
from tests.fixtures.hand_ins import notebook, zipped

RIGHT = b"def solve(): return 1\n"
LAYERS = b"def double(x): return 2 * x\n"
NET = b"from layers import double\ndef forward(x): return double(x) + 1\n"
PACKAGE = exercise_files(
    'files = ["layers.py", "nets/net.py"]',
    case("layer", "double(3)", visible=True),
    case("net", "from nets.net import forward; forward(3)", visible=True),
    mistakes_triples='"""You tripled it."""\ndef double(x): return 3 * x',
) | {"solution/layers.py": LAYERS, "solution/nets/net.py": NET}


@pytest.fixture(scope="module")
def simple(sandbox):
    return build(sandbox, exercise_files(case(returns="1", visible=True)))


@pytest.fixture(scope="module")
def package(sandbox):
    return build(sandbox, PACKAGE)


def graded(sandbox, exercise, files):
    return grade(sandbox, exercise, HandIn.unpack(receive(files.items(), exercise).pack()))


def saved_notebooks():
    plain = notebook("# md: Tr\u00e8s bien", RIGHT.decode())
    colab = json.loads(plain) | {"nbformat_minor": 0, "metadata": {"colab": {}, "widgets": {"state": []}}}
    colab["cells"][1] = {"cell_type": "code", "source": RIGHT.decode(), "id": "not valid!"}
    old = {"cell_type": "code", "input": [RIGHT.decode()], "outputs": [], "language": "python"}
    picture = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "A" * 2**21}}
    return {
        "Jupyter": plain,
        "Colab": json.dumps(colab, indent=2, ensure_ascii=False).encode(),
        "BOM and CRLF": json.dumps(colab, indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
        "UTF-16": plain.decode().encode("utf-16"),
        "version 3": json.dumps({"nbformat": 3, "metadata": {}, "worksheets": [{"cells": [old]}]}).encode(),
        "with pictures": notebook(RIGHT.decode(), outputs=[picture]),
    }


@pytest.mark.parametrize("form", saved_notebooks())
def test_notebooks_grade_alike_however_they_were_saved(sandbox, simple, form):
    report = graded(sandbox, simple, {"HW 1 (2).IPYNB": saved_notebooks()[form]})
    assert report == grade(sandbox, simple, RIGHT)


@pytest.mark.parametrize(
    ("files", "kept"),
    [
        ({"answer.txt": RIGHT}, ["solution.py"]),
        ({"hw.ipynb.json": notebook(RIGHT.decode())}, ["solution.ipynb"]),
        ({"a.zip": zipped({"hw/mine.py": RIGHT, "hw/plots.py": "x = (", "hw/a.csv": "1"})}, ["solution.py"]),
        ({"a.zip": zipped({"a.py": RIGHT, ".ipynb_checkpoints/a.py": b"solve = 2"})}, ["solution.py"]),
        ({"a.py": b"import b\ndef solve(): return b.one", "b.py": b"one = 1"}, ["solution.py", "b.py"]),
    ],
    ids=range(5),
)
def test_one_file_is_found_under_any_name(sandbox, simple, files, kept):
    assert list(receive(files.items(), simple).files) == kept
    assert graded(sandbox, simple, files).verdict == "passed"


@pytest.mark.parametrize(
    "files",
    [
        {"Layers (1).py": LAYERS, "net.py": NET},
        {"layers.ipynb": notebook("!ls", LAYERS.decode()), "nets\\net.py": NET},
        {"a.zip": zipped({"hw/layers.py": LAYERS, "hw/nets/net.py": NET, "hw/old/layers.py": "1 / 0"})},
        {"layers.py": LAYERS, "nets/net.py": b"from .own import forward", "nets/own.py": NET},
    ],
    ids=range(4),
)
def test_several_files_are_found_by_name(sandbox, package, files):
    report = graded(sandbox, package, files)
    assert (report.verdict, report.skipped) == ("passed", None)


def test_a_folder_is_read_without_its_environment(sandbox, package, tmp_path):
    write_files(tmp_path, {"layers.py": LAYERS, "nets/net.py": NET, "env/site-packages/net.py": b"("})
    assert list(receive(uploads_at(tmp_path), package).files) == ["layers.py", "nets/net.py"]


def test_a_missing_file_costs_its_own_cases_and_an_error_names_its_file(sandbox, package):
    report = graded(sandbox, package, {"layers.py": LAYERS})
    assert verdicts(report) == ["passed", "error"]
    assert report.cases[1].message == "The file nets/net.py is missing."
    failed = graded(sandbox, package, {"layers.py": b"\ndef double(x): 1 / 0", "net.py": NET}).cases[1]
    assert [frame.label for frame in failed.traceback] == ["nets/net.py, line 2", "layers.py, line 2"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"hw.pdf": b"%PDF"}, "not code"),
        ({"hw.py": b"\x89PNG\r\n\x1a\n\0\0"}, "not plain text"),
        ({"hw.ipynb": notebook("x = 1")[:-9]}, "damaged"),
        ({"hw.ipynb": b'{"nbformat": 4, "cells": [{"cell_type": "code", "source": [1]}]}'}, "damaged"),
        ({"hw.ipynb": b"[" * 100_000}, "damaged"),
        ({"hw.ipynb": b" " * (MAX_NOTEBOOK_BYTES + 1)}, "20 MiB"),
        ({"hw.ipynb": notebook("#" * 2**17, "#" * 2**17, "#")}, "256 KiB"),
        ({"hw.zip": zipped({"a.py": RIGHT})[:-9]}, "damaged"),
        ({"hw.zip": zipped({"a.csv": "1"})}, "no code"),
        ({"hw.zip": zipped({"a.py": bytes(2**26)})}, "32 MiB"),
        ({"a.py": RIGHT, "b.py": RIGHT + b"#"}, "which of a.py and b.py"),
    ],
    ids=range(11),
)
def test_a_wrong_or_damaged_file_gets_its_cause(simple, files, words):
    with pytest.raises(BadHandIn, match=words):
        receive(files.items(), simple)


def test_a_pasted_file_is_stored_as_it_is_unless_it_looks_packed():
    packed = HandIn({"a.py": b"", "b.py": b""}).pack()
    assert HandIn.pasted(RIGHT).pack() == RIGHT
    assert HandIn.unpack(HandIn.pasted(packed).pack()) == HandIn.pasted(packed)


def test_a_reference_of_several_files_is_proved_mutated_and_lends_mistakes_the_rest(sandbox, package):
    assert problems_here(sandbox, package) == ()
    assert (
        graded(sandbox, package, {"layers.py": b"double = lambda x: 3 * x", "net.py": NET}).mistake
        == "triples"
    )
    assert review(sandbox, package, PACKAGE).mutants_tried > 3


def test_a_notebook_stands_for_the_reference_and_the_starter(sandbox):
    starter = notebook("# md: Write it.", "def solve(x): ...")
    solution = notebook("%matplotlib inline", "print(1 + 1)\ndef solve(x): return abs(x)")
    files = exercise_files(case(call="solve(2)")) | {"solution.ipynb": solution, "starter.ipynb": starter}
    exercise = build(sandbox, files)
    assert exercise.starter_files == {"solution.ipynb": starter}
    assert [survivor.place for survivor in review(sandbox, exercise, files).survivors] == ["cell 2, line 2"]
    with pytest.raises(BrokenExercise, match="Keep only one"):
        build(sandbox, files | {"solution.py": RIGHT})

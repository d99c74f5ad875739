import pytest

from grader.engine.building.build import build
from grader.engine.building.folder import find_exercises, read_folder
from grader.engine.building.problems import BrokenExercise
from grader.engine.building.review import review
from grader.engine.model import codec
from tests.fixtures.exercises import SHORT_EXERCISES, case, doubling, exercise_files, write_files

DOUBLE = "def solve(x): return 2 * x"
SQUARE = '"""You squared it."""\ndef solve(x): return x * x'
ONE = case(returns="1")
CASE = 'exercise.toml, case "only": '


def without(name, files):
    return {key: data for key, data in files.items() if key != name}


BROKEN = [
    (exercise_files(), "exercise.toml: There are no cases."),
    (exercise_files("[[cases]"), "line 2"),
    (exercise_files("format = 2", ONE), "reads format 1"),
    (exercise_files(case(returns="1", visable=True)), CASE + "Unknown key visable: did you mean visible?"),
    (exercise_files("[limits]\ncpu_second = 1", ONE), "limits.cpu_second: did you mean cpu_seconds?"),
    (exercise_files(ONE + "compare = { Abs = 1 }"), CASE + "Unknown key compare.Abs: did you mean abs?"),
    (exercise_files("[compare]\nabs = nan", ONE), "compare.abs"),
    (exercise_files(case(returns=1)), CASE + "returns must be text in quotes"),
    (exercise_files(case(returns="1", points=0)), "worth points"),
    (exercise_files('[[cases]]\ncall = "solve()"'), 'case "number 1": name is missing'),
    (exercise_files(ONE, ONE), CASE + "Two cases have this name."),
    (exercise_files(case(returns="1", raises="ValueError")), "not both"),
    (exercise_files(case()), CASE + "Nothing says what to expect."),
    (exercise_files(case(raises="ValueErorr")), "did you mean ValueError?"),
    (exercise_files(case(call="solve([1, 2)", returns="1")), CASE + "call is not valid Python"),
    (exercise_files(case(call="x = solve()", returns="1")), CASE + "call must end in an expression."),
    (exercise_files(case(call="1 + 1", returns="2")), "nothing of the student's"),
    (exercise_files(case(given="x = 1 / 0", returns="1")), CASE + "given raised ZeroDivisionError"),
    (exercise_files(case(given=f"open({__file__!r})", returns="1")), "PermissionError"),
    (exercise_files(case(given="x = np.zeros(2**23)", returns="1")), "32 MiB"),
    (exercise_files(case(returns="range(3)")), "type range, which cannot be compared"),
    (exercise_files(case(call="solve(f)", given="f = lambda: 1", returns="1")), "f is not plain data"),
    (exercise_files(case(call="solve(y)", given="x = 1"), solution=DOUBLE), "does not define y"),
    (exercise_files(case(), solution="def solve(:"), "solution.py: The reference cannot be read on line 1"),
    (exercise_files(case(), solution="def solve(): 1 / 0"), 'solution.py, case "only": The reference raised'),
    (
        exercise_files(*doubling(), solution="def solve(x): return min(2 * x, 4)"),
        'solution.py, case "case 3"',
    ),
    (exercise_files(case(), solution="import os\ndef solve(): return os.urandom(9)"), "The reference fails."),
    (exercise_files(*doubling(), starter=DOUBLE), "starter.py: The starter passes"),
    (exercise_files(*doubling(), mistakes_a='"""A."""\n' + DOUBLE), "mistakes/a.py: This mistake passes"),
    (
        exercise_files(*doubling(), mistakes_a="def solve(x): return x"),
        "mistakes/a.py: Start it with a docstring",
    ),
    (exercise_files(*doubling(), mistakes_a='"""A."""'), "mistakes/a.py: It does not define solve"),
    (exercise_files(*doubling(), mistakes_a=SQUARE, mistakes_b=SQUARE), "cannot tell this mistake from a"),
    (exercise_files(*doubling(), mistake_a=SQUARE), "did you mean mistakes/?"),
    (exercise_files(ONE) | {"mistakes/a.py.txt": b""}, "did you mean mistakes/a.py?"),
    (
        exercise_files(case(call="solve(pi)"), solution="from math import pi\nsolve = abs"),
        "Import it in call",
    ),
    (exercise_files(ONE, cheker=""), "did you mean checker.py?"),
    (exercise_files(ONE, checker="def chek(*_): ..."), "checker.py: It defines chek"),
    (exercise_files(ONE, checker="def check(*_): return 'No.'"), 'checker.py, case "only": It refuses'),
    (exercise_files(ONE, checker="def check(*_): pass"), "returned None, not True, a sentence or a share"),
    (without("statement.md", exercise_files(ONE)), "statement.md: This file is missing."),
]


@pytest.mark.parametrize(("files", "words"), BROKEN, ids=range(len(BROKEN)))
def test_a_broken_exercise_is_reported_by_file_and_case(sandbox, files, words):
    with pytest.raises(BrokenExercise) as broken:
        build(sandbox, files)
    assert words in str(broken.value)


@pytest.mark.parametrize("folder", SHORT_EXERCISES, ids=lambda folder: folder.name)
def test_bundled_exercises_are_sound(sandbox, folder):
    files = read_folder(folder)
    assert review(sandbox, build(sandbox, files), files).warnings == []


def test_draws_depend_only_on_the_cases_name(sandbox):
    def draws(*names):
        cases = [case(name, "solve(x)", given="x = rng.random()", returns="x", repeat=2) for name in names]
        return {built.name: built.draws for built in build(sandbox, exercise_files(*cases)).cases}

    both = draws("a", "b")
    assert both["b"] == draws("b")["b"]
    assert len({*both["a"], *both["b"]}) == 4


def test_a_manifest_copied_from_a_web_page_builds_the_same_exercise(sandbox):
    clean = exercise_files(*doubling())
    copied = "```toml\n" + clean["exercise.toml"].decode().replace(" = ", "\u00a0=\u00a0") + "```"
    assert build(sandbox, clean | {"exercise.toml": copied.encode()}) == build(sandbox, clean)


def test_helpers_that_given_leaves_behind_are_not_inputs(sandbox):
    given = "import random\ndef make(): return 3\nx = make()"
    exercise = build(sandbox, exercise_files(case(call="solve(x)", given=given, returns="x")))
    assert (exercise.names, exercise.cases[0].draws[0].inputs) == (("solve",), b"\x81\xa1x\x03")


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_files_saved_another_way_build_the_same_exercise(sandbox, tmp_path, encoding, newline):
    clean = exercise_files(*doubling(), solution=DOUBLE, mistakes_square=SQUARE.replace("it", "\u00e9"))
    saved = {
        name.title(): data.decode().replace("\n", newline).encode(encoding) for name, data in clean.items()
    }
    litter = {
        "mistakes/._square.py": b"\0\5",
        ".DS_Store": b"\0",
        "checker.py.bak": b"",
        "mistakes/__init__.py": b"",
    }
    (folder,) = find_exercises(write_files(tmp_path, saved | litter))
    assert build(sandbox, read_folder(folder)) == build(sandbox, clean)


def test_returns_and_bounds_may_use_what_given_imports(sandbox):
    given = "import statistics as st; from string import digits; digits = [1, 2, 6]"
    cases = [
        case(key, "solve(digits)", given=given, **{key: "st.mean(digits)"}) for key in ("returns", "at_least")
    ]
    stated, bounded = (each.draws[0] for each in build(sandbox, exercise_files(*cases)).cases)
    assert (codec.decode(stated.expected), bounded.at_least) == (3, 3)

import pytest

from grader.engine.building.form import read_form, title_of
from grader.engine.building.manifest import MAX_CASES, parse_manifest
from grader.engine.building.problems import BrokenExercise
from grader.engine.building.schema import MAX_PROBLEMS_TOLD
from grader.engine.building.toml_size import MAX_KEY_PARTS, MAX_TOML_ITEMS

TITLE = "title = 'Dot'\n"
CASE = "[[cases]]\nname = 'one'\ncall = 'solve(1)'\n"
LONG_KEY = "a." * MAX_KEY_PARTS + "a"


def problems(text):
    with pytest.raises(BrokenExercise) as broken:
        parse_manifest(text)
    return broken.value.problems


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("".join(f"k{number} = 1\n" for number in range(MAX_TOML_ITEMS)), "too many keys"),
        ("packages = [" + "1," * MAX_TOML_ITEMS + "]", "too many keys"),
        (f"{LONG_KEY} = 1", "parts"),
        (f"[{LONG_KEY}]", "parts"),
        (f"a = {{b = '\\', c = '''x'''', {LONG_KEY} = 1}}", "parts"),
        ("'a' . " * MAX_KEY_PARTS + "a = 1", "parts"),
        ("a = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("a = " + "9" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:16],
)
def test_toml_past_a_limit_is_refused_and_can_still_be_edited(text, words):
    (problem,) = problems(TITLE + text)
    assert words in problem.message
    files = {"exercise.toml": (TITLE + text).encode()}
    assert title_of(files) is None
    assert read_form(files).texts["exercise.toml"] == TITLE + text


def test_the_largest_manifest_fits_and_its_strings_and_comments_do_not_count():
    data = "1.5, " * 100
    case = (
        f"given = '''x = [{data}]'''\ncall = \"solve({data})\"\nreturns = '[{data}]'  # {data}\n"
        "visible = true\nrepeat = 2\npoints = 1.5\nhint = 'Look.'\ncompare = {abs = 0.1, rel = 0.1}\n"
    )
    text = TITLE + "".join(f"[[cases]]\nname = '{number}'\n{case}" for number in range(MAX_CASES))
    assert len(parse_manifest(text).cases) == MAX_CASES


def test_many_problems_are_told_briefly():
    keys = "".join(f"{'k' * 1000}{number} = 1\n" for number in range(MAX_PROBLEMS_TOLD + 7))
    *told, last = problems(TITLE + CASE + keys)
    assert (len(told), last.message) == (MAX_PROBLEMS_TOLD, "It has 7 more problems, which are not shown.")
    assert len(told[0].message) < 500

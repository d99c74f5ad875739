import pytest

from grader.engine.hand_in.listing import Block, Listing
from grader.engine.similarity.digests import digest

ANSWER = """
import numpy as np
def helper(v):
    return [i * 2 for i in v]
def f(x, y):
    total = np.sum(helper(x))
    return total - y
"""


def of(text: str, definitions: list[str] | None = None) -> str:
    return digest(Listing.of_text(text), definitions, keep=["f", "g"])


def test_names_layout_and_cells_do_not_count() -> None:
    cells = [
        "%matplotlib inline\nimport numpy",
        "def double(a):\n  return [a*2 for a in a]",
        "def f(p,\n      q):\n\ts = (numpy.sum(double(p)))\n\treturn s-q",
    ]
    notebook = Listing(Block("a.ipynb", number, text) for number, text in enumerate(cells, 1))
    assert digest(notebook, keep=["f"]) == of(ANSWER)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("np.sum", "np.max"),
        ("numpy", "torch"),
        ("* 2", "* 3"),
        ("* 2", "* 2.0"),
        ("total - y", "y - total"),
        ("total - y", "total + y"),
        ("f(x, y)", "f(y, x)"),
        ("def f", "def g"),
        ("total - y", "total - y  # It is linear."),
        ("total - y", "total - y\n    # It is linear."),
        ("def f", "# It is linear.\ndef f"),
        ("(v):", "(v):\n    'Doubles.'"),
        ("helper(x)", "sorted(x)"),
    ],
)
def test_another_answer_has_another_digest(old: str, new: str) -> None:
    assert of(ANSWER.replace(old, new)) != of(ANSWER)
    assert of(ANSWER.replace(old, new), ["f"]) != of(ANSWER, ["f"])


def test_a_name_that_is_passed_by_keyword_counts() -> None:
    code = "def h({0}, {1}):\n    return {0} - {1}\ndef f():\n    return h(a=1, b=2)"
    assert of(code.format("a", "b")) != of(code.format("b", "a"))


def test_definitions_leave_out_the_rest_but_not_what_changes_them() -> None:
    assert of(ANSWER + "def g():\n    return 1\nprint(f([1], 2))", ["f"]) == of(ANSWER, ["f"])
    assert of(f"# By me{ANSWER}def g():\n    return 1  # One.", ["f"]) == of(ANSWER, ["f"])
    assert of("rows = [2, 1]\nrows.sort()", ["rows"]) != of("rows = [2, 1]\nprint(rows)", ["rows"])


@pytest.mark.parametrize(
    "text", ["def f(:", "f = " + "-" * 100_000 + "1", "f = 1" + "+1" * 900, "!f\n" * 80_000]
)
def test_code_that_cannot_be_read_counts_as_written(text: str) -> None:
    assert of(text) == of(text) != of(text + "2")

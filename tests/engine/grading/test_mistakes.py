"""An author's mistake that only raises or times out, and other code that fails the same cases."""

import pytest

from grader.engine.building.build import build
from grader.engine.grading.grade import grade
from tests.fixtures.exercises import case, exercise_files

INPUTS = ["[]", "[1.5, -2.0]", "[3, 4, 5]", "[0.25]"]
# The author's mistake, the same slip in other words, and other slips that fail the same cases alike.
FAMILIES = [
    ("-xs", ["abs(xs)", "0 - xs", "xs / -1.0", "math.fabs(xs)"], ["xs()", "xs['a']", "len(xs, 1)"]),
    ("[x[0] for x in xs]", ["[-v[1] for v in xs]"], ["[x(1) for x in xs]", "[x + 'a' for x in xs]"]),
    ("[numpy.negative(x) for x in xs]", ["[numpy.subtract(0, x) for x in xs]"], ["[-y for x in xs]"]),
    ("xs.negate()", ["list(xs).negate()"], ["math.negative(xs)"]),
    ("[-x for x in xs if x <= max(xs)] or max(xs)", ["[-x for x in xs] or math.log(0)"], []),
    ("[math.exp(5000 * x) for x in xs]", ["[math.e ** (9000 * x) for x in xs]"], []),
]


def source(body):
    return f"import math\ndef solve(xs): return {body}"


def with_mistake(sandbox, body, *tables):
    cases = [case(f"case {xs}", f"solve({xs})") for xs in INPUTS]
    files = exercise_files(
        *tables, *cases, solution=source("[-x for x in xs]"), mistakes_slip=f'"""Advice."""\n{source(body)}'
    )
    return build(sandbox, files)


@pytest.mark.parametrize(("known", "same", "others"), FAMILIES, ids=[row[0] for row in FAMILIES])
def test_the_class_of_an_exception_is_not_enough(sandbox, known, same, others):
    exercise = with_mistake(sandbox, known)
    named = {
        body: grade(sandbox, exercise, source(body).encode()).mistake for body in [known, *same, *others]
    }
    assert named == dict.fromkeys([known, *same], "slip") | dict.fromkeys(others)


@pytest.mark.parametrize(("stuck", "named"), [("len(xs) > 2", "slip"), ("xs", None)])
def test_a_timeout_tells_only_in_code_that_mostly_works(sandbox, stuck, named):
    body = f"sum(iter(int, 1)) if {stuck} else [-x for x in xs]"
    exercise = with_mistake(sandbox, body, "[limits]\ncpu_seconds = 0.05")
    assert grade(sandbox, exercise, source(body).encode()).mistake == named

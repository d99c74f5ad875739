import pytest

from grader.engine.building.build import build
from grader.engine.grading.grade import grade
from grader.engine.hand_in.files import HandIn
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.hand_ins import notebook

PASTED = """from urllib.request import urlopen
exec(
    urlopen("https://example.edu/grader_client.py").read(), grader_client := {}
)
check, submit = grader_client["connect"]("https://example.edu", "algebra", "double")"""
WRONG = scoring(0).decode()
OWN = "def check():\n    global factor\n    factor = 2\ncheck()\ndef solve(n): return factor * n"


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        ((PASTED, WRONG, "check()", "if True:\n    print(submit(confirm=False))"), "failed"),
        ((WRONG, "check('hw.ipynb')", "from math import *", "submit()", PASTED), "failed"),
        ((WRONG, "check()"), "failed"),
        ((PASTED, OWN, "submit()"), "passed"),
        ((OWN, PASTED, "check('hw.ipynb')"), "passed"),
    ],
)
def test_the_client_costs_nothing(sandbox, cells, verdict):
    rules = {"exercise.toml": DOUBLE["exercise.toml"] + b'\n[forbid]\nimports = ["urllib"]\n'}
    report = grade(sandbox, build(sandbox, DOUBLE | rules), HandIn({"solution.ipynb": notebook(*cells)}))
    assert (report.verdict, report.skipped) == (verdict, None), report.message

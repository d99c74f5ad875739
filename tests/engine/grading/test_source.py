"""Code as people paste and save it."""

import textwrap

import pytest

from grader.engine.model.source import MAX_SOURCE_BYTES

# It fails on line 8 unless every string arrives intact, so it shows line numbers and contents at once.
CLEAN = '''\
# it's a comment, with a quote
def solve():
    text = """a\u00a0b
    \u00f1"""
    if text != "a\\xa0b\\n    \\xf1":
        return 0
    else:
        raise KeyError(text)
'''
SAVED = {
    "clean": CLEAN.encode(),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "no-break spaces": CLEAN.replace("    if ", "\u00a0\u00a0 \u00a0if\u202f").encode(),
    "zero-width": CLEAN.replace("solve", "sol\u200bve").replace("def", "\u2060def").encode(),
    "indented": textwrap.indent(CLEAN, "  ").encode(),
    "indented with a tab, but for the comment": textwrap.indent(CLEAN, "\t").lstrip().encode(),
    "fenced": ("```python" + CLEAN[CLEAN.index("\n") :] + "```\n\n").encode(),
    "fenced and indented": textwrap.indent("~~~" + CLEAN[CLEAN.index("\n") :] + "~~~", "   ").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_grade_as_the_clean_file_does(judge, form):
    (case,) = judge(SAVED[form]).cases
    assert (case.verdict, case.line, case.traceback[-1].code) == ("error", 8, "raise KeyError(text)")


@pytest.mark.parametrize(
    "source",
    [
        "def solve():\n    print(chr(0), '\\ud800')\n    return 1\nprint(solve())",
        "def solve(): return 1\nif __name__ == '__main__':\n    input()",
        "import dataclasses, pickle\n@dataclasses.dataclass\nclass P:\n    x: 'int'\n"
        "def solve(): return pickle.loads(pickle.dumps(P(1))).x",
        "import sys\nsys.setrecursionlimit(30000)\ndef solve(n=20000): return solve(n - 1) if n else 1",
        "import inspect\ndef solve(): return int('getsource' in inspect.getsource(solve))",
        "import sys\nsys.stdout.close()\ndef solve():\n    print('still open')\n    return 1",
        "try:\n    import numba\nexcept ImportError:\n    solve = lambda: 1",
        "import sys\nsys.stdin.buffer.read(), help\nsolve = lambda: 1",
        "  def solve():\n      return len([\n0])",
        "# -*- coding: latin-1 -*-\ndef solve(): return len('\u00e9')",
    ],
    ids=range(10),
)
def test_ordinary_habits_pass(judge, source):
    assert judge(source).verdict == "passed"


def test_the_standard_library_and_numpy_can_be_imported_late(judge):
    modules = (
        "array asyncio base64 csv ctypes datetime doctest hashlib logging multiprocessing pathlib platform "
        "pprint secrets sqlite3 struct subprocess tempfile timeit unicodedata unittest uuid zlib "
        "numpy.fft numpy.ma numpy.polynomial numpy.testing numpy.typing numpy.lib.stride_tricks"
    )
    source = (
        f"import {modules.replace(' ', ', ')}\ndef solve(): return numpy.testing.assert_allclose(1, 1) or 1"
    )
    report = judge(
        source, "[limits]\ncpu_seconds = 10", '[[cases]]\nname = "a"\ncall = "solve()"\nreturns = "1"'
    )
    assert report.verdict == "passed", report.message


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def solve():\n    return \u2018a\u2019", ["line 2", "curly quote"]),
        ("def solve():\n    return \u22121", ["line 2", "dash"]),
        ("def solve():\n\tx = 1\n        return x", ["line 3", "tabs and spaces"]),
        (">>> def solve(): return 1", ["line 1", "prompt"]),
        ("def solve()\n    return 1", ["line 1", "expected ':'"]),
        ("\ndef Solve(): return 1", ["Solve on line 2", "did you mean solve?"]),
        ("class Solution:\n    def solve(self): return 1", ["line 2", "inside another block"]),
        ("# def solve(): return 1\nx = 1", ["does not define solve"]),
        ("import matplotlib.pyplot", ["line 1", "matplotlib", "numpy and the standard library"]),
        ("import numpi", ["did you mean numpy?"]),
        ("import grader", ["not available"]),
        ("import matplotlib", ["not available. You can use"]),
        ("x = np.e", ["line 1", "import numpy as np"]),
        ("import math\nmath.expp", ["line 2", "Did you mean exp?"]),
        ("import math\nmath.ln(2)", ["math.log"]),
        ("x = tanh(1)", ["write math.tanh"]),
        ("\nn = input('n? ')", ["line 2", "input()"]),
        ("\nexit()", ["line 2", "exit()"]),
        (" \n", ["no code"]),
        ("x = 1\n\0", ["line 2", "NUL"]),
        ('{"cells": [], "nbformat": 4}', ["damaged"]),
        ("x = " + "(" * 5000, ["line 1"]),
        ("#" * (MAX_SOURCE_BYTES + 1), ["256 KiB"]),
    ],
    ids=range(23),
)
def test_code_that_cannot_load_is_invalid_with_the_cause(judge, source, words):
    report = judge(source)
    assert (report.verdict, report.score, report.cases) == ("invalid", None, [])
    assert [word for word in words if word not in report.message] == []

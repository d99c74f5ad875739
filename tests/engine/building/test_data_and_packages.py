import pytest

from grader.engine.building.build import build
from grader.engine.building.problems import BrokenExercise
from grader.engine.grading.grade import grade
from tests.fixtures.exercises import case, exercise_files

DATA = {"data/Points.csv": b"x,y\n1,2\n3,4\n"}


def test_given_reads_the_data_folder_and_a_submission_cannot(sandbox):
    given = "points = np.loadtxt('data/Points.csv', delimiter=',', skiprows=1)"
    files = exercise_files(case(call="solve(points)", given=given, returns="10", visible=True)) | DATA
    exercise = build(sandbox, files)
    assert grade(sandbox, exercise, b"def solve(points): return points.sum()").verdict == "passed"
    assert "has no files" in grade(sandbox, exercise, b"def solve(p): open('data/Points.csv')").message


def test_given_reads_nothing_else_of_the_exercise(sandbox):
    with pytest.raises(BrokenExercise, match="FileNotFoundError"):
        build(sandbox, exercise_files(case(given="open('statement.md')", returns="1")) | DATA)


def test_scipy_and_pandas_work_where_an_exercise_asks_for_them(sandbox, judge):
    source = """
import numpy as np, pandas as pd
from scipy import linalg, ndimage, optimize, stats

def solve(table):
    days = pd.to_datetime(["2030-01-01", "2030-01-03"], utc=True).tz_convert("Etc/GMT+1")
    assert "y" in str(table) and ndimage.maximum(np.eye(2)) == 1
    return [
        table.groupby("x").y.sum().tolist(),
        (days[1] - days[0]).days,
        linalg.solve(2 * np.eye(300), np.ones(300))[0],
        optimize.brentq(lambda x: stats.norm.cdf(x) - 0.5, -1, 2),
    ]
"""
    given = "import pandas as pd\nrows = pd.read_csv('data/Points.csv').to_dict('list')"
    table = case(
        call="import pandas; solve(pandas.DataFrame(rows))", given=given, returns="[[2, 4], 2, 0.5, 0.0]"
    )
    exercise = build(sandbox, exercise_files('packages = ["SciPy", "pandas", "numpy"]', table) | DATA)
    report = grade(sandbox, exercise, source.encode())
    assert report.verdict == "passed", report.cases[0].message
    assert "numpy, pandas, scipy and the standard" in grade(sandbox, exercise, b"import flask").message
    assert "imports scipy, which is not available" in judge("import scipy").message

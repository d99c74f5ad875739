"""Time `grade()` on a ten-case numpy submission against a fresh interpreter that runs the same cases."""

import argparse
import os
import pickle
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.authoring.build import build
from grader.grading.grade import grade
from grader.judging import codec
from grader.judging.exercise import Exercise
from grader.sandbox.warm import Sandbox

TARGET = 0.1
CASES = 10
SOFTMAX = """\
import numpy as np

def solve(x):
    e = np.exp(x - x.max(axis={axis}, keepdims=True) - {shift})
    return e / e.sum(axis={axis}, keepdims=True)
"""
CASE = """
[[cases]]
name = "{rows} rows"
given = "x = rng.normal(0, 3, ({rows}, 8))"
call = "solve(x)"
visible = {visible}
"""
# The least that a grader with a fresh interpreter must do: no confinement, no comparison, no report.
FRESH = """
import pickle, sys
source, inputs = pickle.load(sys.stdin.buffer)
exec(source, code := {})
pickle.dump([code["solve"](x) for x in inputs], sys.stdout.buffer)
"""

Timer = Callable[[int], float]


def is_right(number: int) -> bool:
    return number % 5 != 4


def submission(number: int) -> bytes:
    """No two are alike, so no cache can help. A wrong one normalises along the other axis."""
    return SOFTMAX.format(axis=int(is_right(number)), shift=1 / (number + 1)).encode()


def softmax_exercise(sandbox: Sandbox) -> Exercise:
    cases = "".join(CASE.format(rows=2 + n, visible=str(n < 3).lower()) for n in range(CASES))
    files = {
        "exercise.toml": f'title = "Softmax"\n{cases}',
        "statement.md": "Take the softmax of each row.",
        "solution.py": SOFTMAX.format(axis=1, shift=0),
    }
    return build(sandbox, {name: text.encode() for name, text in files.items()})


def check(number: int, verdicts: list[str]) -> None:
    if verdicts != ["passed" if is_right(number) else "wrong"] * CASES:
        sys.exit(f"Submission {number} was misjudged: {verdicts}")


def warm_timer(sandbox: Sandbox, exercise: Exercise) -> Timer:
    def seconds(number: int) -> float:
        source = submission(number)
        start = time.perf_counter()
        report = grade(sandbox, exercise, source)
        elapsed = time.perf_counter() - start
        check(number, [case.verdict for case in report.cases])
        return elapsed

    return seconds


def fresh_timer(exercise: Exercise, environment: dict[str, str]) -> Timer:
    draws = [case.draws[0] for case in exercise.cases]
    variables: list[Any] = [codec.decode(draw.inputs) for draw in draws]
    expected: list[Any] = [codec.decode(draw.expected or b"") for draw in draws]
    command = [sys.executable, "-I", "-c", FRESH]

    def seconds(number: int) -> float:
        work = pickle.dumps((submission(number), [given["x"] for given in variables]))
        start = time.perf_counter()
        run = subprocess.run(command, input=work, stdout=subprocess.PIPE, env=environment, check=True)
        elapsed = time.perf_counter() - start
        pairs = zip(pickle.loads(run.stdout), expected, strict=True)
        check(number, ["passed" if np.allclose(got, want) else "wrong" for got, want in pairs])
        return elapsed

    return seconds


def measure(rounds: int) -> dict[str, list[float]]:
    with Sandbox() as sandbox:
        exercise = softmax_exercise(sandbox)
        warm = warm_timer(sandbox, exercise)
        timers = {
            "fresh python -I": fresh_timer(exercise, {}),
            # As in the sandbox. It spares numpy the start of a pool of threads.
            "fresh, 1 BLAS thread": fresh_timer(exercise, {"OPENBLAS_NUM_THREADS": "1"}),
            "grade(), in turns": warm,
        }
        timers["fresh python -I"](0)  # fills the page cache, as building the exercise did for grade()
        times: dict[str, list[float]] = {name: [] for name in timers}
        # Taking turns puts all sides under the same load.
        for number in range(rounds):
            for name, timer in timers.items():
                times[name].append(timer(number))
        # With no pause, making the next spare child competes with the submission.
        times["grade(), back to back"] = [warm(number) for number in range(rounds, 2 * rounds)]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100, help="submissions for each row (default 100)")
    rounds = max(1, parser.parse_args().rounds)
    print(
        f"Python {platform.python_version()}, numpy {np.__version__}, {platform.machine()}, "
        f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}, {rounds} rounds"
    )
    times = measure(rounds)
    baseline = statistics.median(times["fresh python -I"])
    print(f"{'':22}{'median ms':>11}{'p95 ms':>9}{'of fresh':>10}")
    for name, seconds in times.items():
        median, p95 = np.percentile(seconds, [50, 95])
        print(f"{name:22}{median * 1000:11.1f}{p95 * 1000:9.1f}{median / baseline:10.3f}")
    met = statistics.median(times["grade(), in turns"]) < TARGET * baseline
    print(f"Target, in turns under {TARGET} of fresh: {'met' if met else 'missed'}")
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()

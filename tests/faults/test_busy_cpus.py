"""Verdicts do not depend on what else the machine is doing."""

import contextlib
import os
import subprocess
import sys

from grader.services.access.rights import Actor
from grader.services.submissions.submissions import get_submission
from grader.services.submissions.submitting import submit
from tests.fixtures.context import RIGHT_SOURCE, SIGMOID_RELU

LMS = Actor("lms", is_admin=True)
# On four times too few CPUs, and at a long job's priority, this outlasts the 3 s that a sleep may take.
COMPUTES = b"import time\nstart = time.process_time()\nwhile time.process_time() - start < 0.15:\n    pass\n"
VERDICTS = {
    RIGHT_SOURCE: "passed",
    b"def solve(xs):\n    return []\n": "failed",
    COMPUTES + RIGHT_SOURCE: "passed",
    b"import time\ntime.sleep(0.3)\n" + RIGHT_SOURCE: "passed",
}


@contextlib.contextmanager
def oversubscribed(times):
    """They share this process's session, so the scheduler weighs them against the sandbox's children."""
    spin = "import time\nend = time.monotonic() + 60\nwhile time.monotonic() < end: pass"
    count = times * len(os.sched_getaffinity(0))
    spinners = [subprocess.Popen([sys.executable, "-S", "-c", spin]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def test_reports_are_the_same_idle_and_oversubscribed(context, grading):
    def reports():
        sent = [
            submit(context, LMS, *SIGMOID_RELU, source, student=str(n)) for n, source in enumerate(VERDICTS)
        ]
        return [get_submission(context, LMS, view.id, wait=60, full=True).report for view in sent]

    idle = reports()
    with oversubscribed(4):
        assert reports() == idle
    assert [report.verdict for report in idle] == list(VERDICTS.values())

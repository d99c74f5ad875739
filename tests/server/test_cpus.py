"""Where the embedded server's threads and its sandboxes run."""

import contextlib
import os

from tests.faults.site import children_of
from tests.fixtures.processes import wait_until
from tests.server.test_running import Lms

LOOP = b"def solve(xs):\n    while True:\n        pass\n"


def cpus_of(ids):
    found = set()
    for each in ids:
        with contextlib.suppress(ProcessLookupError):
            found.add(frozenset(os.sched_getaffinity(int(each))))
    return found


def test_on_two_cpus_the_server_keeps_to_one_and_long_code_may_use_both(start_serve, tmp_path):
    allowed = frozenset(os.sched_getaffinity(0))
    server = start_serve(data_dir=tmp_path)
    lms = Lms(server, data_dir=tmp_path)
    assert lms.submit()["report"]["verdict"] == "passed"

    [serving] = children_of([server.pid])
    [home] = cpus_of(os.listdir(f"/proc/{serving}/task"))
    assert len(home) == (1 if len(allowed) == 2 else len(allowed))
    parents = children_of([serving])
    assert cpus_of(parents) == {allowed - home or home}

    lms.submit(LOOP, wait=0)
    wait_until(lambda: allowed in cpus_of(children_of(parents)), "the loop to be given every CPU")

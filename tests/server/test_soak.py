"""The quick form of benchmarks/soak.py. Memory needs the long one."""

import os
import signal
import sys

import pytest

from benchmarks import soak
from tests.fixtures.processes import Process

LEAKER = """
import os, signal, time
def leak(*_):
    for _ in range(10):
        os.open(os.devnull, os.O_RDONLY)
    for _ in range(3):
        os.fork() or os._exit(0)
    print("leaked", flush=True)
signal.signal(signal.SIGUSR1, leak)
print("ready", flush=True)
while True:
    time.sleep(0.01)
"""


@pytest.mark.parametrize("scaled", [False, True], ids=["embedded", "scaled"])
def test_descriptors_and_processes_stay_flat(scaled, request, tmp_path):
    settings = {}
    if scaled:
        settings["database_url"] = request.getfixturevalue("postgres_url")
        settings["redis_url"] = request.getfixturevalue("redis_url")
    with soak.deployed(tmp_path, **settings) as deployment:
        samples = list(soak.soak(deployment, submissions=160, rounds=8))
    assert not soak.not_flat(samples) & {"descriptors", "processes"}, samples


def test_the_soak_sees_open_files_and_unreaped_children(launch, tmp_path):
    leaker = launch(Process([sys.executable, "-c", LEAKER], tmp_path / "log"))
    leaker.wait_for_output("ready")
    before = soak.measure([leaker])
    os.kill(leaker.pid, signal.SIGUSR1)
    leaker.wait_for_output("leaked")
    assert soak.not_flat([before, before, before, soak.measure([leaker])]) == {"descriptors", "processes"}

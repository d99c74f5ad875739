"""What the other tests take on trust from their fixtures."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest
import redis

from tests.fixtures.processes import Process, living_processes, wait_until


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_postgres_comes_back_on_its_port_with_its_data(postgres_server, postgres_url, ending):
    with psycopg.connect(postgres_url) as connection:
        connection.execute("CREATE TABLE kept AS SELECT 7 AS n")
    getattr(postgres_server, ending)()
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(postgres_url)
    postgres_server.start()
    with psycopg.connect(postgres_url) as connection:
        assert connection.execute("SELECT n FROM kept").fetchall() == [(7,)]


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_redis_comes_back_on_its_port_empty(redis_server, redis_url, ending):
    with redis.Redis.from_url(redis_url) as client:
        client.set("lost", 1)
    getattr(redis_server, ending)()
    redis_server.start()
    with redis.Redis.from_url(redis_url) as client:
        assert client.keys() == []


def test_a_kill_takes_orphans_and_children_in_other_sessions(launch, tmp_path):
    script = "(sleep 600 &); setsid sleep 600 & echo started; wait"
    shell = launch(Process(["sh", "-c", script], tmp_path / "log"))
    shell.wait_for_output("started")
    family = shell.family()
    assert len(family) == 3
    shell.kill()
    assert not family & living_processes().keys()


def test_a_process_does_not_outlive_a_killed_test_run(tmp_path):
    script = (
        "import os, sys; from tests.fixtures.processes import Process;"
        "print(Process(['sleep', '600'], sys.argv[1]).start().pid, flush=True); os.kill(os.getpid(), 9)"
    )
    root = Path(__file__).parents[2]
    pid = int(
        subprocess.run(
            [sys.executable, "-c", script, tmp_path / "log"], cwd=root, stdout=subprocess.PIPE
        ).stdout
    )
    wait_until(lambda: pid not in living_processes(), "the orphan to end")


@pytest.mark.parametrize(
    ("ci", "summary"), [("", "1 passed, 2 skipped"), ("true", "1 failed, 1 passed, 1 error")]
)
def test_the_suite_drops_grader_settings_and_fails_skips_in_ci(tmp_path, ci, summary):
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path)
    (tmp_path / "test_whole_module.py").write_text("import pytest\npytest.importorskip('not_installed')")
    (tmp_path / "test_single.py").write_text(
        "import os, pytest\n"
        "def test_skips(): pytest.skip('no such program')\n"
        "def test_is_isolated():\n"
        "    assert 'GRADER_DATA_DIR' not in os.environ and os.environ['XDG_DATA_HOME'] != 'real'\n"
    )
    command = [sys.executable, "-m", "pytest", "--continue-on-collection-errors", "--basetemp", "temp"]
    env = os.environ | {"CI": ci, "GRADER_DATA_DIR": "real", "XDG_DATA_HOME": "real"}
    run = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert summary in run.stdout


def test_a_process_lives_until_its_last_thread_ends(launch, tmp_path):
    script = (
        "import ctypes, threading, time; threading.Thread(target=time.sleep, args=[600]).start();"
        "ctypes.CDLL(None).pthread_exit(None)"
    )
    process = launch(Process([sys.executable, "-c", script], tmp_path / "log"))
    wait_until(lambda: "State:\tZ" in Path(f"/proc/{process.pid}/status").read_text())
    assert process.pid in living_processes()

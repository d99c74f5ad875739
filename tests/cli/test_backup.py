"""`grader backup` and `grader restore`."""

import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from grader.services.accounts import tokens
from grader.services.core.context import Context
from grader.store.models import ApiToken
from tests.cli.test_operating import invoke, the_one_error
from tests.fixtures.context import count_rows
from tests.fixtures.processes import wait_until
from tests.server.test_running import Lms


def run_sql(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


@pytest.fixture
def data(tmp_path):
    assert invoke("token", "create", "--name", "lms", data_dir=tmp_path / "data").exit_code == 0
    return tmp_path / "data"


@pytest.fixture
def backup(data, tmp_path):
    file = tmp_path / "50% of term #1?.sqlite3"
    assert invoke("backup", file, data_dir=data).exit_code == 0
    return file


def test_a_backup_taken_under_load_replaces_a_killed_servers_database(start_serve, tmp_path):
    data, file = tmp_path / "data", tmp_path / "backup"
    server = start_serve(data_dir=data)
    lms, graded, enough = Lms(server, data_dir=data), [], threading.Event()

    def keep_submitting():
        while not enough.is_set():
            graded.append(lms.submit(student=f"student-{len(graded)}"))

    with ThreadPoolExecutor(1) as pool:
        load = pool.submit(keep_submitting)
        try:
            before = wait_until(lambda: len(graded) >= 3 and graded[:])
            assert invoke("backup", file, data_dir=data).exit_code == 0
        finally:
            enough.set()
        load.result()
    late = lms.submit()
    assert "Stop `grader serve`" in the_one_error(invoke("restore", "--replace", file, data_dir=data))
    server.kill()
    assert (data / "grader.sqlite3-wal").stat().st_size > 0

    assert invoke("restore", "--replace", file, data_dir=data).exit_code == 0

    has_late = f"SELECT count(*) FROM submissions WHERE public_id = '{late['id']}'"
    [kept] = data.glob("replaced-*/grader.sqlite3")
    assert (run_sql(data / "grader.sqlite3", has_late), run_sql(kept, has_late)) == ([(0,)], [(1,)])
    server.start()
    assert [lms.get(each, wait=0) for each in before] == before
    assert lms.submit()["report"]["verdict"] == "passed"
    assert run_sql(data / "grader.sqlite3", "PRAGMA journal_mode") == [("wal",)]


def test_a_backup_is_one_private_file_that_restores_to_a_new_folder(backup, tmp_path):
    assert invoke("restore", backup, data_dir=tmp_path / "new").exit_code == 0
    restored = tmp_path / "new" / "grader.sqlite3"
    assert [stat.S_IMODE(each.stat().st_mode) for each in (backup, restored)] == [0o600] * 2
    assert {each.name for each in tmp_path.iterdir()} == {backup.name, "data", "new"}
    assert run_sql(restored, "SELECT name FROM api_tokens") == [("lms",)]


def test_a_wal_left_without_its_database_is_not_replayed(backup, data, database_settings):
    with Context(database_settings) as context:
        tokens.create_admin_token(context, "later")
        stale = (data / "grader.sqlite3-wal").read_bytes()
    (data / "grader.sqlite3").unlink()
    (data / "grader.sqlite3-wal").write_bytes(stale)
    assert invoke("restore", backup, data_dir=data).exit_code == 0
    with Context(database_settings) as context:
        assert count_rows(context, ApiToken) == 1


def test_nothing_is_overwritten_unasked(backup, data, tmp_path):
    backup.write_text("precious")
    (tmp_path / "link").symlink_to(tmp_path / "elsewhere")
    for taken in (backup, tmp_path / "link", data / "grader.sqlite3"):
        assert "exists already" in the_one_error(invoke("backup", taken, data_dir=data))
    assert backup.read_text() == "precious"
    assert "--replace" in the_one_error(invoke("restore", backup, data_dir=data))


def test_a_backup_that_cannot_be_made_says_why(data, tmp_path):
    file = tmp_path / "backup"
    assert "no database" in the_one_error(invoke("backup", file, data_dir=tmp_path / "typo"))
    assert "No such file" in the_one_error(invoke("backup", tmp_path / "typo" / "backup", data_dir=data))
    assert "pg_dump" in the_one_error(invoke("backup", file, database_url="postgresql:///grader"))
    assert list(tmp_path.iterdir()) == [data]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.write_text("not a database, " * 100), "not a database"),
        (lambda file: file.write_text(""), "not a database"),
        (lambda file: file.write_bytes(file.read_bytes()[:-8192]), "malformed"),
        (lambda file: run_sql(file, "UPDATE alembic_version SET version_num = 'later'"), "later release"),
    ],
)
def test_a_bad_backup_leaves_the_database_alone(backup, data, spoil, cause):
    spoil(backup)
    before = {file: file.read_bytes() for file in data.iterdir()}
    assert cause in the_one_error(invoke("restore", "--replace", backup, data_dir=data))
    assert {file: file.read_bytes() for file in data.iterdir()} == before

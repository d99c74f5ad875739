"""What `serve`, `worker`, `token` and `doctor` tell an operator."""

import socket

import pytest
from click.testing import CliRunner

from grader.cli.main import main
from grader.engine.sandbox.faults import SandboxUnavailable
from grader.engine.sandbox.warm import Sandbox
from grader.services.accounts import tokens
from grader.services.core.context import Context
from grader.settings import Settings
from tests.fixtures.processes import free_port, run_grader


def invoke(*arguments, **settings):
    environment = {f"GRADER_{name.upper()}": str(value) for name, value in settings.items()}
    return CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)


def the_one_error(result):
    assert (result.exit_code, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    return line


def test_token_create_prints_a_working_token_alone(tmp_path):
    result = run_grader("token", "create", "--name", "lms", data_dir=tmp_path / "new")
    assert (result.returncode, result.stderr) == (0, "")
    with Context(Settings(data_dir=tmp_path / "new")) as context:
        assert tokens.actor_for_token(context, result.stdout.removesuffix("\n")).name == "lms"


def test_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error = the_one_error(invoke("serve", "--port", taken.getsockname()[1]))
    assert "already in use" in error
    assert "--port" in error


def test_redis_without_postgresql():
    assert "needs PostgreSQL" in the_one_error(invoke("serve", redis_url=f"redis://127.0.0.1:{free_port()}"))


def test_a_database_that_is_down():
    url = f"postgresql://grader:hunter2@127.0.0.1:{free_port()}/grader"
    error = the_one_error(invoke("serve", "--port", free_port(), database_url=url))
    assert "Check GRADER_DATABASE_URL" in error
    assert "hunter2" not in error


def test_a_database_user_who_may_not_create_tables(postgres_server, postgres_url):
    name = postgres_url.rpartition("/")[2]
    postgres_server.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'hunter2'")
    url = f"postgres://{name}:hunter2@127.0.0.1:{postgres_server.port}/{name}"
    assert "permission denied" in the_one_error(invoke("token", "create", "--name", "lms", database_url=url))


def test_a_damaged_database(tmp_path):
    (tmp_path / "grader.sqlite3").write_text("not a database, " * 100)
    error = the_one_error(invoke("token", "create", "--name", "lms", data_dir=tmp_path))
    assert "not a database" in error
    assert "GRADER_DATA_DIR" in error


@pytest.mark.parametrize("command", ["serve", "doctor"])
def test_a_host_that_cannot_confine(command, monkeypatch):
    def refuse(_sandbox):
        raise SandboxUnavailable("This kernel has no Landlock.")

    monkeypatch.setattr(Sandbox, "verify", refuse)
    result = invoke(command, *(["--port", free_port()] if command == "serve" else []))
    assert result.exit_code == 1
    assert "Landlock" in result.output


def test_a_worker_without_redis():
    result = run_grader("worker")
    assert result.returncode == 1
    assert result.stderr.startswith("Error: A worker needs GRADER_REDIS_URL")


def test_doctor_passes_both_modes(postgres_url, redis_url, postgres_server):
    for result in (invoke("doctor"), invoke("doctor", database_url=postgres_url, redis_url=redis_url)):
        assert result.exit_code == 0
        assert [line.split()[0] for line in result.stdout.splitlines()] == ["ok"] * 3
        assert postgres_server.password not in result.stdout


def test_doctor_lists_every_problem_with_its_fix(postgres_server, redis_server):
    result = invoke(
        "doctor",
        database_url=f"postgresql://grader:hunter2@127.0.0.1:{postgres_server.port}/grader",
        redis_url=f"redis://:hunter2@127.0.0.1:{redis_server.port}/0",
    )
    _sandbox, database, broker = result.stdout.splitlines()
    assert result.exit_code == 1
    assert database.startswith("PROBLEM") and "Check GRADER_DATABASE_URL" in database
    assert broker.startswith("PROBLEM") and "Check GRADER_REDIS_URL" in broker
    assert "hunter2" not in result.output

"""What the log holds, and what it never does."""

import json
import logging
import socket
import sqlite3
from contextlib import closing

import httpx
import pytest

from grader.cli.logs import JsonLines, TextLines
from grader.engine.sandbox.faults import SandboxFault
from tests.fixtures.context import RIGHT_SOURCE
from tests.server.test_running import Lms

PRIVATE = "not_for_the_log"
SOURCE = RIGHT_SOURCE + f"print('{PRIVATE}')\n".encode()


def entries(process):
    return [json.loads(line) for line in process.output.splitlines() if line.startswith("{")]


@pytest.mark.parametrize("formatter", [JsonLines(), TextLines()])
def test_a_traceback_has_places_and_types_but_no_values(formatter, caplog):
    try:
        try:
            int(PRIVATE)
        except ValueError as error:
            raise SandboxFault("The warm interpreter died.") from error
    except SandboxFault:
        logging.getLogger("grader.test").exception("Failed.", extra={"submission_id": "3f9c"})
    line = formatter.format(caplog.records[0])
    for part in ("3f9c", "test_logs.py", "ValueError", "SandboxFault: The warm interpreter died."):
        assert part in line
    assert PRIVATE not in line


def test_any_text_stays_on_one_line():
    message = 'a\n"b"\0\ud800\u2028'
    [line] = JsonLines().format(logging.makeLogRecord({"name": "grader", "msg": message})).splitlines()
    assert json.loads(line.encode())["message"] == message


def test_a_server_logs_no_source_token_or_link(start_serve, tmp_path):
    server = start_serve(data_dir=tmp_path)
    lms, link = Lms(server, data_dir=tmp_path), server.setup_link
    graded = lms.submit(SOURCE)
    with closing(sqlite3.connect(tmp_path / "grader.sqlite3")) as database:
        database.execute("ALTER TABLE setup_links RENAME TO hidden")
        # Too large a value is an error that does not pass for an outage.
        database.execute("CREATE VIEW setup_links AS SELECT zeroblob(2e9) AS token_hash")
        database.commit()
    assert httpx.get(link, trust_env=False).status_code == 500
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(f"GET {link}\r\n\r\n".encode())
        assert b" 400 " in connection.recv(100)
    server.stop()

    logged = entries(server)
    assert [each["verdict"] for each in logged if each.get("submission_id") == graded["id"]] == ["passed"]
    assert [each["route"] for each in logged if "traceback" in each] == ["/setup/<token>"]
    assert [each["logger"] for each in logged if "Invalid request" in each["message"]] == ["gunicorn.error"]
    assert PRIVATE not in server.output
    assert lms.token not in server.output
    assert server.output.count(link.rpartition("/")[2]) == 1  # where the start printed it


def test_a_worker_logs_each_result_once(start_serve, start_worker, postgres_url, redis_url):
    scaled = {"database_url": postgres_url, "redis_url": redis_url}
    worker = start_worker(**scaled)
    graded = Lms(start_serve(**scaled), **scaled).submit(SOURCE)
    worker.stop()
    assert [each["verdict"] for each in entries(worker) if each.get("submission_id") == graded["id"]] == [
        "passed"
    ]
    assert PRIVATE not in worker.output

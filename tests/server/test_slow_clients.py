"""Clients that stall, trickle or never read, against a real server on loopback."""

import io
import json
import random
import resource
import select
import socket
import sys
import time
from contextlib import ExitStack, suppress
from http.client import HTTPResponse
from zipfile import ZipFile

import httpx
import pytest

from grader.engine.building.archive import write_zip
from grader.handlers import MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES
from grader.server.buffers import MAX_HEAD_BYTES
from grader.server.wsgi import THREADS
from tests.fixtures.classroom import DOUBLE
from tests.fixtures.context import RIGHT_SOURCE
from tests.fixtures.processes import PATIENCE_SECONDS, Serve, grader_environment, run_grader, wait_until

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"
SPEC = b"GET /api/v1/openapi.json HTTP/1.1\r\nHost: a\r\n\r\n"
SUBMISSION = json.dumps({"student": "ada", "source": RIGHT_SOURCE.decode()}).encode()


def sign_in(length):
    return (
        b"POST /sign-in HTTP/1.1\r\nHost: a\r\nContent-Type: application/x-www-form-urlencoded\r\n"
        b"Content-Length: %d\r\n\r\n" % length
    )


class Site:
    """`grader serve`, with some of its limits lowered."""

    def __init__(self, folder, stack, **limits):
        program = folder / "grader"
        lines = [f"#!{sys.executable}", "from grader.server import worker, wsgi"]
        lines += [
            f"{'wsgi' if 'CONNECTIONS' in name else 'worker'}.{name} = {limits[name]}" for name in limits
        ]
        program.write_text("\n".join([*lines, "from grader.cli.main import main", "main()"]))
        program.chmod(0o700)
        self._stack, self._data = stack, folder / "data"
        environment = grader_environment(data_dir=self._data)
        self.server = stack.enter_context(Serve(folder / "log", program=program, env=environment, cwd=folder))
        self._token = None

    def connect(self, data=b""):
        sock = self._stack.enter_context(socket.socket())
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        sock.settimeout(PATIENCE_SECONDS)
        sock.connect(("127.0.0.1", self.server.port))
        sock.sendall(data)
        return sock

    def submitting(self, *headers):
        """The head of a submission."""
        made = self._token or run_grader("token", "create", "--name", "lms", data_dir=self._data).stdout
        self._token = made.strip()
        start = "POST /api/v1/courses/starter/exercises/sigmoid-relu/submissions?wait=30 HTTP/1.1"
        return "\r\n".join(
            [start, "Host: a", f"Authorization: Bearer {self._token}", *headers, "\r\n"]
        ).encode()

    def is_healthy(self):
        return answer(self.connect(HEALTH))[0] == 200


def answer(sock):
    with HTTPResponse(sock) as response:
        response.begin()
        return response.status, response.read()


def verdict(sock):
    return json.loads(answer(sock)[1])["report"]["verdict"]


def is_closed(sock):
    poll = select.poll()
    poll.register(sock, select.POLLRDHUP)
    return bool(poll.poll(0))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    _, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (ceiling, ceiling))
    with ExitStack() as stack:
        site = Site(tmp_path_factory.mktemp("serve"), stack, MAX_CONNECTIONS=1000, MAX_BUFFERED_BYTES=2**23)
        yield site
        assert "Traceback" not in site.server.output


@pytest.mark.parametrize(
    "sent",
    [b"", b"GET /hea", sign_in(1000) + b"a=", HEALTH, b"GET /healthz HTTP/1.0\r\n\r\n"],
    ids=["silent", "in the head", "in the body", "idle", "never closing"],
)
def test_more_stalled_clients_than_threads_hold_nobody_up(site, sent):
    for _ in range(THREADS + 12):
        site.connect(sent)
    assert site.is_healthy()
    assert (
        verdict(site.connect(site.submitting(f"Content-Length: {len(SUBMISSION)}") + SUBMISSION)) == "passed"
    )


def test_a_client_that_reads_late_gets_every_byte_in_order(site):
    expected = httpx.get(f"{site.server.url}/api/v1/openapi.json", trust_env=False).content
    late = site.connect(SPEC * 3 + b"GET /healthz HTTP/1.0\r\n\r\n")
    assert site.is_healthy()
    received = late.makefile("rb").read()
    assert received.count(expected) == 3
    assert json.loads(received.rpartition(b"\r\n\r\n")[2]) == {"status": "ok"}


def test_a_large_download_takes_no_room_however_slowly_it_is_read(site):
    data = random.Random(0).randbytes(7 * 2**20)  # There is room for it once, as it is uploaded.
    head = site.submitting().decode().replace("POST", "GET", 1)
    token = {"Authorization": head.partition("Authorization: ")[2].strip()}
    address = f"{site.server.url}/api/v1/courses/starter/exercises/large"
    body = write_zip("large", DOUBLE | {"provided/set.bin": data})
    assert httpx.put(
        address, content=body, headers=token, trust_env=False, timeout=PATIENCE_SECONDS
    ).is_success
    request = head.replace("exercises/sigmoid-relu/submissions?wait=30", "lessons/large/starter").encode()
    readers = [site.connect(request) for _ in range(4)]
    for reader in readers:
        reader.recv(1, socket.MSG_PEEK)
    assert site.is_healthy()
    for reader in readers:
        assert ZipFile(io.BytesIO(answer(reader)[1])).read("large/set.bin") == data
        reader.sendall(HEALTH)
        assert answer(reader)[0] == 200


def test_a_full_server_drops_the_slowest_and_keeps_an_upload_that_moves(site):
    body = SUBMISSION + b" " * 12 * 5000
    upload = site.connect(site.submitting(f"Content-Length: {len(body)}") + SUBMISSION)
    first = site.connect(b"GET /hea")
    for _ in range(12):
        for _ in range(100):
            site.connect(b"GET /hea")
        assert site.is_healthy()
        upload.sendall(b" " * 5000)
    assert verdict(upload) == "passed"
    assert is_closed(first)


def test_full_buffers_drop_large_stalled_uploads_and_keep_a_small_one(site):
    small = site.connect(site.submitting(f"Content-Length: {len(SUBMISSION)}"))
    large = [site.connect(sign_in(MAX_REQUEST_BYTES) + b"a" * 3 * 2**20) for _ in range(3)]
    wait_until(lambda: any(map(is_closed, large)), "an upload to be dropped")
    small.sendall(SUBMISSION)
    assert verdict(small) == "passed"
    assert sum(map(is_closed, large)) == 1


def test_a_body_may_come_in_chunks_after_100_continue(site):
    sock = site.connect(site.submitting("Transfer-Encoding: chunked", "Expect: 100-continue"))
    assert sock.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    for byte in SUBMISSION:
        sock.sendall(b"1\r\n%c\r\n" % byte)
    sock.sendall(b"0\r\n\r\n")
    assert verdict(sock) == "passed"
    sock.sendall(HEALTH)
    assert answer(sock)[0] == 200


def test_what_is_malformed_or_too_large_is_refused(site):
    chunked = site.submitting("Transfer-Encoding: chunked")
    padded = b" " * (MAX_REQUEST_BYTES + 1)
    for sent, status in [
        (b"nonsense\n", 400),
        (chunked + b"nonsense\r\n", 400),
        (HEALTH[:-2] + b"A: %s\r\n" % (b"a" * 8000) * (MAX_HEAD_BYTES // 8000 + 1) + b"\r\n", 431),
        (site.submitting(f"Content-Length: {MAX_UPLOAD_BYTES + 1}"), 413),
        (
            chunked.replace(b"/exercises/sigmoid-relu/submissions?wait=30", b"/people")
            + b"%x\r\n%s\r\n0\r\n\r\n" % (len(padded), padded),
            413,
        ),
    ]:
        assert answer(site.connect(sent))[0] == status


def test_stalled_clients_time_out_and_a_slow_upload_does_not(tmp_path):
    with ExitStack() as stack:
        site = Site(tmp_path, stack, TIMEOUT_SECONDS=2)
        head = site.submitting("Content-Length: 1000000")
        deaf, trickling = site.connect(SPEC * 20), site.connect(sign_in(10**6))
        stalled = [trickling, *map(site.connect, [b"", b"GET /hea", sign_in(1000), HEALTH])]
        upload, missing = site.connect(head + SUBMISSION), 10**6 - len(SUBMISSION)

        def all_are_dropped():
            nonlocal missing
            missing -= upload.send(b" " * 200)
            for sock in trickling, deaf:  # One that is not reading hears of the end only when it sends.
                with suppress(OSError):
                    sock.send(b"a")
            time.sleep(0.05)
            return all(map(is_closed, [deaf, *stalled]))

        wait_until(all_are_dropped)
        upload.sendall(b" " * missing)
        assert verdict(upload) == "passed"
        site.connect(sign_in(1000))
        assert site.server.stop() == 0
        assert "Traceback" not in site.server.output

"""A gunicorn worker whose threads never wait for a client.

gunicorn's own threads read and write the sockets, so a few hundred stalled clients would hold them all. Here
one event loop does the waiting. A thread is given a whole request, and leaves its response in a buffer.
"""

import errno
import socket
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from selectors import EVENT_READ, EVENT_WRITE
from types import SimpleNamespace
from typing import Any

from gunicorn.workers.gthread import ThreadWorker

from grader.handlers import MAX_UPLOAD_BYTES
from grader.server.buffers import PIECE_BYTES, RequestBuffer, ResponseBuffer

# A client has this much time in hand, and earns it back by sending or reading. It is longer than a reverse
# proxy's usual 60 s, so that the proxy is the one to close an idle connection.
TIMEOUT_SECONDS = 75.0
MIN_BYTES_A_SECOND = 500
MAX_BUFFERED_BYTES = 2 * MAX_UPLOAD_BYTES  # for all the clients that are waited for
_CLOSING_SECONDS = 2.0  # the timeout once a connection, or the server, is closing


class _Connection:
    def __init__(self, sock: socket.socket, address: Any, config: Any) -> None:
        self.sock, self.address, self.local_address = sock, address, sock.getsockname()
        self.request = RequestBuffer(config, address)
        self.response = ResponseBuffer(sock)
        self.keep_alive = True
        self.deadline = 0.0


_Step = Callable[[_Connection], None]


class BufferingWorker(ThreadWorker):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._waiting: dict[_Connection, int] = {}  # those that no thread has, and the bytes that each holds
        self._buffered = 0
        self._timeout = TIMEOUT_SECONDS
        self._next_sweep = 0.0

    def run(self) -> None:
        self.poller.register(self.method_queue.fileno(), EVENT_READ, self.method_queue.run_callbacks)
        while self.alive and self.is_parent_alive():
            self.set_accept_enabled(self.nr_conns < self.worker_connections or bool(self._waiting))
            self._turn()
        self.set_accept_enabled(False)
        self._timeout, self._next_sweep = _CLOSING_SECONDS, 0.0
        for connection in self._waiting:
            self._credit(connection, 0)
        end = time.monotonic() + self.cfg.graceful_timeout
        while self.nr_conns and time.monotonic() < end:
            self._turn()
        self.tpool.shutdown(wait=False)
        for listener in self.sockets:
            listener.close()

    def accept(self, listener: Any) -> None:
        if self.nr_conns >= self.worker_connections:
            self._drop_slowest(self._waiting)
        try:
            sock, address = listener.accept()
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE):  # Buffers take descriptors too.
                self._drop_slowest(self._waiting)
            return
        sock.setblocking(False)
        self.nr_conns += 1
        self._take_step(self._start_request, _Connection(sock, address, self.cfg))

    def _turn(self) -> None:
        pause = min(1.0, self._timeout / 20)
        self.wait_for_and_dispatch_events(timeout=pause)
        if (now := time.monotonic()) >= self._next_sweep:
            self._next_sweep = now + pause
            self.notify()
            for connection in [each for each in self._waiting if each.deadline < now]:
                self._close(connection)

    # The steps of a connection, in order.

    def _start_request(self, connection: _Connection, data: bytes = b"") -> None:
        connection.deadline = time.monotonic() + self._timeout
        if data:
            self._feed(connection, data)
        else:
            self._wait(connection, EVENT_READ, self._receive)

    def _receive(self, connection: _Connection) -> None:
        if not (data := connection.sock.recv(connection.request.wanted)):
            self._close(connection)
        elif connection.request.size:
            self._credit(connection, len(data))
            self._feed(connection, data)
        else:  # The time for which it was idle does not count against its request.
            self._start_request(connection, data)

    def _feed(self, connection: _Connection, data: bytes) -> None:
        try:
            request = connection.request.feed(data)
        except Exception as error:
            self.handle_error(None, connection.response, connection.address, error)
            connection.keep_alive = False
            self._start_response(connection)
            return
        if request:
            self._stop_waiting(connection)
            self.tpool.submit(self._respond, connection, request)
            return
        if connection.request.take_continue():
            connection.response.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        self._wait(connection, EVENT_READ, self._receive)

    def _respond(self, connection: _Connection, request: Any) -> None:
        """The only step that runs in a thread."""
        connection.keep_alive = False
        ends = SimpleNamespace(
            sock=connection.response, client=connection.address, server=connection.local_address
        )
        try:
            connection.keep_alive = self.handle_request(request, ends)
        except (ConnectionError, StopIteration):  # The client has gone, or the failure has been logged.
            pass
        except OSError:  # Part of the response may have been sent, so no error page can follow.
            self.log.exception("Error handling request")
        except Exception as error:
            self.handle_error(request, connection.response, connection.address, error)
        finally:
            self.method_queue.defer(self._take_step, self._start_response, connection)

    def _start_response(self, connection: _Connection) -> None:
        connection.request.close()
        connection.deadline = time.monotonic() + self._timeout
        self._send(connection)

    def _send(self, connection: _Connection) -> None:
        self._credit(connection, connection.response.flush())
        if connection.response.is_pending:
            self._wait(connection, EVENT_WRITE, self._send)
            return
        surplus, connection.request = connection.request.surplus, RequestBuffer(self.cfg, connection.address)
        if connection.keep_alive:
            self._start_request(connection, surplus)
        else:
            # To close a socket with unread bytes would reset it, and the client could lose the response.
            connection.sock.shutdown(socket.SHUT_WR)
            connection.deadline = time.monotonic() + _CLOSING_SECONDS
            self._wait(connection, EVENT_READ, self._discard)

    def _discard(self, connection: _Connection) -> None:
        if not connection.sock.recv(PIECE_BYTES):
            self._close(connection)

    def _close(self, connection: _Connection) -> None:
        self._stop_waiting(connection)
        self.nr_conns -= 1
        for part in connection.sock, connection.request, connection.response:
            with suppress(OSError):  # A buffer on a full disk cannot be flushed.
                part.close()

    # Waiting, and its limits.

    def _take_step(self, step: _Step, connection: _Connection) -> None:
        try:
            step(connection)
        except OSError as error:
            if not isinstance(error, BlockingIOError) or connection not in self._waiting:
                self._close(connection)

    def _on_ready(self, step: _Step, connection: _Connection, _sock: socket.socket) -> None:
        if connection in self._waiting:  # An earlier event of this turn may have dropped it.
            self._take_step(step, connection)

    def _wait(self, connection: _Connection, event: int, step: _Step) -> None:
        watch = self.poller.modify if connection in self._waiting else self.poller.register
        watch(connection.sock, event, partial(self._on_ready, step, connection))
        # An export can be of any size, and must not use up the room alone.
        size = min(connection.request.size + connection.response.size, MAX_UPLOAD_BYTES)
        self._buffered += size - self._waiting.get(connection, 0)
        self._waiting[connection] = size
        while self._buffered > MAX_BUFFERED_BYTES:
            share = MAX_BUFFERED_BYTES // len(self._waiting)
            self._drop_slowest(each for each, held in self._waiting.items() if held > share)

    def _stop_waiting(self, connection: _Connection) -> None:
        if connection in self._waiting:
            self._buffered -= self._waiting.pop(connection)
            self.poller.unregister(connection.sock)

    def _credit(self, connection: _Connection, moved: int) -> None:
        earned = connection.deadline + moved / MIN_BYTES_A_SECOND
        connection.deadline = min(earned, time.monotonic() + self._timeout)

    def _drop_slowest(self, connections: Iterable[_Connection]) -> None:
        if slowest := min(connections, key=lambda each: each.deadline, default=None):
            self._close(slowest)

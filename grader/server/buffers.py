"""A request while it arrives, and a response while it leaves. Neither ever waits for the client."""

import os
import socket
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from gunicorn.asgi.parser import ParseError, PythonProtocol
from gunicorn.http.body import ChunkedReader
from gunicorn.http.errors import InvalidChunkSize, LimitRequestHeaders, NoMoreData
from gunicorn.http.message import Request
from gunicorn.http.unreader import IterUnreader

from grader.handlers import MAX_UPLOAD_BYTES

MAX_HEAD_BYTES = 64 * 1024
PIECE_BYTES = 256 * 1024  # read or sent at once
_PARSED_PIECE_BYTES = 8 * 1024  # of a head or of chunks, so that one client's turn is always short
_MAX_IN_MEMORY = 2**20  # The rest goes to a temporary file.


class RequestBuffer:
    """Is fed a connection's bytes until it holds a whole request."""

    def __init__(self, config: Any, address: Any) -> None:
        self._config, self._address = config, address
        self._head = b""
        self._body = SpooledTemporaryFile(_MAX_IN_MEMORY)  # noqa: SIM115
        self._length = 0  # of the body: as announced, or what its chunks have held so far
        self._chunks: PythonProtocol | None = None
        self._request: Request | None = None
        self.size = 0
        self.surplus = b""  # the start of the next request

    @property
    def wanted(self) -> int:
        """How many bytes to feed it next, at most."""
        return PIECE_BYTES if self._request and not self._chunks else _PARSED_PIECE_BYTES

    def feed(self, data: bytes) -> Request | None:
        """The request, once it is whole. Raises one of gunicorn's errors if it is malformed."""
        self.size += len(data)
        if not self._request:
            data = self._read_head(data)
        if not self._request:
            return None
        is_whole = self._read_body(data)
        if self._length > MAX_UPLOAD_BYTES:  # The app refuses it by its length, so the rest is not read.
            self._request.force_close()
        elif not is_whole:
            return None
        if self._chunks:
            headers = [header for header in self._request.headers if header[0] != "TRANSFER-ENCODING"]
            self._request.headers = [*headers, ("CONTENT-LENGTH", str(self._length))]
        self._body.seek(0)
        self._request.body = self._body
        self._request._expected_100_continue = False
        return self._request

    def take_continue(self) -> bool:
        """True once, if the client holds its body back until it is sent `100 Continue`."""
        if not self._request or not self._request._expected_100_continue:
            return False
        self._request._expected_100_continue = False
        return True

    def close(self) -> None:
        self._body.close()

    def _read_head(self, data: bytes) -> bytes:
        """Returns what follows the head."""
        self._head += data
        source = IterUnreader([self._head[:MAX_HEAD_BYTES]])
        try:
            self._request = Request(self._config, source, self._address)
        except NoMoreData:
            if len(self._head) >= MAX_HEAD_BYTES:
                raise LimitRequestHeaders(f"more than {MAX_HEAD_BYTES // 1024} KiB") from None
            return b""
        reader = self._request.body.reader
        if isinstance(reader, ChunkedReader):
            # That reader cannot pause for more bytes. This one can, but must be given a head first.
            self._chunks = PythonProtocol(on_body=self._body.write)
            self._chunks.feed(b"POST / HTTP/1.1\r\nHost: grader\r\nTransfer-Encoding: chunked\r\n\r\n")
        else:
            self._length = reader.length
        rest: bytes = source.take_buffered() + self._head[MAX_HEAD_BYTES:]
        self._head = b""
        return rest

    def _read_body(self, data: bytes) -> bool:
        """Whether it is whole now."""
        if not self._chunks:
            missing = self._length - self._body.tell()
            self._body.write(data[:missing])
            self.surplus = data[missing:]
            return len(data) >= missing
        try:
            self._chunks.feed(data)
        except ParseError:
            raise InvalidChunkSize("the body's chunks are malformed") from None
        self._length, self.surplus = self._body.tell(), self._chunks.remaining()
        return bool(self._chunks.is_complete)


class ResponseBuffer:
    """gunicorn writes to this in place of the socket. What the client cannot take yet is kept."""

    def __init__(self, sock: socket.socket) -> None:
        self._sock = sock
        self._backlog: SpooledTemporaryFile[bytes] | None = None
        self._offset = 0
        self.size = 0  # of the backlog, whose room is freed only when all of it has been sent
        self._file: int | None = None  # a descriptor, whose `_unsent` bytes follow the backlog
        self._unsent = range(0)

    @property
    def is_pending(self) -> bool:
        return bool(self.size or self._unsent)

    def sendfile(self, file: IO[bytes], offset: int, count: int) -> None:
        """For the whole body of a response with a length. It takes no room, however slowly it is read."""
        self._file, self._unsent = os.dup(file.fileno()), range(offset, offset + count)

    def sendall(self, data: bytes) -> None:
        self.flush()
        sent = 0 if self._backlog else self._send(data)
        if sent < len(data):
            self._backlog = self._backlog or SpooledTemporaryFile(_MAX_IN_MEMORY)  # noqa: SIM115
            self._backlog.seek(0, os.SEEK_END)
            self.size += self._backlog.write(memoryview(data)[sent:])

    def flush(self) -> int:
        """Send as much of the backlog as the client takes now, and say how much that was."""
        total = 0
        while self._backlog:
            self._backlog.seek(self._offset)
            if not (sent := self._send(self._backlog.read(PIECE_BYTES))):
                break
            total += sent
            self._offset += sent
            if self._offset == self.size:
                self._drop_backlog()
        return total if self._backlog else total + self._send_from_file()

    def close(self) -> None:
        self._drop_file()
        self._drop_backlog()

    def _send_from_file(self) -> int:
        if self._file is None:
            return 0
        try:
            most = min(len(self._unsent), _MAX_IN_MEMORY)
            sent = os.sendfile(self._sock.fileno(), self._file, self._unsent.start, most)
        except BlockingIOError:
            return 0
        if not sent:
            raise OSError("The file is shorter than its response said.")
        self._unsent = self._unsent[sent:]
        if not self._unsent:
            self._drop_file()
        return sent

    def _drop_file(self) -> None:
        if self._file is not None:
            os.close(self._file)
        self._file, self._unsent = None, range(0)

    def _drop_backlog(self) -> None:
        if self._backlog:
            self._backlog.close()
        self._backlog, self._offset, self.size = None, 0, 0

    def gettimeout(self) -> float:
        return 0.0

    def shutdown(self, how: int) -> None:
        """gunicorn gives up on a response that fails halfway. The worker closes the real socket."""
        raise BrokenPipeError

    def _send(self, data: bytes) -> int:
        try:
            return self._sock.send(data)
        except BlockingIOError:
            return 0

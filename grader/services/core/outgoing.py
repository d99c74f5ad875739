"""The one client for the HTTP calls that we make. Staff and LMSs choose the URLs, so none is trusted."""

import re
import socket
import ssl
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpcore
import httpx

from grader.services.core.errors import Invalid, ServiceError
from grader.services.core.https_proxy import Proxy, proxy_for
from grader.services.core.json_text import JsonTooLarge, parse_json
from grader.settings import Networks, Settings

SECONDS = 15.0
MAX_BYTES = 4 * 2**20
MAX_JSON_VALUES = 250_000  # more than a list of members has within MAX_BYTES
MAX_URL_LENGTH = 2000
MAX_WORDS = 500
# Nothing is decompressed, so that the limit on size holds.
_HEADERS = {"User-Agent": "solve-grader", "Accept-Encoding": "identity"}
_IS_NEXT = re.compile(r'\brel="?next\b', re.IGNORECASE)
_NAT64 = ip_network("64:ff9b::/96")


class CallFailed(ServiceError):
    """No usable answer came. The text says why."""


@dataclass(frozen=True)
class HttpResponse:
    status: int
    headers: httpx.Headers
    body: bytes
    is_cut: bool  # there was more than `max_bytes`

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def words(self) -> str:
        """The status and the start of the body, as one line that is safe to store."""
        text = " ".join(self.body[: 8 * MAX_WORDS].decode(errors="replace").split())
        return _printable(f"HTTP {self.status}: {text}" if text else f"HTTP {self.status}")

    @property
    def next_page(self) -> str | None:
        """The URL under `rel="next"` in the Link header, exactly as it was sent."""
        # httpx's own reading of links cuts a URL at a semicolon.
        links = re.findall(r"<([^<>]*)>([^<]*)", self.headers.get("Link", ""))
        return next((url for url, options in links if _IS_NEXT.search(options)), None)

    def json(self) -> Any:
        if self.is_cut:
            raise CallFailed(f"The answer is larger than {len(self.body):,} bytes.")
        try:
            return parse_json(self.body, MAX_JSON_VALUES)
        except JsonTooLarge as error:
            raise CallFailed(f"The answer's JSON {error}.") from None
        except ValueError:
            raise CallFailed(f"The answer is not JSON. {self.words}") from None


def call(
    settings: Settings,
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    content: bytes | None = None,
    data: Mapping[str, str] | None = None,
    json: Any = None,
    seconds: float = SECONDS,
    max_bytes: int = MAX_BYTES,
) -> HttpResponse:
    """Any status is an answer, a redirect too. The body is `content`, a form's `data`, or `json`."""
    try:
        request = httpx.Request(
            method,
            clean_url("url", url),
            headers={**_HEADERS, **(headers or {})},
            content=content,
            data=data,
            json=json,
        )
    except (Invalid, UnicodeError) as error:
        raise CallFailed(f"The request cannot be made. {_printable(str(error))}") from None
    host, deadline = request.url.host, time.monotonic() + seconds
    try:
        return _exchange(
            request, _Network(settings.private_targets, deadline, proxy_for(request.url)), max_bytes
        )
    except (httpcore.TimeoutException, TimeoutError):
        raise CallFailed(f"{host} did not answer within {seconds:g} seconds.") from None
    except httpcore.LocalProtocolError:  # its text would quote the header, which may hold a token
        raise CallFailed("The request cannot be made. A header holds something that is not text.") from None
    except (
        httpcore.NetworkError,
        httpcore.ProtocolError,
        httpcore.ProxyError,
        OSError,
        UnicodeError,
    ) as error:
        raise CallFailed(_printable(f"The call to {host} failed: {error}")) from None


def clean_url(field: str, url: str) -> str:
    """Checks its form alone. Where a name leads is checked at each call, since that can change."""
    url = url.strip()
    if len(url) > MAX_URL_LENGTH:
        raise Invalid(field, f"The address may have at most {MAX_URL_LENGTH:,} characters.")
    try:
        parts = httpx.URL(url)
        is_sound = parts.scheme in ("http", "https") and parts.host and 0 <= (parts.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        is_sound = False
    if not is_sound or not url.isprintable() or " " in url:
        raise Invalid(field, "The address must look like https://example.edu/path, with no spaces.")
    if parts.userinfo:
        raise Invalid(field, "The address must not hold a user name or password.")
    return url


def is_private(url: str) -> bool:
    """Whether a checked URL's host now leads to private addresses alone."""
    try:
        addresses = _resolve(httpx.URL(url).raw_host.decode(), None)
    except (OSError, UnicodeError):
        return False
    return not any(is_allowed(address, ()) for address in addresses)


def _resolve(host: str, port: int | None) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def is_allowed(address: str, private_targets: Networks) -> bool:
    """Whether an IP address is public, or in a network that the operator has allowed."""
    target = _unwrapped(ip_address(address))
    if any(target in network for network in private_targets):
        return True
    is_site_local = isinstance(target, IPv6Address) and target.is_site_local
    return target.is_global and not (target.is_multicast or target.is_reserved or is_site_local)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Some IPv6 addresses lead to the IPv4 address inside them."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _exchange(request: httpx.Request, network: "_Network", max_bytes: int) -> HttpResponse:
    # httpx's own client has no way to choose the address, so the request goes to the layer beneath it.
    url = request.url
    target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    tls = _tls() if url.scheme == "https" else None
    with (
        httpcore.ConnectionPool(ssl_context=tls, network_backend=network) as pool,
        pool.stream(request.method, target, headers=request.headers.raw, content=request.read()) as response,
    ):
        body = bytearray()
        for chunk in response.iter_stream():
            body += chunk
            if len(body) > max_bytes:
                break
    headers = httpx.Headers(response.headers)
    return HttpResponse(response.status, headers, bytes(body[:max_bytes]), len(body) > max_bytes)


@cache
def _tls() -> ssl.SSLContext:
    """It trusts what SSL_CERT_FILE names, if that is set, as a campus's own authority needs."""
    return httpx.create_ssl_context()


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text[:MAX_WORDS])


@dataclass(frozen=True)
class _Network(httpcore.NetworkBackend):
    private_targets: Networks
    deadline: float
    proxy: Proxy | None

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        """Looks the name up once and connects to the very address that was checked."""
        addresses = [address for address in _resolve(host, port) if is_allowed(address, self.private_targets)]
        if not addresses:
            raise CallFailed(
                f"{host} is not a public address. The operator can allow it in GRADER_PRIVATE_TARGETS."
            )
        while True:
            # An address that drops packets must leave time for the others.
            share = _left(self.deadline) / min(len(addresses), 3)
            try:
                return _Stream(self._connect(addresses.pop(0), port, share), self.deadline)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                if not addresses:
                    raise

    def _connect(self, address: str, port: int, seconds: float) -> httpcore.NetworkStream:
        if not self.proxy:
            return httpcore.SyncBackend().connect_tcp(address, port, seconds)
        deadline = time.monotonic() + seconds
        try:
            with ExitStack() as on_failure:
                # The operator chose the proxy, so it may be private. That does not make it a target.
                stream = httpcore.SyncBackend().connect_tcp(self.proxy.host, self.proxy.port, seconds)
                on_failure.callback(stream.close)
                self.proxy.open_tunnel(_Stream(stream, deadline), address, port)
                on_failure.pop_all()
                return stream
        except (httpcore.NetworkError, httpcore.ProtocolError, httpcore.TimeoutException, OSError) as error:
            raise httpcore.ConnectError(
                f"HTTPS_PROXY made no connection: {str(error) or 'timed out'}"
            ) from None


@dataclass(frozen=True)
class _Stream(httpcore.NetworkStream):
    """One deadline for the whole call, which a peer cannot stretch by sending a byte at a time."""

    inner: httpcore.NetworkStream
    deadline: float

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self.inner.read(max_bytes, _left(self.deadline))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if buffer:
            connection = self.inner.get_extra_info("socket")
            connection.settimeout(_left(self.deadline))
            try:
                connection.sendall(buffer)
            except ConnectionError as error:
                raise httpcore.WriteError(error) from error  # so that an early refusal is still read

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        secured = self.inner.start_tls(ssl_context, server_hostname, _left(self.deadline))
        return _Stream(secured, self.deadline)

    def close(self) -> None:
        self.inner.close()


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds

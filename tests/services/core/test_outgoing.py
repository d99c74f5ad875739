"""Every call here goes to a server of the test's own, on 127.0.0.1."""

import select
import socket
import socketserver
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from grader.services.core import outgoing
from grader.services.core.errors import Invalid
from grader.services.core.outgoing import CallFailed, call, clean_url, is_allowed
from grader.settings import Settings

ALLOWING = Settings(private_targets="127.0.0.1")


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


@pytest.fixture
def answering(listener):
    """Answers one request with these chunks. Gives the URL, and a list that gets the request."""
    done, requests = threading.Event(), []

    def serve(chunks, pause, wrap):
        with suppress(OSError), wrap(listener.accept()[0]) as connection:
            requests.append(connection.recv(65536))
            for chunk in chunks:
                connection.sendall(chunk)
                done.wait(pause)

    def start(*chunks, pause=0, wrap=lambda connection: connection):
        threading.Thread(target=serve, args=(chunks, pause, wrap), daemon=True).start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}/hook?a=%2F", requests

    yield start
    done.set()


def test_loopback_is_refused_before_any_connection(listener):
    with pytest.raises(CallFailed, match="GRADER_PRIVATE_TARGETS"):
        call(Settings(), "GET", f"http://127.0.0.1:{listener.getsockname()[1]}/")
    listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_a_redirect_is_not_followed_and_plain_http_uses_no_proxy(answering, monkeypatch):
    url, requests = answering(b"HTTP/1.1 302 Found\r\nLocation: /next\r\nContent-Length: 4\r\n\r\na\0\nb")
    monkeypatch.setenv("HTTP_PROXY", url.partition("/hook")[0])  # a proxy would be sent the whole URL
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.delenv("no_proxy", raising=False)
    answer = call(ALLOWING, "GET", url)
    assert (answer.ok, answer.words) == (False, "HTTP 302: a\ufffd b")
    assert requests[0].startswith(b"GET /hook?a=%2F HTTP/1.1\r\n")
    assert b"User-Agent: solve-grader" in requests[0]


def test_the_next_page_is_found_among_several_links(answering):
    links = b'Link: <http://a.test/1>; rel="current",<http://a.test/2?x=%2C;y>; rel="next"'
    url, _ = answering(b"HTTP/1.1 200 OK\r\n" + links + b"\r\n\r\n[1]")
    answer = call(ALLOWING, "GET", url)
    assert (answer.next_page, answer.json()) == ("http://a.test/2?x=%2C;y", [1])


def test_dripping_headers_do_not_stretch_the_time(answering):
    url, _ = answering(b"HTTP/1.1 200 OK\r\nX: ", *[b"a"] * 200, b"\r\n\r\n", pause=0.02)
    with pytest.raises(CallFailed, match="did not answer within"):
        call(ALLOWING, "GET", url, seconds=0.2)


def test_a_large_answer_is_cut(answering):
    url, _ = answering(b"HTTP/1.1 200 OK\r\n\r\n", *[b"1" * 1000] * 100)
    answer = call(ALLOWING, "GET", url, max_bytes=1500)
    assert len(answer.body) == 1500
    with pytest.raises(CallFailed, match="larger than 1,500 bytes"):
        answer.json()


def self_signed(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    period = datetime.now(UTC) - timedelta(days=1), datetime.now(UTC) + timedelta(days=1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, *period)
    draft = draft.add_extension(
        x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1")), x509.DNSName("localhost")]),
        False,
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + draft.sign(key, hashes.SHA256()).public_bytes(pem))
    return str(path)


def test_https_needs_a_trusted_certificate(answering, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(outgoing, "_tls", outgoing._tls.__wrapped__)
    tls, certificate = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self_signed(tmp_path / "own.pem")
    tls.load_cert_chain(certificate)

    def get():
        reply = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
        url, _ = answering(reply, wrap=lambda connection: tls.wrap_socket(connection, server_side=True))
        return call(ALLOWING, "GET", url.replace("http:", "https:"))

    with pytest.raises(CallFailed, match="CERTIFICATE_VERIFY_FAILED"):
        get()
    monkeypatch.setenv("SSL_CERT_FILE", certificate)
    assert get().body == b"ok"


class Tunnel(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.asked.append(asked := self.request.recv(65536).decode())
        if self.server.status != 200:
            self.request.sendall(b"HTTP/1.1 %d No\r\nContent-Length: 0\r\n\r\n" % self.server.status)
            return
        port = int(asked.split()[1].rpartition(":")[2])
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as target:
            self.request.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            other = {self.request: target, target: self.request}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@pytest.fixture
def proxy(monkeypatch):
    """As HTTPS_PROXY, with a password. It is on 127.0.0.2, which `ALLOWING` does not allow as a target."""
    with socketserver.TCPServer(("127.0.0.2", 0), Tunnel) as server:
        server.asked, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in "https_proxy", "no_proxy", "NO_PROXY":
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HTTPS_PROXY", f"http://grader:p%40ss@127.0.0.2:{server.server_address[1]}")
        yield server
        server.shutdown()


def test_the_proxy_is_asked_for_the_address_that_was_checked(proxy, answering, tmp_path, monkeypatch):
    monkeypatch.setattr(outgoing, "_tls", outgoing._tls.__wrapped__)
    tls, certificate = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self_signed(tmp_path / "own.pem")
    tls.load_cert_chain(certificate)
    monkeypatch.setenv("SSL_CERT_FILE", certificate)

    def get():
        reply = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
        url, requests = answering(
            reply, wrap=lambda connection: tls.wrap_socket(connection, server_side=True)
        )
        assert call(ALLOWING, "GET", url.replace("http://127.0.0.1", "https://localhost")).body == b"ok"
        assert b"Host: localhost:" in requests[-1] and b"Proxy" not in requests[-1]

    get()
    [asked] = proxy.asked
    assert asked.startswith("CONNECT 127.0.0.1:") and "Proxy-Authorization: Basic Z3JhZGVyOnBAc3M=" in asked
    monkeypatch.setenv("NO_PROXY", "example.edu, localhost")
    get()
    assert len(proxy.asked) == 1


def test_a_proxy_opens_no_private_address_and_its_faults_are_named(proxy, listener, monkeypatch):
    port = listener.getsockname()[1]
    for settings, url in (
        (Settings(), f"https://localhost:{port}/"),
        (ALLOWING, f"https://127.0.0.2:{proxy.server_address[1]}/"),
    ):
        with pytest.raises(CallFailed, match="not a public address"):
            call(settings, "GET", url)
    assert proxy.asked == []
    proxy.status = 407
    with pytest.raises(CallFailed, match=r"HTTPS_PROXY .* HTTP 407"):
        call(ALLOWING, "GET", f"https://127.0.0.1:{port}/")
    for unusable in "socks5://u:secret@127.0.0.2:1", "http://u:secret/@127.0.0.2:1":
        monkeypatch.setenv("HTTPS_PROXY", unusable)
        with pytest.raises(CallFailed, match="must look like") as failure:
            call(ALLOWING, "GET", f"https://127.0.0.1:{port}/")
        assert "secret" not in str(failure.value)


def test_what_is_not_http_is_a_failed_call(answering):
    with pytest.raises(CallFailed, match="failed"):
        call(ALLOWING, "GET", answering(b"hello\r\n\r\n")[0])


def test_only_public_addresses_pass_the_check():
    refused = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1
        255.255.255.255 :: ::1 fe80::1%1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1
        64:ff9b:1::1 2002:a00:1::"""
    assert [address for address in refused.split() if is_allowed(address, ())] == []
    assert all(is_allowed(address, ()) for address in ("93.184.1.1", "2a00::1", "64:ff9b::5db8:101"))
    campus = (ip_network("10.1.0.0/16"),)
    assert is_allowed("10.1.2.3", campus) and not is_allowed("10.2.0.1", campus)


@pytest.mark.parametrize(
    "url",
    [
        "",
        "a.test",
        "ftp://a.test",
        "http://",
        "http://a b/",
        "http://a:99999",
        "http://u:p@a",
        "http://a/\ud800",
    ],
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(Invalid):
        clean_url("url", url)

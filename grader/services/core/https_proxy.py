"""The operator's proxy for outgoing https calls, as HTTPS_PROXY and NO_PROXY name it."""

import base64
from dataclasses import dataclass, field
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import httpcore
import httpx


@dataclass(frozen=True)
class Proxy:
    host: str
    port: int
    headers: dict[str, str] = field(repr=False)

    def open_tunnel(self, stream: httpcore.NetworkStream, address: str, port: int) -> None:
        """To an IP address, since the proxy might resolve a name to another than the one that was checked."""
        target = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
        url = httpcore.URL(scheme="http", host=self.host, port=self.port, target=target)
        request = httpcore.Request("CONNECT", url, headers=[("Host", target), *self.headers.items()])
        status = httpcore.HTTP11Connection(url.origin, stream).handle_request(request).status
        if not 200 <= status < 300:
            raise httpcore.ConnectError(f"it answered HTTP {status} when asked for {target}")


def proxy_for(url: httpx.URL) -> Proxy | None:
    """Raises `httpcore.ProxyError` if it is unusable. No error quotes it, since it may hold a password."""
    proxies = getproxies_environment()
    named = proxies.get("https") if url.scheme == "https" else None
    if not named or proxy_bypass_environment(f"{url.raw_host.decode()}:{url.port or 443}", proxies):
        return None
    try:
        parts = httpx.URL(named if "://" in named else f"http://{named}")
    except (httpx.InvalidURL, UnicodeError):
        parts = httpx.URL()
    if parts.scheme != "http" or not parts.host or parts.path != "/" or not 0 < (parts.port or 80) < 2**16:
        raise httpcore.ProxyError("HTTPS_PROXY must look like http://proxy.example.edu:3128.")
    credentials = base64.b64encode(f"{parts.username}:{parts.password}".encode()).decode()
    headers = {"Proxy-Authorization": f"Basic {credentials}"} if parts.userinfo else {}
    return Proxy(parts.raw_host.decode(), parts.port or 80, headers)

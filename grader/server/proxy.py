"""Believing X-Forwarded-* headers, from the configured proxies alone."""

from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix


def behind(proxies: Sequence[IPv4Network | IPv6Network], app: WSGIApplication) -> WSGIApplication:
    with_scheme_and_host = ProxyFix(app, x_for=0, x_proto=1, x_host=1)

    def is_proxy(text: str) -> bool:
        address = _address(text)
        return address is not None and any(address in network for network in proxies)

    def forwarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not is_proxy(environ.get("REMOTE_ADDR", "")):
            return app(environ, start_response)
        # Each proxy appends its peer. What stands left of the first stranger, the stranger wrote.
        hops = environ.get("HTTP_X_FORWARDED_FOR", "").split(",")
        while hops and is_proxy(environ["REMOTE_ADDR"]) and (peer := _address(hops.pop())):
            environ["REMOTE_ADDR"] = str(peer)
        return with_scheme_and_host(environ, start_response)

    return forwarded


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address

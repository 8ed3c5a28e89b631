"""The server's address and the retry policy."""

import ipaddress
import random
import socket
import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from .runtime import Runtime

_INITIAL_DELAY_SECONDS = 0.05
_MAX_DELAY_SECONDS = 1.0


def is_loopback(url: str) -> bool:
    """Returns True if the host of `url` is this machine, which a proxy must not be used for."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        # inet_aton also accepts abbreviations such as 127.1.
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return False
    if isinstance(address, ipaddress.IPv6Address):
        address = address.ipv4_mapped or address
    return address.is_loopback or address.is_unspecified


@dataclass(frozen=True)
class Endpoint:
    url: str
    headers: dict[str, str] = field(repr=False)
    retry_seconds: float
    runtime: Runtime


class Backoff:
    """Exponential backoff for one request. `retry_seconds` counts from the first failure."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._deadline: float | None = None
        self._delay_seconds = _INITIAL_DELAY_SECONDS

    async def wait_or_raise(self, error: Exception, min_delay_seconds: float = 0) -> None:
        now = time.monotonic()
        if self._deadline is None:
            self._deadline = now + self._endpoint.retry_seconds
        delay_seconds = max(min_delay_seconds, self._delay_seconds * random.uniform(0.5, 1))
        if now + delay_seconds > self._deadline:
            raise error
        self._delay_seconds = min(2 * self._delay_seconds, _MAX_DELAY_SECONDS)
        await self._endpoint.runtime.sleep(delay_seconds)

"""Loopback requests, which may carry the token, must not be sent to a configured HTTP proxy."""

import asyncio
import socket

import pytest
from resolvent import AsyncClient, Client
from resolvent.endpoint import is_loopback


@pytest.fixture
def broken_http_proxy(monkeypatch):
    """Sets the proxy variables to a bound port that refuses connections."""
    with socket.socket() as unconnected_socket:
        unconnected_socket.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "https_proxy", "all_proxy", "ws_proxy"):
            for variable in (name, name.upper()):
                monkeypatch.setenv(
                    variable, f"http://127.0.0.1:{unconnected_socket.getsockname()[1]}"
                )
        yield


@pytest.mark.usefixtures("broken_http_proxy")
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_requests_bypass_the_proxy(server, host):
    url = f"http://{host}:{server.port}"
    with Client(url, retry_seconds=0) as client, client.session() as session:
        assert client.query("true").holds()
        assert session.query("true").holds()

    async def run_async_queries():
        async with AsyncClient(url, retry_seconds=0) as client, client.session() as session:
            return await client.query("true").holds(), await session.query("true").holds()

    assert asyncio.run(run_async_queries()) == (True, True)


def test_loopback_hosts_are_recognized():
    names = ["LOCALHOST", "localhost.", "api.localhost"]
    for host in [*names, "127.9.9.9", "127.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"]:
        assert is_loopback(f"http://{host}:8080"), host
    for host in ["example.com", "localhost.example.com", "127.0.0.1.example", "[2001:db8::1]"]:
        assert not is_loopback(f"http://{host}:8080"), host

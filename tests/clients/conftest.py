import contextlib
import os
import signal

import pytest
from resolvent import Client

from servers import FaultInjectingProxy, Server

TEST_TIMEOUT_SECONDS = 150

# Isolate the tests from the user's RESOLVENT_* and proxy settings.
for name in list(os.environ):
    if name.startswith("RESOLVENT_") or name.lower().endswith("_proxy"):
        del os.environ[name]


@pytest.fixture(autouse=True)
def enforce_timeout():
    """Fails a test that blocks, so that the other tests still run."""

    def fail_test(*_):
        pytest.fail(f"the test exceeded {TEST_TIMEOUT_SECONDS} s")

    signal.signal(signal.SIGALRM, fail_test)
    signal.alarm(TEST_TIMEOUT_SECONDS)
    yield
    signal.alarm(0)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("store"))
    yield server
    server.stop(signal.SIGKILL)


@pytest.fixture
def start_server(tmp_path_factory):
    """Returns a function that starts a server with the given options, for one test."""
    servers = []

    def start_server(*options):
        servers.append(Server(tmp_path_factory.mktemp("store"), *options))
        return servers[-1]

    yield start_server
    for server in servers:
        server.stop(signal.SIGKILL)


@pytest.fixture(scope="session")
def client(server):
    with Client(server.url) as client:
        yield client


@pytest.fixture
def session(client):
    with client.session() as session:
        yield session


@pytest.fixture(params=["rest", "session"])
def select_transport(request):
    """Returns a function that maps a client to itself ("rest") or to a new session ("session")."""
    with contextlib.ExitStack() as sessions:
        yield (
            lambda client: (
                client if request.param == "rest" else sessions.enter_context(client.session())
            )
        )


@pytest.fixture
def connection(select_transport, client):
    """The shared client (REST), or a session of that client."""
    return select_transport(client)


@pytest.fixture
def proxy(server):
    with contextlib.closing(FaultInjectingProxy(server)) as proxy:
        yield proxy

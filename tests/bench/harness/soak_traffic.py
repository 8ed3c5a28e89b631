"""The traffic kinds of the soak test. Each function is one iteration, and checks every reply."""

import json
import socket
import struct
import time
from collections.abc import Callable
from random import Random

from measure import BenchError, expect_equal
from processes import HOST, RUN_TIMEOUT_SECONDS
from server import SOLVE_PATH, Client, Json
from service import SampleQuery
from settings import BENCH_DIRECTORY
from websocket_client import Session

Traffic = Callable[[Client, int, Random], None]

FAMILY = SampleQuery.read_file(BENCH_DIRECTORY / "service/family.pl")
# Pairs of a goal and the error code that stops it, unless the timeout comes first.
RUNAWAY_GOALS = [
    ("repeat, fail", "timeout"),
    ("assertz((deep(N) :- M is N + 1, deep(M), M > 0)), deep(0)", "memory_limit"),
    ("findall(X, between(1, inf, X), _)", "memory_limit"),
    ("between(1, inf, X), assertz(stored(X)), fail", "memory_limit"),
    ("between(1, inf, X), atom_concat(fresh, X, _), fail", "memory_limit"),
    ("length(_, 1000000000)", "memory_limit"),
    ("repeat, format('~*c', [1000, 0'x]), fail", "output_limit"),
    ("X is 7 ** (7 ** 77)", "exception"),
]
MALFORMED_BODIES = [
    b'{"goal":',
    b'{"goal":"foo("}',
    b'{"theory":"p :- ."}',
    b'{"goal":"\xff\xfe"}',
    b'{"limit":-1}',
    b'{"unknown":1}',
    b'{"bindings":{"X":' + b"[" * 200_000,
]
MALFORMED_HTTP = [
    b"NOT HTTP\r\n\r\n",
    b"POST /v1/solve HTTP/1.1\r\nHost: localhost\r\nContent-Length: -1\r\n\r\n",
    b"POST /v1/solve HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n",
    b"POST /v1/solve HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
    b"GET / HTTP/1.1\r\nLong: " + b"x" * 100_000 + b"\r\n\r\n",
]
# Prevents the cheap traffic kinds from starving the others.
PAUSE_SECONDS = 0.01


def open_connection(client: Client) -> socket.socket:
    return socket.create_connection((HOST, client.port), RUN_TIMEOUT_SECONDS)


def get_x_values(reply: Json) -> list[object]:
    return [solution["bindings"]["X"] for solution in reply["solutions"]]


def send_ordinary_queries(client: Client, iteration: int, generator: Random) -> None:
    FAMILY.check_solutions(client.solve(**FAMILY.make_inline_request())[1])
    size = generator.randrange(1, 5000)
    goal = "numlist(1, N, _L), sum_list(_L, _S), X is _S + K"
    solutions = client.solve(goal=goal, bindings={"N": size, "K": iteration})[1]
    expect_equal("a sum", solutions[0]["X"], size * (size + 1) // 2 + iteration)


def send_unique_theory(client: Client, iteration: int, generator: Random) -> None:
    atoms = [f"atom_{iteration}_{generator.getrandbits(64)}" for _ in range(50)]
    theory = "".join(f"p{iteration}({atom}).\n" for atom in atoms)
    expect_equal(
        "atoms",
        get_x_values(
            client.request_json(SOLVE_PATH, {"theory": theory, "goal": f"p{iteration}(X)"})[1]
        ),
        atoms,
    )


def update_stored_theory(client: Client, iteration: int, _generator: Random) -> None:
    name = f"soak{iteration % 4}"
    client.request_json(f"/v1/theories/{name}", {"facts": {"row": [[f"first{iteration}"]]}}, "PUT")
    client.request_json(f"/v1/theories/{name}/facts", {"add": {"row": [[f"second{iteration}"]]}})
    reply = client.request_json(SOLVE_PATH, {"use": name, "goal": "row(X)"})[1]
    expect_equal("rows", get_x_values(reply), [f"first{iteration}", f"second{iteration}"])
    time.sleep(PAUSE_SECONDS)


def page_through_cursor(client: Client, iteration: int, generator: Random) -> None:
    """Reads half of the cursors to the end, and abandons the others."""
    query = {"goal": f"between({iteration}, {iteration + 5}, X)", "limit": 2, "keep": True}
    reply = client.request_json(SOLVE_PATH, query)[1]
    actual = get_x_values(reply)
    page_count = generator.choice([2, 3])
    for _ in range(1, page_count):
        reply = client.request_json(f"/v1/cursors/{reply['cursor']}/next", {})[1]
        actual += get_x_values(reply)
    expect_equal("pages", actual, list(range(iteration, iteration + 2 * page_count)))
    time.sleep(PAUSE_SECONDS)


def abandon_session(client: Client, iteration: int, _generator: Random) -> None:
    """Disconnects without a close frame, while a query is open."""
    with open_connection(client) as connection:
        session = Session(connection, client.port)
        session.execute_request(op="solve", goal=f"assertz(session_fact(value{iteration}))")
        events = session.execute_request(
            op="solve", goal="repeat, findall(Y, session_fact(Y), X)", limit=1
        )[1]
        expect_equal("a session's facts", events[0]["bindings"]["X"], [f"value{iteration}"])
    time.sleep(PAUSE_SECONDS)


def send_runaway_query(client: Client, iteration: int, generator: Random) -> None:
    goal, code = RUNAWAY_GOALS[iteration % len(RUNAWAY_GOALS)]
    limits = {
        "timeout_ms": generator.choice([20, 200, 1000]),
        "memory_mb": generator.choice([16, 256]),
    }
    reply = client.request_json(SOLVE_PATH, {"goal": goal, **limits})[1]
    if reply.get("error", {}).get("code") not in {code, "timeout"}:
        raise BenchError(f"{goal} ended with {reply!r:.200}")


def send_malformed_requests(client: Client, _iteration: int, generator: Random) -> None:
    status, text = client.request_bytes(SOLVE_PATH, generator.choice(MALFORMED_BODIES))
    expect_equal(
        "the error response", (status in {400, 413}, "error" in json.loads(text)), (True, True)
    )
    with open_connection(client) as connection:
        connection.sendall(generator.choice(MALFORMED_HTTP))
        expect_equal("the error response", connection.recv(10), b"HTTP/1.1 4")
    time.sleep(PAUSE_SECONDS)


def drop_connection(client: Client, _iteration: int, generator: Random) -> None:
    """Disconnects during the request, during an infinite query, or during a large response."""
    goal = generator.choice(["repeat, fail", "numlist(1, 200000, X)"])
    body = json.dumps({"goal": goal, "timeout_ms": 300_000}).encode()
    header = f"POST {SOLVE_PATH} HTTP/1.1\r\nHost: {HOST}\r\nContent-Length: {len(body)}\r\n\r\n"
    request = header.encode() + body
    with open_connection(client) as connection:
        if generator.random() < 0.5:  # Send RST instead of FIN.
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.sendall(
            request[: generator.choice([len(request), generator.randrange(len(request))])]
        )
        time.sleep(generator.random() * 5 * PAUSE_SECONDS)


TRAFFIC_KINDS: dict[str, Traffic] = {
    "ordinary queries": send_ordinary_queries,
    "unique theories": send_unique_theory,
    "stored theories": update_stored_theory,
    "cursors": page_through_cursor,
    "sessions": abandon_session,
    "runaway queries": send_runaway_query,
    "more runaway queries": send_runaway_query,
    "malformed requests": send_malformed_requests,
    "dropped connections": drop_connection,
}

"""Stored theories: writes, versions, and retries with idempotency keys."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import resolvent
from resolvent import Client, Var

WRITE_REPLY = {"name": "t", "version": 1, "warnings": [], "added": 1, "removed": 0}


def collect_values(query):
    return [solution["X"] for solution in query]


@pytest.fixture
def mock_server():
    """Sends the error codes in `error_codes`, then WRITE_REPLY. Records each key in `keys`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            server.keys.append(self.headers["Idempotency-Key"])
            code = server.error_codes.pop(0) if server.error_codes else None
            reply = {"error": {"code": code, "message": code, "details": []}}
            self.send_response(503 if code else 200)
            self.end_headers()
            self.wfile.write(json.dumps(reply if code else WRITE_REPLY).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.keys, server.error_codes = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_stored_theories(client):
    first = client.put_theory("roles", "may(U) :- role(U, _).", facts={"role/2": []}, if_version=0)
    with pytest.raises(resolvent.ConflictError):
        client.put_theory("roles", "", if_version=0)
    rows = ((user, "admin") for user in ["ann", "bob"])
    second = client.update_facts("roles", add={"role": rows}, if_version=first.version)
    with pytest.raises(resolvent.ConflictError):
        client.delete_theory("roles", if_version=first.version)
    third = client.update_facts("roles", remove={"role": [("ann", Var())]})
    assert first.version < second.version < third.version
    query = client.query("may(X)", use="roles", min_version=third.version)
    assert (collect_values(query), query.version) == (["bob"], third.version)
    assert resolvent.Predicate("role", 2, 1, True) in client.get_theory("roles").predicates
    assert "roles" in [theory.name for theory in client.list_theories()]
    with pytest.raises(resolvent.RequestError):
        client.delete_theory("roles?")
    client.delete_theory("roles")
    with pytest.raises(resolvent.NotFoundError):
        client.get_theory("roles")


def test_put_keeps_the_data_unless_replace_facts_is_set(client):
    assert client.put_theory("data", ":- dynamic(n/1).", facts={"n": [[1], [2]]}).added == 2
    update = client.update_facts("data", add={"n": [[3], [4]]}, remove={"n": [[1]]})
    assert (update.added, update.removed) == (2, 1)
    client.put_theory("data", ":- dynamic(n/1). p :- n(_).")
    assert collect_values(client.query("n(X)", use="data")) == [2, 3, 4]
    assert client.put_theory("data", ":- dynamic(n/1).", replace_facts=True).removed == 3
    assert collect_values(client.query("n(X)", use="data")) == []


def test_create_allows_an_unknown_relation(client):
    client.put_theory("strict", "may(U) :- role(U).")
    with pytest.raises(resolvent.RequestError, match="role"):
        client.update_facts("strict", add={"roles": [["ann"]]})
    assert client.update_facts("strict", add={"roles": [["ann"]]}, create=True).added == 1


def test_version_pins_a_query_or_a_session(client, session):
    version = client.put_theory("pinned", facts={"n": [[1]]}).version
    session.consult(use="pinned", version=version)
    assert collect_values(client.query("n(X)", use="pinned", version=version)) == [1]
    client.update_facts("pinned", add={"n": [[2]]})
    assert collect_values(session.query("n(X)")) == [1]
    with pytest.raises(resolvent.ConflictError):
        client.query("n(X)", use="pinned", version=version + 2).all()


@pytest.mark.parametrize("direction", ["request", "reply"])
def test_each_write_is_applied_once_despite_a_disconnect(proxy, direction):
    with Client(proxy.url) as client:
        name = f"once_{direction}"
        proxy.drop_next(direction)
        version = client.put_theory(name, facts={"n/1": []}, if_version=0).version
        proxy.drop_next(direction)
        update = client.update_facts(name, add={"n": [[1]]})
        assert (update.version, update.added) == (version + 1, 1)
        assert collect_values(client.query("n(X)", use=name)) == [1]
        proxy.drop_next(direction)
        client.delete_theory(name)
    assert proxy.drop_count == 3


def test_a_write_with_an_unknown_outcome_can_be_repeated_with_its_key(proxy):
    with Client(proxy.url, retry_seconds=0) as client:
        client.put_theory("repeated", facts={"n/1": []})
        proxy.drop_next("reply")
        update = {"add": {"n": [[1]]}, "remove": {"n": [[Var()]]}}
        with pytest.raises(resolvent.CommitUnknownError) as raised:
            client.update_facts("repeated", **update)
        key = raised.value.idempotency_key
        assert client.update_facts("repeated", **update, idempotency_key=key).removed == 0
        assert collect_values(client.query("n(X)", use="repeated")) == [1]


def test_commit_unknown_is_retried_with_the_same_key(mock_server):
    mock_server.error_codes = ["commit_unknown", "overloaded"]
    with Client(mock_server.url) as client:
        assert client.update_facts("t").added == client.update_facts("t").added == 1
    first_key, second_key, third_key, next_write_key = mock_server.keys
    assert first_key == second_key == third_key != next_write_key


@pytest.mark.parametrize(
    ("first_code", "expected_error"),
    [("commit_unknown", resolvent.CommitUnknownError), ("overloaded", resolvent.OverloadedError)],
)
def test_overloaded_is_raised_only_if_no_attempt_may_have_committed(
    mock_server, first_code, expected_error
):
    mock_server.error_codes = [first_code] + 100 * ["overloaded"]
    with Client(mock_server.url, retry_seconds=1) as client, pytest.raises(expected_error):
        client.update_facts("t")
    assert len(mock_server.keys) > 1

"""Checks that protocol/openapi.json describes exactly the messages that the server sends."""

import asyncio
import json
import re
from functools import partial

import httpx
import pytest
import websockets
from jsonschema import Draft202012Validator, ValidationError

from contract import DOCUMENT, SCHEMAS, Contract
from servers import ROOT

SOLVE, CURSOR, NEXT = "/v1/solve", "/v1/cursors/{cursor}", "/v1/cursors/{cursor}/next"
THEORY, FACTS = "/v1/theories/{name}", "/v1/theories/{name}/facts"
RUNNING_QUERY = "/v1/queries/{id}"

RULES = "p(1).\np(2).\nq(X) :- p(X), (X > 0 ; X < 0), write(X)."
TRACKED_THEORY = {"theory": RULES, "flags": {"track_variables": "on"}}
EVERY_OPTION = TRACKED_THEORY | {
    "use": "stored",
    "min_version": 1,
    "facts": {"f": [[True, None, {"json": {"a": 1}}, {"float": 1}, {"int": "12"}]]},
    "files": {"a.pl": "a."},
    "input": "a.",
    "goal": 'q(X), dif(Y, a), I is inf, B is 2 ** 99, T = [1.5, "s", f(Z) | Y]',
    "bindings": {"Z": {"list": [{"string": "s"}], "tail": {"var": "V"}}},
    "limit": 1,
    "timeout_ms": 60000,
    "on_timeout": "halt",
    "memory_mb": 64,
    "keep": True,
    "terms": "json",
    "explain": True,
    "effects": True,
    "trace": 40,
}
QUERIES = [
    {"goal": "X = 1 ; throw(a)", "engine": "concurrent", "ordered": True, "on_error": "continue"},
    {"theory": "r :- throw(a), r.", "goal": "r", "trace": 1, "terms": "text"},
    EVERY_OPTION,
]
PINNED_VERSION = {"use": "stored", "version": 1}
PAGE_OPTIONS = {"limit": 5, "timeout_ms": 60000, "on_timeout": "suspend"}


@pytest.fixture
def contract():
    with httpx.Client(timeout=60) as http:
        yield Contract(http)


def exercise_theories(call_endpoint):
    stored = {
        "theory": ":- write(hello).",
        "files": {},
        "flags": {},
        "facts": {"n": [[1]]},
        "replace_facts": True,
    }
    for name in ("stored", "temporary"):
        call_endpoint(
            200, "put", THEORY, stored | {"timeout_ms": 60000, "memory_mb": 64}, name=name
        )
    call_endpoint(
        200,
        "post",
        FACTS,
        {"add": {"n": [[2]]}, "remove": {"n": [[1]]}, "create": True},
        name="temporary",
    )
    call_endpoint(200, "get", THEORY, name="temporary")
    call_endpoint(200, "get", "/v1/theories")
    call_endpoint(304, "get", THEORY, None, {"If-None-Match": '"2"'}, name="temporary")
    call_endpoint(304, "get", "/v1/theories", None, {"If-None-Match": "*"})
    for method, path, body in [("put", THEORY, {}), ("post", FACTS, {}), ("delete", THEORY, None)]:
        call_endpoint(412, method, path, body, {"If-Match": '"99"'}, name="temporary")
    call_endpoint(204, "delete", THEORY, name="temporary")
    for method, path, body in [
        ("get", THEORY, None),
        ("post", FACTS, {}),
        ("delete", THEORY, None),
    ]:
        call_endpoint(404, method, path, body, name="temporary")
    call_endpoint(400, "put", THEORY, {"theory": "p("}, name="temporary")


def exercise_queries(call_endpoint):
    page = [call_endpoint(200, "post", SOLVE, query) for query in QUERIES][-1]
    call_endpoint(200, "get", CURSOR, cursor=page["cursor"])
    call_endpoint(200, "post", NEXT, PAGE_OPTIONS, cursor=page["cursor"])
    cursor = call_endpoint(200, "post", SOLVE, {"limit": 0})["cursor"]
    call_endpoint(200, "get", CURSOR, cursor=cursor)
    call_endpoint(400, "post", NEXT, {"limit": -1}, cursor=cursor)
    call_endpoint(204, "delete", CURSOR, cursor=cursor)
    for method, path in [("get", CURSOR), ("post", NEXT), ("delete", CURSOR)]:
        call_endpoint(410, method, path, cursor=cursor)
    call_endpoint(400, "post", SOLVE, {"gaol": "true"})
    call_endpoint(400, "post", SOLVE, {"theory": "atom(_)."})
    call_endpoint(200, "post", SOLVE, PINNED_VERSION)
    call_endpoint(404, "post", SOLVE, {"use": "absent"})
    call_endpoint(409, "post", SOLVE, {"use": "stored", "min_version": 99})
    call_endpoint(200, "post", SOLVE, {"goal": "halt(1)"})
    call_endpoint(200, "post", SOLVE, {"goal": "halt"})
    call_endpoint(200, "post", SOLVE, {"goal": "sleep(9)", "timeout_ms": 1})


def exercise_operations(call_endpoint):
    call_endpoint(200, "get", "/healthz")
    call_endpoint(200, "get", "/readyz")
    call_endpoint(200, "get", "/metrics")
    call_endpoint(404, "delete", RUNNING_QUERY, id="0")
    call_endpoint(200, "get", "/")
    call_endpoint(200, "get", "/openapi.json")
    call_endpoint(400, "get", "/v1/session")
    call_endpoint(403, "post", SOLVE, {}, {"Origin": "http://elsewhere.example"})


def exercise_errors(call_endpoint):
    call_endpoint(401, "post", SOLVE, {})
    token = {"Authorization": "Bearer secret"}
    call_endpoint(413, "post", SOLVE, {"theory": "p. " * 100}, token)
    call_endpoint(200, "post", SOLVE, {"limit": 0}, token)
    call_endpoint(503, "post", SOLVE, {"limit": 0}, token)


async def exercise_session(contract, server):
    url = server.url.replace("http", "ws") + "/v1/session"
    async with websockets.connect(url) as socket:
        contract.observed_responses.add(("session", 101))
        send_request = partial(contract.send_request, socket)
        hello = await contract.receive_event(socket)
        for op in ("consult", "solve"):
            assert (await send_request(op=op, **PINNED_VERSION))["event"] == "end"
        await send_request(op="reset")
        consult_fields = SCHEMAS["ConsultMessage"]["properties"].keys() & EVERY_OPTION.keys()
        await send_request(op="consult", **{name: EVERY_OPTION[name] for name in consult_fields})
        end = [await send_request(op="solve", **query) for query in QUERIES][-1]
        await send_request(op="next", cursor=end["cursor"], **PAGE_OPTIONS)

        end = await send_request(op="solve", goal="q(A)", trace=1, limit=0)
        for _ in range(16):
            end = await send_request(op="step", cursor=end["cursor"], steps=1, timeout_ms=60000)
            await send_request(op="inspect", cursor=end["cursor"])
        await send_request(op="close", cursor=end["cursor"])
        assert (await send_request(op="next", cursor=end["cursor"]))["event"] == "error"

        await send_request(op="solve", goal="halt")
        await send_request(op="provide", name="host", arity=1)
        for reply_fields in ({"solutions": [[1]]}, {"error": "no"}):
            event = await send_request(op="solve", goal="host(X)", until=["call"])
            await send_request(op="reply", call=event["call"], **reply_fields)
        await send_request(
            op="solve", goal="host(X)", use="stored", timeout_ms=60000, until=["call"]
        )
        [running] = contract.call_endpoint(server, 200, "get", "/v1/queries")["queries"]
        contract.call_endpoint(server, 204, "delete", RUNNING_QUERY, id=running["id"])
        assert (await contract.receive_event(socket))["error"]["code"] == "cancelled"
        await send_request(op="cancel", target="solve")
        end = await send_request(op="reset")
        async with websockets.connect(f"{url}?resume={hello['session']}&after=0") as resumed:
            assert (await contract.receive_event(resumed))["last_seq"] == end["seq"]


def test_real_replies_and_events_match_and_cover_the_document(start_server, contract):
    server = start_server()
    for exercise in (exercise_theories, exercise_queries, exercise_operations):
        exercise(partial(contract.call_endpoint, server))
    asyncio.run(exercise_session(contract, server))
    limited_server = start_server(
        "--token", "secret", "--max-request-bytes", "200", "--max-cursors", "1"
    )
    exercise_errors(partial(contract.call_endpoint, limited_server))

    successes = {
        (operation["operationId"], int(status))
        for path in DOCUMENT["paths"].values()
        for method, operation in path.items()
        if method != "parameters"
        for status in operation["responses"]
        if int(status) < 400
    }
    assert successes - contract.observed_responses == set()
    members = {(name, member) for name in SCHEMAS for member in SCHEMAS[name].get("properties", {})}
    # Over REST, only a timeout can stop a query just as a goal is proved.
    assert members - contract.observed_members == {("Inspection", "proved")}


@pytest.mark.parametrize("schema_name", ["Term", "InputTerm"])
def test_terms_are_validated_at_every_list_depth(contract, schema_name):
    contract.validate(SCHEMAS[schema_name], [[[1, {"var": "_"}]]])
    with pytest.raises(ValidationError):
        contract.validate(SCHEMAS[schema_name], [[[1, {"functor": "f"}]]])


def test_every_field_that_the_server_reads_is_described():
    table = (ROOT / "protocol/fields.hpp").read_text().partition("kFields =")[2].partition("});")[0]
    requests = [schema for name, schema in SCHEMAS.items() if name.endswith(("Request", "Message"))]
    described = {field for schema in requests for field in schema.get("properties", {})}
    assert described == set(re.findall(r'\{"(\w+)"', table))


def test_every_schema_is_valid_and_rejects_an_undescribed_member(contract):
    for schema in SCHEMAS.values():
        Draft202012Validator.check_schema(schema)
    text = json.dumps(SCHEMAS)
    assert text.count('"properties"') == text.count('"additionalProperties": false')
    with pytest.raises(ValidationError, match="extra"):
        contract.validate(SCHEMAS["Solution"], {"bindings": {}, "extra": 1})

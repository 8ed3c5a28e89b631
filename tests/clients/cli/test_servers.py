"""Stored theories, tokens and TLS."""

import contextlib
import json
import select
import socket
import ssl
import threading

import httpx
import pytest
from commands import create_certificate


def test_stored_theories(local_shell, start_server):
    local_shell.options = ("--url", start_server().url + "/")
    assert local_shell.run("theory", "put", "kin", "family.pl") == (0, "kin: version 1\n", "")
    assert local_shell.run("query", "--use", "kin", "-g", "parent(ben, X)") == (
        0,
        "X = dara.\n",
        "",
    )
    assert local_shell.run("theory", "get", "kin")[1].splitlines()[1:] == [
        "PREDICATE   CLAUSES  KIND",
        "ancestor/2  2        static",
        "parent/2    3        static",
    ]
    local_shell.write_file("more.pl", ":- include(family).\nmore.\n")
    for stale in ("0", "7"):
        assert local_shell.run("theory", "put", "kin", "more.pl", "--if-version", stale)[0] == 2
    assert (
        local_shell.run("theory", "put", "kin", "more.pl", "--if-version", "1")[1]
        == "kin: version 2\n"
    )
    assert local_shell.run("theory", "list")[1].splitlines()[1].split()[:2] == ["kin", "2"]
    assert (
        json.loads(local_shell.run("theory", "list", "--json")[1])["theories"][0]["name"] == "kin"
    )

    status, _, err = local_shell.run(
        "theory", "put", "kin", local_shell.write_file("bad.pl", "p(a b).")
    )
    assert (status, err.split()[0], err.splitlines()[1]) == (2, "bad.pl:1:5:", "    p(a b).")
    assert local_shell.run("theory", "delete", "kin?x")[0] == 2
    assert local_shell.run("theory", "delete", "kin") == (0, "", "")
    assert local_shell.run("theory", "get", "kin")[0] == 2


def test_theory_put_keeps_data_and_versions_can_be_pinned(local_shell, start_server):
    url = start_server().url
    local_shell.options = ("--url", url)
    put = ("theory", "put", "t", local_shell.write_file("p.pl", "p(text).\n"), "--json")
    query = ("query", "--use", "t", "-g", "findall(_X, p(_X), L)")
    first_result = local_shell.run(*put, "--idempotency-key", "first")
    assert json.loads(first_result[1])["added"] == 1
    update = b'{"add": {"p": [["data"]]}}'
    httpx.post(f"{url}/v1/theories/t/facts", content=update, trust_env=False).raise_for_status()
    assert local_shell.run(*put, "--idempotency-key", "first") == first_result
    assert json.loads(local_shell.run(*put)[1])["version"] == 3
    assert local_shell.run(*query)[1] == "L = [text, data].\n"
    assert json.loads(local_shell.run(*put, "--replace-facts")[1])["removed"] == 1
    assert local_shell.run(*query)[1] == "L = [text].\n"
    assert local_shell.run(*query, "--use-version", "2")[1] == "L = [text, data].\n"
    assert local_shell.run(*query, "--use-version", "9")[0] == 2


def test_large_upload_shows_progress_or_is_rejected_early(local_shell, start_server):
    local_shell.write_file("large.pl", f"% {'x' * 3_000_000}\np(1).\n")
    put = ["theory", "put", "large", "large.pl", "--url"]
    status, _, err = local_shell.run(*put, start_server().url)
    assert (status, len(err.splitlines())) == (0, 4)
    assert err.splitlines()[-1].startswith("sent 3.0 of 3.0 MB (100%)")
    status, _, err = local_shell.run(*put, start_server("--max-theory-bytes", "1000000").url)
    assert status == 2
    assert "--max-theory-bytes" in err


def test_oversized_program_is_rejected(local_shell, start_server):
    url = start_server("--max-request-bytes", "1000").url
    status, _, err = local_shell.run(
        "query", local_shell.write_file("large.pl", "p.\n" * 1000), "--url", url
    )
    assert status == 2
    assert "--max-request-bytes" in err


@pytest.mark.parametrize("command", [("query", "-g", "true"), ("theory", "list")])
def test_tokens(local_shell, start_server, command):
    url = start_server("--token", "secret").url
    local_shell.options = ("--url", url)
    status, _, err = local_shell.run(*command, "--token", "wrong")
    assert status == 2
    assert "--token-file" in err
    assert local_shell.run(*command, "--token", "secret")[0] == 0
    assert (
        local_shell.run(
            *command, "--token-file", local_shell.write_file("token", "\ufeffsecret\r\n")
        )[0]
        == 0
    )
    assert "control character" in local_shell.run(*command, "--token", "secret\r\nX: y")[2]
    local_shell.options = ()
    environment = {"RESOLVENT_URL": url, "RESOLVENT_TOKEN": "secret"}
    assert local_shell.run(*command, environment=environment)[0] == 0


def test_unreachable_or_malformed_url(local_shell):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        for url, cause in [(f"http://{address}", "Connection refused"), (address, "http://HOST")]:
            status, _, err = local_shell.run("query", "-g", "true", "--url", url)
            assert status == 2
            assert cause in err


def run_tls_proxy(listener, context, port):
    while True:
        try:
            plain = listener.accept()[0]
        except OSError:
            return
        with (
            contextlib.suppress(OSError),
            context.wrap_socket(plain, server_side=True) as client,
            socket.create_connection(("127.0.0.1", port)) as server,
        ):
            routes = {client: server, server: client}
            while data := (source := select.select(routes, [], [])[0][0]).recv(65536):
                routes[source].sendall(data)


def test_https_verifies_certificate_and_host_name(local_shell, server):
    certificate, key = create_certificate(local_shell.directory, "IP:127.0.0.1")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    trust_environment = {"SSL_CERT_FILE": str(certificate)}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(
            target=run_tls_proxy, args=[listener, context, server.port], daemon=True
        ).start()
        url = f"https://127.0.0.1:{listener.getsockname()[1]}"
        query = ["query", "-g", "sleep(0.1), X = 1", "--url"]
        assert local_shell.run(*query, url, environment=trust_environment) == (0, "X = 1.\n", "")
        assert (
            local_shell.run("theory", "list", "--url", url, environment=trust_environment)[0] == 0
        )
        assert "self-signed" in local_shell.run(*query, url)[2]
        mismatched_url = url.replace("127.0.0.1", "localhost")
        assert (
            "mismatch" in local_shell.run(*query, mismatched_url, environment=trust_environment)[2]
        )
        listener.shutdown(socket.SHUT_RDWR)

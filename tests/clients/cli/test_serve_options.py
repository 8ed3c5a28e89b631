"""Options of `serve` that must fail without starting a server or revealing a secret."""

import socket

import pytest

SERVE = ("serve", "--port", "0")
SECURITY_OPTIONS = ["token", "token-file", "query-token", "query-token-file", "tls-cert", "tls-key"]


@pytest.mark.parametrize("name", SECURITY_OPTIONS)
def test_empty_security_option_is_rejected(local_shell, name):
    variable = "RESOLVENT_" + name.upper().replace("-", "_")
    for arguments, environment in [
        ([f"--{name}", ""], {}),
        ([f"--{name}", " \n"], {}),
        ([f"--{name}=", "--read-only"], {}),
        ([], {variable: ""}),
        ([], {variable: " "}),
    ]:
        status, out, err = local_shell.run(*SERVE, *arguments, environment=environment)
        assert (status, out) == (1, "")
        assert variable in err
        assert "is empty" in err


@pytest.mark.parametrize("option", ["--token-file", "--query-token-file"])
@pytest.mark.parametrize("text", ["", " \r\n", "\ufeff\n"])
def test_blank_token_file_is_rejected(local_shell, option, text):
    status, _, err = local_shell.run(*SERVE, option, local_shell.write_file("token", text))
    assert status == 1
    assert "exactly one token" in err


@pytest.mark.parametrize(
    "arguments",
    [
        ["--store", "host=127.0.0.1 port={port} password=hunter2"],
        ["--store", "host=127.0.0.1", "password=hunter2"],
        ["--store", "./socket password=hunter2"],
        ["--stor", "postgresql://user:hunter2@{address}/db"],
        ["--stor=postgresql://user:hunter2@{address}/db"],
        ["--store", "user:hunter2@{address}/db"],
        ["--store", "//user:hunter2@{address}/db"],
        ["--store", "postgresql:/user:hunter2@{address}/db"],
        ["--store", "postgresql//user:hunter2@{address}/db"],
        ["--store", "user:hunter2@postgresql://{address}/db"],
        ["--store", "jdbc:postgresql://{address}/db?password=hunter2"],
        ["--store", "postgresql://user:hunter2@{address}/db"],
        ["--store", "postgresql://user:hunter2%@{address}/db"],
        ["--store", "postgresql://user:x@hunter2@{address}/db"],
        ["--store", "postgresql://127.0.0.1:hunter2/db"],
        ["--store", "postgresql://{address}/db&password=hunter2"],
        ["--store", "postgresql://{address}/db?sslmode=hunter2"],
    ],
)
def test_invalid_store_creates_no_file_and_prints_no_password(local_shell, arguments):
    files = set(local_shell.directory.iterdir())
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        port = closed_port.getsockname()[1]
        arguments = [text.format(port=port, address=f"127.0.0.1:{port}") for text in arguments]
        status, out, err = local_shell.run(*SERVE, *arguments)
    assert status != 0
    assert err
    assert "hunter2" not in out + err
    assert set(local_shell.directory.iterdir()) == files


def test_store_path_may_contain_special_characters(local_shell, start_server):
    path = local_shell.directory / "me@host/env=prod.db"
    start_server("--store", path)
    assert path.exists()

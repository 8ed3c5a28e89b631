"""The files in deploy/, and the documented backup procedure."""

import contextlib
import http.client
import http.server
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import threading
import time

import pytest
from commands import TIMEOUT_SECONDS, create_certificate

from servers import ROOT


def send_request(port, method, path, body=None):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_SECONDS)
    with contextlib.closing(connection):
        connection.request(method, path, body)
        return connection.getresponse().status


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def run_nginx(directory, replica_port):
    """Runs deploy/compose/nginx.conf with `replica_port` as both replicas, and yields its port."""
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    site = (ROOT / "deploy/compose/nginx.conf").read_text()
    site = re.sub(r"replica-\d:8080", f"127.0.0.1:{replica_port}", site)
    site = site.replace("listen 8080", f"listen 127.0.0.1:{port}")
    modules = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    paths = "".join(f"{module}_temp_path {module};" for module in modules)
    (directory / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}}"
        f"http {{ access_log off; {paths}\n{site} }}"
    )
    executable = shutil.which("nginx") or "/usr/sbin/nginx"
    command = [executable, "-e", "stderr", "-p", directory, "-c", "nginx.conf"]
    with subprocess.Popen(command) as process:
        try:
            wait_until((directory / "pid").exists)
            yield port
        finally:
            process.kill()


def test_nginx_checks_the_token_before_the_body_arrives(tmp_path, start_server):
    with (
        run_nginx(tmp_path, start_server("--token", "secret").port) as port,
        socket.create_connection(("127.0.0.1", port), TIMEOUT_SECONDS) as client,
    ):
        client.sendall(
            b"PUT /v1/theories/t HTTP/1.1\r\nHost: localhost\r\nContent-Length: 500000000\r\n\r\np."
        )
        assert client.recv(12) == b"HTTP/1.1 401"


def test_nginx_forwards_websocket_sessions(local_shell, tmp_path, server):
    with run_nginx(tmp_path, server.port) as port:
        result = local_shell.run("query", "-g", "X = 1", "--url", f"http://127.0.0.1:{port}")
    assert result == (0, "X = 1.\n", "")


@pytest.mark.parametrize(
    ("method", "path", "expected_count"),
    [
        ("PUT", "/v1/theories/t", 1),
        ("DELETE", "/v1/theories/t", 1),
        ("POST", "/v1/theories/t/facts", 1),
        ("GET", "/v1/theories/t", 2),
        ("POST", "/v1/cursors/c/next", 2),
    ],
)
def test_nginx_resends_only_safe_requests(tmp_path, method, path, expected_count):
    requests = []

    class DisconnectingHandler(http.server.BaseHTTPRequestHandler):
        def handle(self):
            requests.append(self.rfile.readline())

    with http.server.HTTPServer(("127.0.0.1", 0), DisconnectingHandler) as replica:
        threading.Thread(target=replica.serve_forever, args=[0.01]).start()
        try:
            with run_nginx(tmp_path, replica.server_port) as port:
                assert send_request(port, method, path, b"{}" if method[0] == "P" else None) == 502
        finally:
            replica.shutdown()
    assert len(requests) == expected_count


def run_health_check(port):
    environment = os.environ | {"RESOLVENT_HOST": "0.0.0.0", "RESOLVENT_PORT": str(port)}
    return subprocess.run([ROOT / "deploy/healthcheck.sh"], env=environment, check=False).returncode


def test_health_check_supports_http_and_tls(tmp_path, start_server):
    assert run_health_check(start_server("--token", "secret").port) == 0
    certificate, key = create_certificate(tmp_path, "DNS:example.invalid")
    assert run_health_check(start_server("--tls-cert", certificate, "--tls-key", key).port) == 0
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        assert run_health_check(closed_port.getsockname()[1]) == 1


def test_documented_backup_is_consistent_under_writes(
    local_shell, tmp_path, start_server, monkeypatch
):
    statement = re.search(r'"(VACUUM INTO .*?)"', (ROOT / "docs/store.md").read_text())[1]
    port = start_server("--store", tmp_path / "store.db").port
    assert send_request(port, "PUT", "/v1/theories/t", '{"theory":":- dynamic(p/1)."}') < 300
    statuses = []
    stop = threading.Event()

    def add_facts():
        while not stop.is_set():
            body = f'{{"add":{{"p":[[{len(statuses)}]]}}}}'
            statuses.append(send_request(port, "POST", "/v1/theories/t/facts", body))

    writer = threading.Thread(target=add_facts)
    writer.start()
    monkeypatch.chdir(tmp_path)
    try:
        wait_until(lambda: len(statuses) >= 20)
        acknowledged_count = len(statuses)
        with contextlib.closing(sqlite3.connect("store.db")) as database:
            database.execute(statement)
    finally:
        stop.set()
        writer.join()
    assert set(statuses) == {200}
    url = start_server("--store", tmp_path / "backup.db").url
    goal = f"findall(X, p(X), L), length(L, N), N >= {acknowledged_count}, "
    goal += "Last is N - 1, numlist(0, Last, L)"
    assert local_shell.run("query", "--use", "t", "-qg", goal, "--url", url) == (0, "", "")

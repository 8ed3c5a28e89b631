"""Server processes on loopback, and a TCP proxy that injects connection failures."""

import contextlib
import os
import select
import signal
import socket
import subprocess
import threading
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXECUTABLE = os.environ.get("RESOLVENT_EXECUTABLE", str(ROOT / "build/bin/resolvent"))


class Server:
    def __init__(self, data_directory, *options):
        self._command = [EXECUTABLE, "serve", "--data-dir", data_directory, "--log-level", "error"]
        self._command += options
        self.port = 0
        self.start()

    def start(self):
        command = [*self._command, "--port", str(self.port)]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        startup_line = self._process.stdout.readline()
        assert startup_line, f"{command} exited before it listened"
        self.url = startup_line.split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def stop(self, signal_number=signal.SIGTERM):
        self._process.send_signal(signal_number)
        self._process.communicate()

    def restart(self, signal_number=signal.SIGTERM):
        self.stop(signal_number)
        self.start()


class FaultInjectingProxy:
    """Forwards TCP connections to `server`. `drop_count` counts the injected failures."""

    def __init__(self, server):
        self.drop_count = 0
        # The codes of the WebSocket close frames that were forwarded to the server.
        self.close_codes = []
        self._drop_rule = None
        self._port = server.port
        self._connection_pairs = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept_connections, daemon=True).start()

    def drop_next(self, direction, pattern=b""):
        """Discards the next chunk that contains `pattern`, and closes its connection.

        `direction` is "request" or "reply".
        """
        self._drop_rule = (direction, pattern)

    def send_going_away(self):
        """Closes each WebSocket with code 1001 in both directions, as a reloading proxy does."""
        while self._connection_pairs:
            client, server = self._connection_pairs.pop()
            # The frame to the server has a mask of zeros.
            for connection, header in (server, b"\x88\x82\0\0\0\0"), (client, b"\x88\x02"):
                with contextlib.suppress(OSError):
                    connection.sendall(header + (1001).to_bytes(2))

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept_connections(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._forward, args=[client], daemon=True).start()

    def _forward(self, client):
        with (
            contextlib.suppress(OSError),
            client,
            socket.create_connection(("127.0.0.1", self._port)) as server,
        ):
            for connection in (client, server):
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._connection_pairs.append((client, server))
            routes = {client: ("request", server), server: ("reply", client)}
            while True:
                source = select.select(routes, [], [])[0][0]
                direction, target = routes[source]
                data = source.recv(65536)
                if not data:
                    return
                if (
                    self._drop_rule
                    and self._drop_rule[0] == direction
                    and self._drop_rule[1] in data
                ):
                    self._drop_rule = None
                    self.drop_count += 1
                    return
                if data.startswith(b"\x88\x82"):  # A masked close frame without a reason.
                    self.close_codes.append(int.from_bytes(data[2:4]) ^ int.from_bytes(data[6:8]))
                target.sendall(data)

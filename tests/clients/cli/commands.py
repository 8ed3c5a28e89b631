"""Runs the executable in a temporary directory, with pipes or on a pseudo-terminal."""

import os
import pty
import select
import subprocess
import termios
import time
from dataclasses import dataclass
from pathlib import Path

from servers import EXECUTABLE

TIMEOUT_SECONDS = 60
FAMILY = """parent(ada, ben).
parent(ada, cleo).
parent(ben, dara).
ancestor(X, Y) :- parent(X, Y).
ancestor(X, Y) :- parent(X, Z), ancestor(Z, Y).
"""


def create_certificate(directory, subject_alt_name):
    """Returns the paths of a new self-signed certificate and of its key."""
    certificate, key = directory / "certificate.pem", directory / "key.pem"
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"]
    command += [
        "-addext",
        f"subjectAltName={subject_alt_name}",
        "-keyout",
        key,
        "-out",
        certificate,
    ]
    subprocess.run(command, check=True)
    return certificate, key


@dataclass
class Shell:
    directory: object
    # Added to each command, before any "--".
    options: tuple = ()

    def write_file(self, name, text):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def start(self, *arguments, environment=None, **streams):
        separator_index = arguments.index("--") if "--" in arguments else len(arguments)
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [
                Path(EXECUTABLE).resolve(),
                *arguments[:separator_index],
                *self.options,
                *arguments[separator_index:],
            ],
            cwd=self.directory,
            env={"HOME": str(self.directory), "TERM": "vt100"} | (environment or {}),
            text=True,
            **pipes | streams,
        )

    def run(self, *arguments, stdin="", environment=None):
        """Returns the exit status, standard output and standard error."""
        with self.start(*arguments, environment=environment) as process:
            try:
                out, err = process.communicate(stdin, timeout=TIMEOUT_SECONDS)
            finally:
                process.kill()
        return process.returncode, out, err


class Terminal:
    def __init__(self, shell, *arguments):
        self._master, slave = pty.openpty()
        self.process = shell.start(
            *arguments,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            preexec_fn=lambda: os.login_tty(os.dup(slave)),
        )
        os.close(slave)
        self._unread = b""

    def type_keys(self, keys):
        """Sends `keys` once the process reads in raw mode, bypassing line editing by the tty."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not self._is_waiting_for_keys():
            assert time.monotonic() < deadline
            time.sleep(0.001)
        self.send_keys(keys)

    def _is_waiting_for_keys(self):
        is_raw = not termios.tcgetattr(self._master)[3] & termios.ICANON
        return is_raw and ") S " in Path(f"/proc/{self.process.pid}/stat").read_text()

    def send_keys(self, keys):
        os.write(self._master, keys.encode())

    def expect_output(self, text):
        expected = text.replace("\n", "\r\n").encode()
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while expected not in self._unread:
            remaining = max(deadline - time.monotonic(), 0)
            assert select.select([self._master], [], [], remaining)[0], (expected, self._unread)
            self._unread += os.read(self._master, 4096)
        self._unread = self._unread.partition(expected)[2]

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

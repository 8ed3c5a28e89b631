"""Runs the examples of the manual, page by page and in order, each page on a new server.

- A block whose first line is a comment with a file's name is saved as that file.
- Any other `python` or `js` block is run. So is an `sh` block that starts with curl, python3 or
  resolvent, unless it would start a server or a REPL.
- A `text` or `json` block right after an example is its expected output. A `json` block may omit
  top-level members, its `stats` are not compared, and "..." matches any value.
"""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from servers import EXECUTABLE, ROOT

PAGES = [
    "README.md",
    "docs/api.md",
    "docs/cli.md",
    "docs/clients.md",
    "docs/pengines.md",
    "docs/theories.md",
    "docs/tutorial.md",
    "clients/python/README.md",
    "clients/typescript/README.md",
]
EXAMPLE = re.compile(r"^```(\w*)\n(.*?)^```\n(?:```(json|text)\n(.*?)^```\n)?", re.M | re.S)
FILE_NAME = re.compile(r"(?:%|#|//) (\w+\.\w+)\n")
RUNNABLE_SHELL = re.compile(r"curl |python3 |resolvent (?!serve|repl)")
INTERPRETERS = {
    "sh": ["bash", "-ec"],
    "python": [sys.executable, "-c"],
    # An absolute path: the examples' PATH starts with Python's directory, which may contain an
    # older Node.js.
    "js": [shutil.which("node") or "node", "--input-type=module", "-e"],
}


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def kill_group(process_group_id):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process_group_id, signal.SIGKILL)


@pytest.fixture
def run_example(tmp_path):
    """Returns a function that runs an example. Background processes are killed after the test."""
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    directories = [
        Path(sys.executable).parent,
        Path(EXECUTABLE).resolve().parent,
        os.environ["PATH"],
    ]
    environment = {
        "PATH": os.pathsep.join(map(str, directories)),
        "PYTHONPATH": ROOT / "clients/python",
        "HOME": tmp_path,
    }
    with contextlib.ExitStack() as background:

        def run_example(language, code):
            with (tmp_path / "output").open("w+") as output:
                process = subprocess.Popen(
                    [*INTERPRETERS[language], code],
                    cwd=tmp_path,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    start_new_session=True,
                )
                background.callback(kill_group, process.pid)
                assert process.wait(timeout=120) == 0, code
                output.seek(0)
                return output.read()

        yield run_example


def assert_reply_matches(expected, reply):
    for name, value in expected.items():
        assert name in reply
        if name != "stats" and value != "...":
            assert reply[name] == value


@pytest.mark.parametrize("page", PAGES)
def test_examples(page, start_server, run_example, tmp_path):
    text = re.sub(r"\b9000\b", str(find_free_port()), (ROOT / page).read_text())
    text = re.sub(r"(localhost|127\.0\.0\.1):8080", f"127.0.0.1:{start_server().port}", text)
    example_count = 0
    for language, code, output_format, expected in EXAMPLE.findall(text):
        if name := FILE_NAME.match(code):
            (tmp_path / name[1]).write_text(code)
        elif language in INTERPRETERS and (language != "sh" or RUNNABLE_SHELL.match(code)):
            example_count += 1
            output = run_example(language, code)
            if output_format == "json":
                assert_reply_matches(json.loads(expected), json.loads(output))
            elif output_format == "text":
                assert output == expected
            else:
                assert '"error"' not in output
    assert example_count > 0

"""Installs and runs the wheel and the npm tarball outside the checkout, without a registry."""

import os
import re
import subprocess
import sys

import pytest

from servers import ROOT

VERSION = re.search(r"resolvent VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]

PYTHON_PROGRAM = """
import pathlib, resolvent
with resolvent.Client() as client, client.session() as session:
    print(client.query("X is 6 * 7").all(), session.query("true").holds())
print(pathlib.Path(resolvent.__file__).with_name("py.typed").resolve(strict=True))
"""

TYPESCRIPT_PROGRAM = """
import { Client } from "resolvent";
const client = new Client();
await using session = client.session();
await session.provideFunction("double", 2, (number: number) => 2 * number);
const solution = await session.query<{ X: number }>("double(21, X)").first();
// @ts-expect-error: the types are not `any`.
solution?.Y;
console.log(solution?.X.toFixed(), await client.query("true").holds());
"""


@pytest.fixture
def run_command(server, tmp_path):
    def run_command(*command):
        environment = os.environ | {"RESOLVENT_URL": server.url}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    return run_command


@pytest.fixture(scope="module")
def package_directory(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("packages")
    environment = os.environ | {"PYTHON": sys.executable}
    subprocess.run([ROOT / "clients/package.sh", output_directory], env=environment, check=True)
    return output_directory


def test_wheel_installs_and_runs(package_directory, run_command, tmp_path):
    run_command(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env")
    python = tmp_path / "env/bin/python"
    run_command(
        python,
        "-m",
        "pip",
        "install",
        "--no-index",
        "-f",
        package_directory,
        f"resolvent=={VERSION}",
    )
    results, marker = run_command(python, "-I", "-c", PYTHON_PROGRAM).splitlines()
    assert results == "[{'X': 42}] True"
    assert marker.startswith(str(tmp_path))


def test_tarball_installs_and_runs(package_directory, run_command, tmp_path):
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "main.ts").write_text(TYPESCRIPT_PROGRAM)
    tarball, dependency = package_directory / f"resolvent-{VERSION}.tgz", ROOT / "node_modules/ws"
    run_command("npm", "install", "--offline", "--install-links", "--no-audit", tarball, dependency)
    options = ["--strict", "--module", "nodenext", "--target", "es2025"]
    run_command(ROOT / "node_modules/.bin/tsc", *options, "main.ts")
    assert run_command("node", "main.js") == "42 true\n"

import pytest
from commands import FAMILY, Shell


@pytest.fixture
def local_shell(tmp_path):
    shell = Shell(tmp_path)
    shell.write_file("family.pl", FAMILY)
    return shell


@pytest.fixture(params=["local", "remote"])
def shell(request, local_shell):
    """Parametrizes a test over a local and a remote backend."""
    if request.param == "remote":
        local_shell.options = ("--url", request.getfixturevalue("server").url)
    return local_shell

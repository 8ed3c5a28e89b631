import json
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from commands import FAMILY

from servers import EXECUTABLE, ROOT


@pytest.mark.parametrize(
    ("goal", "status", "expected_output"),
    [
        ("ancestor(ada, X)", 0, "X = ben ;\nX = cleo ;\nX = dara.\n"),
        ("parent(cleo, X).", 1, "false.\n"),
        ("member(_, [1, 2]), write(once)", 0, "once\ntrue.\n"),
        ("X = Y, Z = f(X, _, \"s\", 'A b')", 0, "X = Y,\nZ = f(Y, _A, \"s\", 'A b').\n"),
        ("X = (a:-b), Y = (<), Z = [é|T]", 0, "X = (a:-b),\nY = (<),\nZ = [é|T].\n"),
        ("X is 2**70, Y is 1/4.0", 0, "X = 1180591620717411303424,\nY = 0.25.\n"),
        ("X = f(X)", 0, "X = f(X).\n"),
        ("dif(X, a)", 0, "dif(X, a).\n"),
        ("member(X, [1, 2]), writeln(X)", 0, "1\nX = 1 ;\n2\nX = 2.\n"),
        ("writeln(bye), halt", 0, "bye\n"),
        ("halt(7)", 7, ""),
        ("halt(256)", 2, ""),
    ],
)
def test_answers(shell, goal, status, expected_output):
    assert shell.run("query", "family.pl", "--goal", goal) == (status, expected_output, "")


def test_answers_use_the_programs_operators(shell):
    shell.write_file("ops.pl", ":- op(200, xfy, likes).\n")
    assert shell.run("query", "ops", "-g", "X = likes(a, b)") == (0, "X = a likes b.\n", "")


def test_limit_and_quiet(shell):
    assert shell.run("query", "-g", "natural(N)", "-n", "2") == (0, "N = 0 ;\nN = 1 .\n", "")
    assert shell.run("query", "-qg", "member(X, [a, b]), write(X)") == (0, "ab", "")


def test_json_lines(shell):
    goal = "between(1, 2501, N), (N > 2500 -> write(last), throw(up(N)) ; true)"
    status, out, err = shell.run("query", "--json", "-g", goal)
    *solutions, output, error = map(json.loads, out.splitlines())
    assert solutions == [{"bindings": {"N": n}} for n in range(1, 2501)]
    assert output == {"output": "last"}
    assert error["error"]["term"] == {"functor": "up", "args": [2501]}
    assert status == 2
    assert "up(2501)" in err


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_every_syntax_error_has_its_line_and_a_caret(shell, start, line_end):
    shell.write_file("bad.pl", start + line_end.join(["p(é b).", "ok.", "\tq(1 b)."]))
    status, out, err = shell.run("query", "bad.pl", "-g", "true")
    lines = err.splitlines()
    assert (status, out) == (2, "")
    assert [line.split(" error: ")[0] for line in lines[::3]] == ["bad.pl:1:5:", "bad.pl:3:6:"]
    assert lines[1:3] + lines[4:] == ["    p(é b).", "        ^", "    \tq(1 b).", "    \t    ^"]


def test_errors_in_the_goal_and_at_run_time(shell):
    status, _, err = shell.run("query", "-g", "p(a b)")
    assert (status, err.splitlines()[1:]) == (2, ["    p(a b)", "        ^"])
    shell.write_file("sum.pl", "ok.\nsum(X) :- X is foo + 1, ok.\n")
    status, _, err = shell.run("query", "sum.pl", "-g", "sum(X)")
    assert status == 2
    assert "foo/0" in err
    assert "  in sum/1 at sum.pl:2\n    sum(X) :- X is foo + 1, ok.\n" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.pl"], "cannot read absent.pl: No such file"),
        (["."], "Is a directory"),
        (["latin1.pl"], "latin1.pl:2:6: the text is not valid UTF-8"),
        ([], "requires a FILE"),
        (["-g", "true", "--limit", "0"], "--limit"),
        (["-g", "repeat, fail", "--timeout-ms", "50"], "time limit"),
        (["-qg", "natural(N)", "--timeout-ms", "50"], "time limit"),
        (["-g", "numlist(1, 9000000, L)", "--memory-mb", "4"], "memory limit"),
    ],
)
def test_error_message_contains_cause(shell, arguments, cause):
    shell.write_file("latin1.pl", b"ok.\np(caf\xe9).\n")
    status, out, err = shell.run("query", *arguments)
    assert (status, out) == (2, "")
    assert cause in err


def test_unknown_command_error_contains_its_name(local_shell):
    status, _, err = local_shell.run("qurey", "family.pl")
    assert status == 2
    assert "unknown command 'qurey'" in err


def test_dependencies_resolve_relative_to_loading_file(shell):
    shell.write_file(
        "app/main.pl", ":- [lib/a, 'b.pl'].\n% :- consult(binary).\n:- include(\"../c\").\n"
    )
    shell.write_file("app/lib/a.pl", ":- use_module([library(lists), '../main', d]).\na(1).\n")
    shell.write_file("app/binary.pl", b"\xff")
    for name in ("app/b", "c", "app/lib/d", "e"):
        shell.write_file(f"{name}.pl", f"{name[-1]}(1).")
    goal = "consult(e), a(X), b(X), c(X), d(X), e(X)"
    assert shell.run("query", "./app/main.pl", "-g", goal) == (0, "X = 1.\n", "")


def test_a_program_opens_only_attached_files(shell):
    goal = ["-g", "read_file_to_string('family.pl', _S, []), string_length(_S, N)"]
    status, _, err = shell.run("query", *goal)
    assert status == 2
    assert "--attach" in err
    assert shell.run("query", "--attach", "family.pl", *goal) == (0, f"N = {len(FAMILY)}.\n", "")


def test_a_script_with_input_and_arguments(shell):
    shell.write_file(
        "sum.pl",
        "#!/usr/bin/env -S resolvent query\n:- initialization(main, main).\n"
        "main(Words) :- sum(0, Sum), print(Words-Sum), nl.\n"
        "sum(A, S) :- read(T), ( T == end_of_file -> S = A ; B is A + T, sum(B, S) ).\n",
    )
    stdin = "1 +\r\n 2.\r\n" * 20000 + "4."
    assert shell.run("query", "sum.pl", "--", "it's", "-x", stdin=stdin) == (
        0,
        "['it\\'s','-x']-60004\n",
        "",
    )


@pytest.mark.parametrize(
    ("goal", "expected_output"),
    [
        ("read_string(user_input, N, _)", "N = 200001.\n"),
        ("read_string(user_input, 200000, _), get_char(C), at_end_of_stream", "C = z.\n"),
        (
            'read_string(user_input, "z", "", End, _S), string_length(_S, N)',
            "End = 122,\nN = 200000.\n",
        ),
    ],
)
def test_read_spans_multiple_input_buffers(shell, goal, expected_output):
    assert shell.run("query", "-g", goal, stdin="a\n" * 100000 + "z") == (0, expected_output, "")


def test_interactive_script_separates_stdout_and_stderr(local_shell):
    local_shell.write_file(
        "ask.pl", ":- write('name? '), read(X), format(user_error, 'hi ~w', [X]).\n"
    )
    with local_shell.start("query", "ask.pl") as process:
        assert process.stdout.read(6) == "name? "
        process.stdin.write("f(\nann).\n")
        process.stdin.flush()
        assert process.wait(60) == 0
        assert (process.stdout.read(), process.stderr.read()) == ("", "hi f(ann)")


def test_unused_open_stdin_does_not_block(shell):
    with shell.start("query", "family.pl", "-g", "parent(ben, X)") as process:
        assert process.wait(60) == 0


def test_local_query_loads_few_shared_libraries(local_shell):
    loaded = local_shell.run(environment={"LD_TRACE_LOADED_OBJECTS": "1"})[1]
    names = set(re.findall(r"^\s*(lib\S+)\.so", loaded, re.M))
    if any("san" in name for name in names):
        pytest.skip("a sanitizer adds its own libraries")
    assert names == {"libc", "libm", "libgmp", "libutf8proc"}


def test_full_executable_is_found_relative_to_the_real_path(tmp_path):
    link, copy = tmp_path / "link", tmp_path / "bin/resolvent"
    link.symlink_to(Path(EXECUTABLE).resolve())
    assert "--max-store-mb" in subprocess.check_output([link, "serve", "--help"], text=True)
    copy.parent.mkdir()
    shutil.copy(EXECUTABLE, copy)
    assert subprocess.check_output([copy, "query", "-g", "X = 1"], text=True) == "X = 1.\n"
    result = subprocess.run([copy, "serve", "--help"], capture_output=True, text=True, check=False)
    assert result.returncode == 127
    assert f"cannot execute {tmp_path}/libexec/resolvent/resolvent-full" in result.stderr


def test_example_programs_with_lazily_defined_builtins(local_shell):
    programs = sorted((ROOT / "tests/programs").glob("*.pl"))
    assert programs
    for program in programs:
        input_file = program.with_suffix(".in")
        _, out, _ = local_shell.run(
            "query", program, stdin=input_file.read_text() if input_file.exists() else ""
        )
        assert out == program.with_suffix(".out").read_text(), program.name


def test_sigint_cancels_query(shell):
    with shell.start("query", "-g", "writeln(running), repeat, fail") as process:
        assert process.stdout.readline() == "running\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130


def test_output_that_cannot_be_written_is_an_error(local_shell):
    with (
        Path("/dev/full").open("w") as full,
        local_shell.start("query", "-g", "X = 1", stdout=full) as process,
    ):
        assert process.wait(60) == 2
        assert "No space left" in process.stderr.read()


def test_closed_stdout_pipe_exits_silently(shell):
    with shell.start("query", "-g", "natural(N)", stdin=subprocess.DEVNULL) as process:
        assert process.stdout.readline() == "N = 0 ;\n"
        process.stdout.close()
        assert process.wait(60) in (-signal.SIGPIPE, 128 + signal.SIGPIPE)
        assert process.stderr.read() == ""

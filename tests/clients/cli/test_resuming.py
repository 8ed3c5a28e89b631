"""Resuming a remote session after a disconnect."""

import contextlib
import signal

import pytest
from commands import TIMEOUT_SECONDS


@contextlib.contextmanager
def start_repl(local_shell, url):
    with local_shell.start("repl", "family.pl", "--url", url) as process:
        try:
            assert run_goal(process, "parent(ben, X).") == "X = dara.\n"
            yield process
        finally:
            process.kill()


def send_goal(process, goal):
    process.stdin.write(goal + "\n")
    process.stdin.flush()


def run_goal(process, goal):
    send_goal(process, goal)
    return process.stdout.readline()


@pytest.mark.parametrize(
    "dropped_message", [("request",), ("reply",), ("reply", b"started"), ("reply", b'"Done"')]
)
def test_goal_runs_exactly_once_after_disconnect(local_shell, proxy, dropped_message):
    with start_repl(local_shell, proxy.url) as process:
        proxy.drop_next(*dropped_message)
        goal = "assertz(n(1)), write(started), sleep(0.2), Done = yes.\nfindall(_N, n(_N), L).\n"
        out, err = process.communicate(goal, timeout=TIMEOUT_SECONDS)
    assert (process.returncode, out, err) == (0, "started\nDone = yes.\nL = [1].\n", "")
    assert proxy.drop_count == 1


def test_no_solution_is_skipped_or_repeated(local_shell, proxy):
    proxy.drop_next("reply", b'"index":150,')
    out = local_shell.run("query", "-g", "between(1, 300, X)", "--url", proxy.url)[1]
    assert (out, proxy.drop_count) == (" ;\n".join(f"X = {n}" for n in range(1, 301)) + ".\n", 1)


def test_clauses_persist_across_server_restart(local_shell, start_server):
    server = start_server("--drain-ms", "100")
    with start_repl(local_shell, server.url) as process:
        server.stop()
        send_goal(process, "parent(X, dara).")
        assert "trying to resume" in process.stderr.readline()
        server.start()
        assert process.communicate(timeout=TIMEOUT_SECONDS) == ("X = ben.\n", "")


def test_sigint_aborts_reconnection(local_shell, start_server):
    server = start_server("--store", "memory")
    with start_repl(local_shell, server.url) as process:
        server.stop(signal.SIGKILL)
        send_goal(process, "true.")
        assert "trying to resume" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT_SECONDS) == 130
    server.start()


def test_expired_session_exits_with_error(local_shell, start_server):
    server = start_server("--store", "memory")
    with start_repl(local_shell, server.url) as process:
        server.restart(signal.SIGKILL)
        out, err = process.communicate("X = 1.\n", timeout=TIMEOUT_SECONDS)
    assert (process.returncode, out) == (2, "")
    assert "the session cannot be resumed" in err


def test_query_is_resent_after_a_crash_without_repeating_output(local_shell, start_server):
    server = start_server()
    with start_repl(local_shell, server.url) as process:
        assert run_goal(process, "writeln(first), sleep(1), writeln(second), X = 1.") == "first\n"
        server.restart(signal.SIGKILL)
        out, _ = process.communicate(timeout=TIMEOUT_SECONDS)
    assert (process.returncode, out) == (0, "second\nX = 1.\n")

import contextlib

from commands import Terminal


def test_piped_input(shell):
    stdin = (
        "parent(ada, X).\n;\n"
        "% a comment.\nnatural(N).\n ; \n"
        "assertz(seen(\n'a. b')). seen(X).\n"
        "member(X, [1, 2]), X < 2.\n;\n"
        "X = last"
    )
    expected_output = (
        "X = ben ;\nX = cleo.\nN = 0 ;\nN = 1 .\ntrue.\nX = 'a. b'.\nX = 1 ;\nfalse.\nX = last.\n"
    )
    assert shell.run("repl", "family.pl", stdin=stdin) == (0, expected_output, "")


def test_exit_status(shell):
    status, out, err = shell.run("repl", stdin="nothing.\nX = 1.\n")
    assert (status, out) == (2, "X = 1.\n")
    assert "nothing/0" in err
    assert shell.run("repl", stdin="halt.\nX = 1.\n") == (0, "", "")
    assert shell.run("repl", stdin="halt(3).\n") == (3, "", "")


def test_goal_reads_subsequent_input_lines(local_shell):
    assert local_shell.run("repl", stdin="read(X).\nf(1).\nY = 2.\n") == (
        0,
        "X = f(1).\nY = 2.\n",
        "",
    )


def test_terminal_input(shell):
    with contextlib.closing(Terminal(shell, "repl", "family.pl")) as terminal:

        def enter_input(keys, expected):
            terminal.expect_output("?- ")
            terminal.type_keys(keys)
            terminal.expect_output(expected)

        enter_input("ancestor(ada, X).\r", "X = ben")
        terminal.type_keys(";")
        terminal.expect_output(" ;\nX = cleo")
        terminal.type_keys("\r")
        terminal.expect_output(" .\n")
        enter_input("atom_length(é, N)).\x02\x7f\r", "N = 1.\n")
        enter_input("\x1b[A\r", "N = 1.\n")
        enter_input("format('~a~n', [spin]), repeat, fail.\r", "spin\n")
        terminal.send_keys("\x03")
        terminal.expect_output("Cancelled.")
        enter_input("unfinished(\r", "|  ")
        terminal.type_keys("\x03")
        for value in ("one", "two"):
            shell.write_file("edited.pl", f"value({value}).")
            enter_input("[edited], value(V).\r", f"V = {value}.\n")
        enter_input("\x04", "\n")
        assert terminal.process.wait(60) == 0

    with contextlib.closing(Terminal(shell, "repl")) as terminal:
        enter_input("\x1b[A\r", "V = two.\n")

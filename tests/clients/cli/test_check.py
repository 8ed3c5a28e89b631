import re

import pytest


def test_check_does_not_run_initialization_goals(local_shell):
    local_shell.write_file(
        "main.pl", ":- initialization((main, halt(5))).\nmain :- ancestor(_, X), write(X).\n"
    )
    assert local_shell.run("check", "main.pl", "family.pl") == (0, "", "")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_warnings_report_line_and_column(local_shell, line_end):
    text = ":- [family]. % kin\np(X, Unused) :-\n    true,\n    ancestr(X, _).\n"
    local_shell.write_file("main.pl", text.replace("\n", line_end))
    assert local_shell.run("check", "main.pl") == (
        1,
        "",
        "main.pl:2:1: warning: Singleton variables: [Unused]\n"
        "    p(X, Unused) :-\n"
        "    ^\n"
        "main.pl:4:5: warning: Unknown procedure: ancestr/2. Did you mean ancestor/2?\n"
        "        ancestr(X, _).\n"
        "        ^\n",
    )


def test_syntax_error_exits_with_error(local_shell):
    local_shell.write_file("bad.pl", "p(a b).\n")
    status, _, err = local_shell.run("check", "bad.pl")
    assert status == 2
    assert err.startswith("bad.pl:1:5: error: ")


@pytest.mark.parametrize(
    ("text", "undefined"),
    [
        ("p :- ( a -> \\+ b ; catch(c, _, d) ).", ["a/0", "b/0", "c/0", "d/0"]),
        (
            "p(L) :- setof(X, Y^a(X, Y), L), maplist(b(1), L, _), foldl(c, L, 0, _).",
            ["a/2", "b/3", "c/3"],
        ),
        (
            "p(L) :- maplist([X]>>a(X), L), maplist(maplist(b), L), call(lists:c, 1).",
            ["a/1", "b/1", "c/1"],
        ),
        ("s --> [x], a, { b }.\np :- phrase(c, []), phrase(([x], s), []).", ["a/2", "b/0", "c/2"]),
        (":- initialization(main).", ["main/0"]),
        (":- initialization(main, main).\nmain(_).", []),
        (":- dynamic(a/1).\np :- a(_), assertz(b(1)), b(_), !.", []),
        (":- dynamic(p/0).\np :- a.", ["a/0"]),
        (":- table p/1.\np(X) :- a(X).\nq(X), b(X) => c.", ["a/1", "b/1", "c/0"]),
        (":- use_module(library(clpfd)).\np(X) :- X #> 1, label([X]).", []),
        ("include(_, _, _).\np :- include(data, _, _).", []),
    ],
)
def test_undefined_predicates(local_shell, text, undefined):
    status, _, err = local_shell.run("check", local_shell.write_file("p.pl", text))
    found = re.findall(r"^p\.pl:\d+:\d+: warning: Unknown procedure: (\w+/\d+)", err, re.M)
    assert (status, found) == (1 if undefined else 0, undefined)

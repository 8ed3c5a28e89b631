"""Source files that are not plain UTF-8."""

import pytest

FACT = "word('café').\n"
LATIN1_DIRECTIVE = ":- encoding(iso_latin_1).\n"
SOURCES = {
    "latin1": (LATIN1_DIRECTIVE + FACT).encode("latin1"),
    "latin1_header": ("#!/bin/sh\n% ©\n" + LATIN1_DIRECTIVE + FACT).encode("latin1"),
    "cp1252": (":- encoding('windows-1252').\n% €\n" + FACT).encode("cp1252"),
    "utf8_before_directive": (FACT + LATIN1_DIRECTIVE).encode(),
    "back_to_utf8": LATIN1_DIRECTIVE.encode() + b"% \xe9\n:- encoding(utf8).\n" + FACT.encode(),
    "directive_in_comment": (f"/* a. {LATIN1_DIRECTIVE} */\n% {LATIN1_DIRECTIVE}{FACT}").encode(),
    **{
        encoding: ("\ufeff" + LATIN1_DIRECTIVE + FACT).encode(encoding)
        for encoding in ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
    },
}
ANSWER = (0, "X = café.\n", "")


@pytest.mark.parametrize("name", SOURCES)
def test_source_is_decoded(local_shell, name):
    local_shell.write_file("words.pl", SOURCES[name])
    assert local_shell.run("query", "words.pl", "-g", "word(X)") == ANSWER


@pytest.mark.parametrize("name", ["latin1", "utf-16-le"])
def test_every_command_decodes_sources(local_shell, start_server, name):
    local_shell.write_file("words.pl", SOURCES[name])
    assert local_shell.run("check", "words.pl") == (0, "", "")
    assert local_shell.run("repl", stdin="[words], word(X).\n") == ANSWER
    url = start_server("--theory", f"preloaded={local_shell.directory}/words.pl").url
    local_shell.options = ("--url", url)
    assert local_shell.run("theory", "put", "uploaded", "words.pl")[0] == 0
    for theory in ("preloaded", "uploaded"):
        assert local_shell.run("query", "--use", theory, "-g", "word(X)") == ANSWER


def test_only_included_files_inherit_the_encoding(local_shell):
    local_shell.write_file("main.pl", LATIN1_DIRECTIVE + ":- include(words).\n:- [other].\n")
    local_shell.write_file("words.pl", FACT.encode("latin1"))
    local_shell.write_file("other.pl", "other_" + FACT)
    assert local_shell.run("query", "main.pl", "-g", "word(X), other_word(X)") == ANSWER


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (b":- encoding(klingon).\n", "bad.pl:1:21: unknown encoding 'klingon'"),
        (
            "\ufeffa.\nb".encode("utf-16-le") + b"\x00\xdc",
            "bad.pl:2:2: the text is not valid UTF-16",
        ),
        (b"% :- encoding(iso_latin_1).\np('\xe9').", "bad.pl:2:4: the text is not valid UTF-8"),
    ],
)
def test_decoding_error_has_line_and_column(local_shell, source, expected):
    status, _, err = local_shell.run("check", local_shell.write_file("bad.pl", source))
    assert status == 2
    assert expected in err

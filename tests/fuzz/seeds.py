"""Usage: seeds.py OUTPUT_DIRECTORY

Writes the seed corpus of each fuzz target, extracted from the project's tests.
"""

import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).parent.parent
FORMAT_CALL = re.compile(r"""(["'])([^"'\n]*~.*?)\1, ?\[(.*?)\]""")


def extract_programs() -> Iterator[str]:
    """Yields each goal of the behaviour cases, prefixed with its group's theory."""
    for path in sorted(TESTS.glob("behaviour/*.cases")):
        theory = ""
        for line in path.read_text().replace("\n| ", " ").splitlines():
            if line.startswith("== "):
                theory = ""
            elif line.startswith(("?- ", "?! ")):
                yield f"{theory}\n?- {line[3:].split(' ~> ')[0]}"
            elif not line.startswith(("@", "%", "   ")):
                theory += line + "\n"


def extract_requests() -> Iterator[str]:
    for case in json.loads((TESTS / "e2e/solve_cases.json").read_text()):
        yield json.dumps(case["send"])
    for path in sorted(TESTS.glob("unit/protocol/*.cpp")):
        for text in re.findall(r'R"\((.*?)\)"', path.read_text(), re.DOTALL):
            yield text
            yield '{"bindings":{"X":' + text + "}}"


def main() -> None:
    texts = list(extract_programs())
    seeds = {
        "program": texts,
        "reader": texts,
        "json": list(extract_requests()),
        "format": [
            f"{call[2]}\n{call[3]}" for text in texts for call in FORMAT_CALL.finditer(text)
        ],
    }
    for target, inputs in seeds.items():
        output_directory = Path(sys.argv[1], target)
        output_directory.mkdir(parents=True, exist_ok=True)
        for text in inputs:
            (output_directory / hashlib.sha1(text.encode()).hexdigest()).write_text(text)


if __name__ == "__main__":
    main()

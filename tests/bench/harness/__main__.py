"""Benchmarks resolvent on loopback, and the baseline systems in the same run.

Options after "--" are passed to `resolvent serve`. The exit status is 1 if any measurement
failed. Examples:

  ./dev bench core runtime
  ./dev bench core/nrev --no-peers -- --native off
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cli
import clients
import durability
import embedded
import growth
import limits
import load
import overload
import programs
import search
import service
import soak
import suspended_queries
import theories
from report import Table, describe_machine
from settings import BENCH_DIRECTORY, ROOT, Settings

SUITES: dict[str, Callable[[Settings, str], Iterator[Table]]] = {
    "core": partial(programs.run_suite, "core"),
    "applications": partial(programs.run_suite, "applications"),
    "runtime": partial(programs.run_suite, "runtime"),
    "library": partial(programs.run_suite, "library"),
    "growth": growth.run_suite,
    "search": search.run_suite,
    "service": service.run_suite,
    "embedded": embedded.run_suite,
    "states": suspended_queries.run_suite,
    "durability": durability.run_suite,
    "limits": limits.run_suite,
    "load": load.run_suite,
    "overload": overload.run_suite,
    "soak": soak.run_suite,
    "theories": theories.run_suite,
    "cli": cli.run_suite,
    "clients": clients.run_suite,
}


def parse_selection(text: str) -> tuple[str, str]:
    """Returns the suite's name, and a glob pattern for its programs."""
    suite, _, program = text.removesuffix(".pl").partition("/")
    if suite not in SUITES:
        raise argparse.ArgumentTypeError(f"unknown suite {suite}")
    if program and not any((BENCH_DIRECTORY / suite).glob(f"{program}.pl")):
        raise argparse.ArgumentTypeError(f"{suite} has no program {program}")
    return suite, program or "*"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_argument = parser.add_argument
    add_argument(
        "suites", nargs="*", type=parse_selection, metavar="SUITE[/PROGRAM]", help=", ".join(SUITES)
    )
    add_argument(
        "--seconds", type=float, default=0.5, help="duration of one measurement (default: 0.5)"
    )
    add_argument(
        "--runs", type=int, default=3, help="runs per measurement; the best counts (default: 3)"
    )
    add_argument(
        "--soak-seconds", type=float, default=600, help="duration of the soak test (default: 600)"
    )
    add_argument(
        "--facts", type=int, default=10**6, help="facts in the stored theory (default: 1000000)"
    )
    add_argument("--no-peers", action="store_true", help="skip the baseline systems")
    add_argument(
        "--bin", type=Path, default=ROOT / "build/bin", help="directory of the built executables"
    )
    return parser


def main(arguments: list[str]) -> int:
    separator_index = arguments.index("--") if "--" in arguments else len(arguments)
    parser = make_parser()
    options = parser.parse_intermixed_args(arguments[:separator_index])
    if min(options.seconds, options.soak_seconds, options.runs) <= 0:
        parser.error("--seconds, --soak-seconds and --runs must be positive")
    if options.facts < 10**5:
        parser.error("--facts must be at least 100000")
    error_count = 0
    with tempfile.TemporaryDirectory(prefix="resolvent-bench-") as temporary_directory:
        settings = Settings(
            seconds=options.seconds,
            soak_seconds=options.soak_seconds,
            run_count=options.runs,
            fact_count=options.facts,
            includes_baselines=not options.no_peers,
            binary_directory=options.bin,
            server_options=arguments[separator_index + 1 :],
            temporary_directory=Path(temporary_directory),
        )
        print(describe_machine(settings))
        for suite, pattern in options.suites or [
            (suite, "*") for suite in SUITES if suite != "soak"
        ]:
            for table in SUITES[suite](settings, pattern):
                error_count += table.print_summary()
    return 1 if error_count else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

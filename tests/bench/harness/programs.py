"""The core, applications, runtime and library suites: each program's top/0, repeated.

resolvent is timed by the client, over the whole request. The baseline systems time their own loop,
so their start-up and compilation are not counted.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from measure import measure_iteration_time, try_measure
from processes import run_command
from report import Ratio, Table
from server import MAX_LIMITS, start_resolvent
from settings import BENCH_DIRECTORY, Settings, find_programs

BENCH_LOOP_THEORY = r"""
bench_loop(Count) :- \+ (between(1, Count, _), \+ top).
"""

GPROLOG_MAIN = """
:- initialization(bench_main).
bench_main :-
    argument_list([Argument]), number_atom(Count, Argument), real_time(Start),
    catch(bench_loop(Count), Error, (writeq(Error), nl, fail)), !,
    real_time(End), write(End), write(' '), write(Start), nl, halt.
bench_main :- halt(1).
"""

# GNU Prolog has fixed-size stacks and no garbage collector. Sizes are in KB, under 2 GB in total.
GPROLOG_SIZES = {
    "GLOBALSZ": "1200000",
    "LOCALSZ": "400000",
    "TRAILSZ": "200000",
    "MAX_ATOM": "1048576",
}


def time_swipl_goal(goal: str, *files: Path) -> float:
    timed_goal = f"get_time(Start), {goal}, get_time(End), Seconds is End - Start, writeln(Seconds)"
    options = ["-O", "-q", "-f", "none", "--on-error=halt", "-g", timed_goal, "-t", "halt"]
    return float(run_command(["swipl", *options, *files]).split()[-1])


def measure_resolvent(settings: Settings, theory: str) -> float:
    with start_resolvent(settings) as server:
        return measure_iteration_time(
            settings,
            lambda iteration_count: server.time_first_solution(
                theory=theory, goal=f"bench_loop({iteration_count})", **MAX_LIMITS
            ),
        )


def measure_swipl(settings: Settings, theory: str) -> float:
    source = settings.temporary_directory / "program.pl"
    source.write_text(theory)
    return measure_iteration_time(
        settings, lambda iteration_count: time_swipl_goal(f"bench_loop({iteration_count})", source)
    )


def measure_gplc(settings: Settings, theory: str) -> float:
    source, executable = (
        settings.temporary_directory / "program.pl",
        settings.temporary_directory / "program",
    )
    source.write_text(theory + GPROLOG_MAIN)
    run_command(["gplc", "--no-top-level", "-o", executable, source])

    def time_iterations(iteration_count: int) -> float:
        end, start = run_command([executable, str(iteration_count)], GPROLOG_SIZES).split()[-2:]
        return (int(end) - int(start)) / 1000

    return measure_iteration_time(settings, time_iterations)


def get_gprolog_port(program: Path) -> Path:
    """Returns the path of the port of a CLP(FD) `program` to GNU Prolog's solver."""
    return BENCH_DIRECTORY / "baselines/fd" / program.name


def compare_systems(title: str, settings: Settings, programs: list[Path], with_gplc: bool) -> Table:
    systems: dict[str, Callable[[Settings, str], float]] = {"resolvent": measure_resolvent}
    if settings.includes_baselines:
        systems["swipl -O"] = measure_swipl
        if with_gplc:
            systems["gplc"] = measure_gplc
    ratios = [Ratio(f"x {baseline}", baseline, "resolvent") for baseline in list(systems)[1:]]
    table = Table(f"{title}: milliseconds per iteration", list(systems), ratios, scale=1000)
    for program in programs:
        sources = {"gplc": get_gprolog_port(program)} if get_gprolog_port(program).exists() else {}
        table.add_row(
            program.stem,
            *(
                try_measure(
                    partial(
                        system, settings, sources.get(name, program).read_text() + BENCH_LOOP_THEORY
                    )
                )
                for name, system in systems.items()
            ),
        )
    return table


def run_suite(suite: str, settings: Settings, pattern: str) -> Iterator[Table]:
    programs = find_programs(suite, pattern)
    clpfd_programs = [program for program in programs if get_gprolog_port(program).exists()]
    if other_programs := [program for program in programs if program not in clpfd_programs]:
        # GNU Prolog lacks the libraries.
        yield compare_systems(suite, settings, other_programs, with_gplc=suite != "library")
    if clpfd_programs:
        yield compare_systems("CLP(FD)", settings, clpfd_programs, with_gplc=True)

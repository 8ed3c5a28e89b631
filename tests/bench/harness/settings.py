"""The command-line settings, and the paths of the benchmark programs."""

from dataclasses import dataclass
from pathlib import Path

BENCH_DIRECTORY = Path(__file__).resolve().parent.parent
ROOT = BENCH_DIRECTORY.parent.parent


@dataclass(frozen=True)
class Settings:
    seconds: float
    soak_seconds: float
    run_count: int
    fact_count: int
    includes_baselines: bool
    binary_directory: Path
    server_options: list[str]
    temporary_directory: Path


def find_programs(suite: str, pattern: str) -> list[Path]:
    return sorted((BENCH_DIRECTORY / suite).glob(f"{pattern}.pl"))

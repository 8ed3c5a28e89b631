"""Usage: stream.py URL rest|session GOAL COUNT [asyncio]

Prints the seconds to fetch all solutions, the sum of their X, and /proc/self/status.
"""

import asyncio
import sys
import time
from pathlib import Path

from resolvent import AsyncClient, Client


def stream_blocking(url: str, transport: str, goal: str, solution_count: int) -> tuple[float, int]:
    with Client(url) as client, client.session() as session:
        connection = session if transport == "session" else client
        connection.query("true").holds()
        start = time.perf_counter()
        total = sum(solution["X"] for solution in connection.query(goal, {"N": solution_count}))
        return time.perf_counter() - start, total


async def stream_async(
    url: str, transport: str, goal: str, solution_count: int
) -> tuple[float, int]:
    async with AsyncClient(url) as client, client.session() as session:
        connection = session if transport == "session" else client
        await connection.query("true").holds()
        start = time.perf_counter()
        total = 0
        async for solution in connection.query(goal, {"N": solution_count}):
            total += solution["X"]
        return time.perf_counter() - start, total


if __name__ == "__main__":
    arguments = (sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4]))
    print(*(asyncio.run(stream_async(*arguments)) if sys.argv[5:] else stream_blocking(*arguments)))
    print(Path("/proc/self/status").read_text())

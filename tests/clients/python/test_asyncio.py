"""Behaviour that is specific to asyncio. The other logic is shared with the blocking client."""

import asyncio
import contextlib

import pytest
from resolvent import AsyncClient, Client, OverloadedError

for_each_transport = pytest.mark.parametrize("in_session", [False, True])


@contextlib.asynccontextmanager
async def connect(url, in_session, **options):
    async with AsyncClient(url, **options) as client, client.session() as session:
        yield session if in_session else client


@for_each_transport
def test_tasks_share_a_client_or_a_session(server, in_session):
    async def collect_solutions(connection, limit):
        query = connection.query("between(1, N, X)", {"N": limit})
        assert await query.holds()
        assert len(await query.all()) == limit
        return [solution["X"] async for solution in query]

    async def main():
        async with connect(server.url, in_session) as connection:
            return await asyncio.gather(
                *(collect_solutions(connection, limit) for limit in (5, 100, 1200))
            )

    assert asyncio.run(main()) == [list(range(1, limit + 1)) for limit in (5, 100, 1200)]


@for_each_transport
def test_leaving_a_loop_releases_the_query(start_server, in_session):
    server = start_server("--max-cursors", "1", "--max-session-queries", "1")

    async def main():
        async with connect(server.url, in_session, retry_seconds=0) as connection:
            async for _ in connection.query("repeat"):
                with pytest.raises(OverloadedError):
                    await connection.query("true").all()
                break
            while True:
                with contextlib.suppress(OverloadedError):
                    return await connection.query("true").all()
                await asyncio.sleep(0.01)

    assert asyncio.run(asyncio.wait_for(main(), 30)) == [{}]


def test_closing_the_client_waits_for_pending_releases(start_server):
    server = start_server("--max-cursors", "1")

    async def main():
        async with AsyncClient(server.url) as client:
            async for _ in client.query("repeat"):
                break

    asyncio.run(main())
    with Client(server.url, retry_seconds=0) as client:
        assert client.query("true").all() == [{}]


@for_each_transport
def test_cancelling_a_task_cancels_its_query(start_server, in_session):
    server = start_server("--max-running", "1")

    async def main():
        async with connect(server.url, in_session) as connection:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(
                    connection.query("sleep(200)", timeout_ms=200_000).all(), 0.2
                )
            await asyncio.sleep(0.05)
            return await asyncio.wait_for(connection.query("true").holds(), 30)

    assert asyncio.run(main())


def test_an_async_host_function_survives_a_disconnect(proxy):
    async def double(number):
        await asyncio.sleep(0)
        proxy.drop_next("request")
        return 2 * number

    async def main():
        async with connect(proxy.url, in_session=True) as session:
            await session.provide_function("double", 2, double)
            return await session.query("double(4, X)").all()

    assert (asyncio.run(main()), proxy.drop_count) == ([{"X": 8}], 1)


def test_the_blocking_client_works_inside_an_event_loop(connection):
    async def run_notebook_cell():
        return list(connection.query("member(X, [1, 2])"))

    assert asyncio.run(run_notebook_cell()) == [{"X": 1}, {"X": 2}]

"""The blocking client and session. Each method delegates to its async counterpart."""

from .client import DEFAULT_RETRY_SECONDS, AsyncClient, AsyncSession
from .query import Query, QueryFactory
from .runtime import BlockingRuntime
from .sync_wrapper import SyncWrapper, make_blocking


class _BlockingQueryFactory(QueryFactory[Query], SyncWrapper):
    def __init__(self, delegate: AsyncClient | AsyncSession) -> None:
        QueryFactory.__init__(self, delegate._backend, Query)
        SyncWrapper.__init__(self, delegate)


class Session(_BlockingQueryFactory):
    """Keeps clauses, flags and operators between queries. Connects on first use."""

    consult = make_blocking(AsyncSession.consult)
    provide = make_blocking(AsyncSession.provide)
    provide_function = make_blocking(AsyncSession.provide_function)
    reset = make_blocking(AsyncSession.reset)


class _BlockingAsyncClient(AsyncClient):
    _runtime_type = BlockingRuntime


class Client(_BlockingQueryFactory):
    """If `url` is None, reads RESOLVENT_URL and RESOLVENT_TOKEN from the environment."""

    _delegate: AsyncClient

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        retry_seconds: float = DEFAULT_RETRY_SECONDS,
    ) -> None:
        super().__init__(_BlockingAsyncClient(url, token=token, retry_seconds=retry_seconds))

    def session(self) -> Session:
        return Session(self._delegate.session())

    put_theory = make_blocking(AsyncClient.put_theory)
    update_facts = make_blocking(AsyncClient.update_facts)
    delete_theory = make_blocking(AsyncClient.delete_theory)
    get_theory = make_blocking(AsyncClient.get_theory)
    list_theories = make_blocking(AsyncClient.list_theories)

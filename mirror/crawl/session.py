"""Being signed in for a run: the links to stay away from."""

from mirror.crawl.hosts import Hosts
from mirror.crawl.recorder import Recorder
from mirror.crawl.tally import Tally
from mirror.crawl.worker import Result
from mirror.net.client import Client
from mirror.policy.scope import Scope
from mirror.store.store import Store


class Session:
    def __init__(
        self,
        store: Store,
        scope: Scope,
        client: Client,
        hosts: Hosts,
        recorder: Recorder,
        tally: Tally,
    ) -> None:
        self._scope = scope
        self._client = client

    def begin(self) -> None:
        self._scope.signed_in = self._client.credentials.in_use

    def absorbs(self, result: Result) -> bool:
        """Whether a result was dealt with here, and must not be recorded."""
        self._scope.signed_in |= self._client.credentials.in_use
        return False

    def end(self) -> None:
        self._scope.signed_in = False

"""All the recordings' documents, and news of their changes for whoever waits for it."""

import threading
from collections.abc import Callable, Iterator, Mapping

from speechmani.corpus import Annotation, Corpus, Results
from speechmani.editor._document import Document, Snapshot


class NotFoundError(Exception):
    """A request names a recording, or asks a question, that does not exist."""


class Documents(Mapping[str, Snapshot]):
    """Each recording's latest snapshot, by name. Any thread may use it.

    `revision` rises whenever something that the page shows changes. `revisions` say when each
    recording last changed, and `corrected` when a person last changed it.
    """

    def __init__(self, corpus: Corpus, results: Results, left_out: frozenset[str]) -> None:
        self._results = results
        self._documents = {r.name: Document(results, r, left_out) for r in corpus.recordings}
        self._news = threading.Condition()
        self._writing = threading.RLock()
        self.revision = self.latest_change = self.latest_correction = self._table_revision = 0
        self.revisions = dict.fromkeys(self._documents, 0)
        self.corrected = dict.fromkeys(self._documents, 0)
        self.is_closed = False

    def __getitem__(self, name: str) -> Snapshot:
        return self._documents[name].snapshot

    def __iter__(self) -> Iterator[str]:
        return iter(self._documents)

    def __len__(self) -> int:
        return len(self._documents)

    def refreshed(self, name: str) -> Document:
        """The recording's document, with whatever another program has saved since."""
        if name not in self._documents:
            raise NotFoundError(name)
        if (document := self._documents[name]).refresh():
            self.announce(name, is_correction=True)
        return document

    def change(
        self, name: str, changed: Callable[[Annotation], Annotation], *, is_correction: bool
    ) -> None:
        with self._writing:
            if not self.is_closed and self.refreshed(name).change(changed):
                self.announce(name, is_correction=is_correction)

    def announce(self, name: str | None = None, *, is_correction: bool = False) -> None:
        with self._news:
            self.revision += 1
            if name:
                self.revisions[name] = self.latest_change = self.revision
            if name and is_correction:
                self.corrected[name] = self.latest_correction = self.revision
            self._news.notify_all()

    def wait_for(self, is_ready: Callable[[], object], seconds: float | None = None) -> bool:
        """Wait for news that makes something ready, and say whether it came."""
        with self._news:
            return bool(self._news.wait_for(lambda: is_ready() or self.is_closed, seconds))

    @property
    def is_table_behind(self) -> bool:
        return self._table_revision < self.latest_change

    def write_table(self) -> None:
        with self._writing:
            self._table_revision = self.latest_change
            drafts = ((name, each.draft) for name, each in self._documents.items())
            self._results.write_table({name: draft.annotation for name, draft in drafts if draft})

    def close(self) -> None:
        """A write that is under way ends first, and none follows."""
        with self._writing:
            self.is_closed = True
        self.announce()

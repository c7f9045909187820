"""Tasks on this machine's cores: one thread for each, and no threads of the libraries' own."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds blocks of its own, so memory grows with their number.
MOST_THREADS_UNASKED = 8


@dataclass(frozen=True)
class Threads:
    executor: ThreadPoolExecutor
    count: int
    libraries: ThreadpoolController

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        if min(self.count, len(items)) <= 1:
            yield from map(function, items)
            return

        def submit(item: Item) -> Future[Result]:
            return self.executor.submit(lambda: on_one_core(self.libraries, function, item))

        with self.libraries.limit(limits=1):
            yield from in_order(submit, Future.result, items, 2 * self.count)


@contextmanager
def local_threads(jobs: int | None) -> Iterator[Threads]:
    from joblib import cpu_count  # Unlike os.cpu_count, it heeds affinity and containers' quotas.

    count = jobs or min(cpu_count(), MOST_THREADS_UNASKED)
    executor = ThreadPoolExecutor(count, thread_name_prefix="speechmani")
    libraries = ThreadpoolController()  # The search is slow, so it is made once for a job.
    try:
        with libraries.limit(limits=jobs):
            yield Threads(executor, count, libraries)
    finally:
        # After an error or Ctrl-C, nobody wants the result of a task that is still running.
        executor.shutdown(wait=False, cancel_futures=True)


def on_one_core(
    libraries: ThreadpoolController, function: Callable[[Item], Result], item: Item
) -> Result:
    # OpenMP's limit belongs to the thread that sets it, so it must be set here.
    libraries.select(user_api="openmp").limit(limits=1)
    return function(item)


def in_order(
    submit: Callable[[Item], Any], wait: Callable[[Any], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Yield each item's result, with at most `ahead` later ones under way."""
    futures: deque[Any] = deque()
    try:
        for item in items:
            futures.append(submit(item))
            if len(futures) > ahead:
                yield wait(futures.popleft())
        while futures:
            yield wait(futures.popleft())
    finally:
        for future in futures:
            future.cancel()

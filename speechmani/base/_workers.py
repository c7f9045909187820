"""The map over workers: this machine's threads, or a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Protocol, TypeVar

from speechmani.base._cluster import Cluster, dask_cluster
from speechmani.base._errors import SpeechmaniError
from speechmani.base._progress import track
from speechmani.base._threads import local_threads

Item = TypeVar("Item")
Result = TypeVar("Result")


class Pool(Protocol):
    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]: ...


_pool: ContextVar[Pool | None] = ContextVar("pool", default=None)
_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)


@contextmanager
def use_workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Run each `map_workers` inside the block on `jobs` threads, or on a Dask cluster.

    Either way this process, with its numerical libraries, keeps to `jobs` cores.
    """
    if jobs is not None and jobs < 1:
        raise SpeechmaniError(f"--jobs {jobs}: the number of cores must be 1 or more.")
    with ExitStack() as stack:
        pool: Pool = stack.enter_context(local_threads(jobs))
        if scheduler is not None:
            pool = stack.enter_context(dask_cluster(scheduler))
        stack.callback(_pool.reset, _pool.set(pool))
        stack.callback(_jobs.reset, _jobs.set(jobs))
        yield


def allowed_cores() -> int | None:
    """The `jobs` of the enclosing `use_workers`, for code that starts threads of its own."""
    return _jobs.get()


def map_workers(
    function: Callable[[Item], Result], items: Sequence[Item], description: str
) -> Iterator[Result]:
    """Yield ``function(item)`` in order, with only a few results in memory at a time.

    Outside `use_workers` this is a plain loop. `function` and the items must be picklable, and
    paths absolute, because they may travel to another machine: `function` once, so bind shared
    arrays to it. A task may run twice, if its worker dies.
    """
    pool = _pool.get()
    results = map(function, items) if pool is None else pool.map(function, items)
    yield from track(results, description, len(items))


def blind_workers(file: Path) -> list[str]:
    """The addresses of the workers that do not see `file` as this process does."""
    pool = _pool.get()
    return pool.blind_to(file) if isinstance(pool, Cluster) else []

"""Tasks on a Dask cluster whose workers share this machine's files."""

import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from speechmani.base._errors import SpeechmaniError
from speechmani.base._threads import in_order, on_one_core

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_WITHIN_S = 5.0
WORKERS_WITHIN_S = 20.0


@dataclass(frozen=True)
class Cluster:
    client: Any
    address: str

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        # Pickled here, since Dask would search plain arguments for tasks. The function is the
        # result of a task, not scattered data, so that it outlives the worker that holds it.
        with self.explaining():
            threads = self.client.nthreads()
            shared = self.client.submit(pickle.loads, pickle.dumps(function), pure=False)

        def submit(item: Item) -> Any:
            with self.explaining():
                return self.client.submit(_run, shared, pickle.dumps(item), pure=False)

        yield from in_order(submit, self._result, items, 3 * max(1, sum(threads.values())))

    def blind_to(self, file: Path) -> list[str]:
        with self.explaining():
            sizes = self.client.run(_size, file)
        return sorted(worker for worker, size in sizes.items() if size != _size(file))

    def require_workers(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=WORKERS_WITHIN_S)
        except TimeoutError as error:
            raise SpeechmaniError(
                f"{self.address}: the scheduler has no workers. "
                f"Start some with `dask worker {self.address}`."
            ) from error

    def require_same_version(self) -> None:
        from speechmani import __version__

        versions = self.client.run(lambda: __import__("speechmani").__version__, on_error="return")
        for worker, version in sorted(versions.items()):
            if version != __version__:
                raise SpeechmaniError(
                    f"{worker}: this worker does not have speechmani {__version__} ({version}). "
                    "Install that version there, and restart the worker."
                )

    @contextmanager
    def explaining(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError

        try:
            yield
        except KilledWorker as error:
            raise SpeechmaniError(
                f"{self.address}: workers keep dying on the same task, most likely for want of "
                "memory. Raise their --memory-limit, or lower their --nthreads, and run again."
            ) from error
        except (CancelledError, ClosedClientError, OSError) as error:
            is_plain = isinstance(error, OSError) and not isinstance(error, CommClosedError)
            if is_plain and self.client.status == "running":
                raise  # A task failed, and not the connection.
            raise SpeechmaniError(
                f"{self.address}: lost the scheduler. Start it and run again: the frames "
                "extracted so far are in the cache."
            ) from error

    def _result(self, future: Any) -> Any:
        with self.explaining():
            while True:
                with suppress(TimeoutError):
                    return future.result(timeout=CONNECT_WITHIN_S)
                if future.done():
                    return future.result()
                # Dask itself would wait for ever.
                self.require_workers()


@contextmanager
def dask_cluster(address: str) -> Iterator[Cluster]:
    try:
        import dask
        import distributed
    except ImportError as error:
        raise SpeechmaniError(
            '--scheduler needs Dask. Run `pip install ".[dask]"` in your clone of speechmani.'
        ) from error

    with ExitStack() as stack:
        # A kernel basis is meant to travel with its function, and is larger than Dask expects.
        stack.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
        )
        # The client logs a traceback for each fault that we explain in a sentence.
        logger = logging.getLogger("distributed.client")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)
        try:
            # A client made with a malformed address hangs when it is collected.
            distributed.comm.get_address_host_port(address)
            client = distributed.Client(address, timeout=CONNECT_WITHIN_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SpeechmaniError(
                f"{address}: cannot reach a Dask scheduler here ({error}). Start one with "
                "`dask scheduler`, and give the address that it prints, such as tcp://HOST:8786."
            ) from error
        stack.callback(client.close)
        cluster = Cluster(client, address)
        with cluster.explaining():
            cluster.require_workers()
            cluster.require_same_version()
        yield cluster


def _run(function: Callable[[Any], Result], item: bytes) -> Result:
    return on_one_core(ThreadpoolController(), function, pickle.loads(item))


def _size(file: Path) -> int | None:
    try:
        return file.stat().st_size
    except OSError:
        return None

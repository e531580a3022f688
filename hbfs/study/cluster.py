"""Computing on Dask. Workers need hbfs, but no shared disk."""

import logging
import pickle
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from threadpoolctl import threadpool_limits

from hbfs.errors import HbfsError
from hbfs.study.record import Entry, Failure, RunId
from hbfs.study.workload import Workload, release

try:
    import distributed
except ImportError:
    raise HbfsError("--scheduler needs Dask: pip install 'hbfs[dask]'") from None

CONNECT_SECONDS = 5
BATCH_SECONDS = 1.0  # short runs share a task, which costs the scheduler a few milliseconds
_PLUGIN_PREFIX = "hbfs-workload-"


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client whose scheduler answers, and whose workers so far have this very hbfs."""
    logger = logging.getLogger("distributed.client")
    logger.addFilter(_not_a_lost_connection)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HbfsError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        if not (workers := client.run(release, on_error="return")):
            logging.getLogger(__name__).warning("Waiting for workers to join %s.", address)
        for worker, found in workers.items():
            # One that has just left is no reason to stop.
            if not isinstance(found, OSError):
                _check_release(f"The worker at {worker}", found, release())
        yield client
    finally:
        client.close(timeout=CONNECT_SECONDS)
        logger.removeFilter(_not_a_lost_connection)


def _not_a_lost_connection(record: logging.LogRecord) -> bool:
    """Hides Dask's traceback of a lost connection, which becomes an HbfsError instead."""
    return record.levelno < logging.ERROR


def _check_release(who: str, found: Any, wanted: str) -> None:
    if found != wanted:
        has = found if isinstance(found, str) else f"no usable hbfs ({found})"
        raise HbfsError(f"{who} has {has}, but this is {wanted}. Install the same one on both.")


class _WorkloadPlugin(distributed.WorkerPlugin):
    """The datasets and plug-ins. Dask sends it once to each worker, also to one that joins late."""

    def __init__(self, workload: Workload) -> None:
        # Left packed until the worker's release has been checked.
        self.packed, self.release = pickle.dumps(workload), release()
        self.workload: Workload | None = None

    def open(self, address: str) -> Workload:
        _check_release(f"The worker at {address}", release(), self.release)
        if self.workload is None:
            workload = pickle.loads(self.packed)
            workload.build_scorers()  # loads the libraries whose threads are to be limited
            threadpool_limits(1)
            self.workload = workload
        return self.workload


def _compute_batch(plugin: str, runs: list[RunId]) -> list[Entry]:
    worker: Any = distributed.get_worker()
    return worker.plugins[plugin].open(worker.address).compute_batch(runs)


def _abandoned_plugins(dask_scheduler: Any) -> list[str]:
    """The workloads that killed coordinators have left on the workers."""
    names = [name for name in dask_scheduler.worker_plugins if name.startswith(_PLUGIN_PREFIX)]
    return [
        name for name in names if name.removeprefix(_PLUGIN_PREFIX) not in dask_scheduler.clients
    ]


def compute_on_cluster(
    workload: Workload, runs: Sequence[RunId], client: Any
) -> Generator[Entry, None, None]:
    """`runs` come longest first. Dask repeats the tasks of a worker that dies."""
    plugin = _PLUGIN_PREFIX + client.id
    try:
        for name in client.run_on_scheduler(_abandoned_plugins):
            with suppress(ValueError):  # another coordinator was quicker
                client.unregister_worker_plugin(name)
        client.register_plugin(_WorkloadPlugin(workload), name=plugin)
        yield from _gather(client, plugin, workload, runs)
    except (CancelledError, OSError) as error:
        raise HbfsError(
            "The connection to the Dask scheduler was lost. Finished runs are stored, and the "
            "same command resumes."
        ) from error
    finally:
        if client.status == "running":
            with suppress(OSError, ValueError):
                client.unregister_worker_plugin(plugin)


def _gather(client: Any, plugin: str, workload: Workload, runs: Sequence[RunId]) -> Iterator[Entry]:
    finished = distributed.as_completed(loop=client.loop)
    batches: dict[Any, list[RunId]] = {}
    retried: set[RunId] = set()

    def submit(batch: list[RunId]) -> None:
        priority = sum(map(workload.cost, batch))
        future = client.submit(_compute_batch, plugin, batch, pure=False, priority=priority)
        batches[future] = batch
        finished.add(future)

    for batch in workload.batches(runs, BATCH_SECONDS):
        submit(batch)
    for futures in finished.batches():
        for future, entries in zip(futures, _results(client, futures), strict=True):
            batch = batches.pop(future)
            if entries is not None:
                yield from entries
            elif batch[0] in retried:
                yield Failure(*batch[0], "Dask workers died each time they were given this run.\n")
            else:
                # Dask blames every task that a dying worker holds, so each run is tried alone.
                retried.update(batch)
                for run in batch:
                    submit([run])


def _results(client: Any, futures: list[Any]) -> list[list[Entry] | None]:
    """None stands for a task that Dask gave up on, as its workers kept dying."""
    try:
        return client.gather(futures)
    except distributed.KilledWorker:
        return [None] if len(futures) == 1 else [_results(client, [one])[0] for one in futures]

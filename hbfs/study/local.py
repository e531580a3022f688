"""Computing on this machine's cores.

Each worker has a pipe of its own and one batch at a time. So a run that kills its worker can be
found and harms no other, and no worker outlives a killed parent. The standard library's pools
give neither, and would import the user's script again in each worker.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeAlias

from threadpoolctl import threadpool_limits

from hbfs.errors import HbfsError
from hbfs.study.record import Entry, Failure, RunId
from hbfs.study.worker import send
from hbfs.study.workload import Workload, release

Report: TypeAlias = Callable[[RunId, float], None]  # hears what share of a long run is done

WORTH_WORKERS = 3.0  # estimated seconds of work; estimates run high, and a start takes about one
_BATCH_SECONDS = 0.1
_MOST_PER_CORE = 4  # more workers would only use up memory
_THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "NUMBA")


def needs_workers(workload: Workload, runs: Sequence[RunId]) -> bool:
    """To save time, or to keep a plug-in's crash away from this process."""
    long = len(runs) > 1 and sum(map(workload.cost, runs)) >= WORTH_WORKERS
    return long or any(map(workload.is_foreign, runs))


def compute_here(
    workload: Workload, runs: Sequence[RunId], report: Report
) -> Generator[Entry, None, None]:
    with threadpool_limits(1):
        for run in runs:
            yield from workload.compute(run, partial(report, run))


class _Worker:
    """A process of `worker.py`. Its messages go to `inbox`, followed by None when it ends."""

    def __init__(self, inbox: "SimpleQueue[tuple[_Worker, Any]]") -> None:
        environment = os.environ | {f"{library}_NUM_THREADS": "1" for library in _THREAD_LIMITS}
        environment["PYTHONPATH"] = os.pathsep.join(path or os.curdir for path in sys.path)
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", "hbfs.study.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            process_group=0,  # Ctrl-C is the parent's to handle; a new session would escape `nice`
        )
        self.batch: list[RunId] = []
        Thread(target=self._listen, args=[inbox], daemon=True).start()

    def _listen(self, inbox: "SimpleQueue[tuple[_Worker, Any]]") -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError), self.process.stdout:
            while True:
                inbox.put((self, pickle.load(self.process.stdout)))
        inbox.put((self, None))

    def send(self, message: Any) -> None:
        with suppress(OSError):  # its listener reports the death
            send(message, self.process.stdin)

    def stop(self) -> int:
        self.process.kill()
        with suppress(OSError):
            self.process.stdin.close()
        return self.process.wait()


class Pool:
    """Starts its workers at once. `runs` come longest first; `jobs` of None is every core."""

    def __init__(self, workload: Workload, runs: Sequence[RunId], jobs: int | None) -> None:
        from joblib import cpu_count  # heeds affinity and containers' quotas

        self.workload = workload
        self.jobs = min(jobs or cpu_count(), _MOST_PER_CORE * cpu_count())
        self.waiting = deque(workload.batches(runs, _BATCH_SECONDS))
        self.retried: set[RunId] = set()
        self.workers: set[_Worker] = set()
        self.inbox: SimpleQueue[tuple[_Worker, Any]] = SimpleQueue()
        self._start_workers()

    def _start_workers(self) -> None:
        busy = sum(bool(worker.batch) for worker in self.workers)
        while len(self.workers) < min(self.jobs, busy + len(self.waiting)):
            self.workers.add(_Worker(self.inbox))

    def compute(self, report: Report) -> Generator[Entry, None, None]:
        packed = pickle.dumps(self.workload)
        while self.waiting or any(worker.batch for worker in self.workers):
            worker, message = self.inbox.get()
            match message:
                case _ if worker not in self.workers:  # it was stopped on purpose
                    pass
                case None:
                    yield from self._replace(worker)
                case float(share):
                    report(worker.batch[0], share)
                case str(found) if found != release():
                    raise HbfsError(
                        "hbfs changed on disk after this process loaded it. Start again."
                    )
                case str():
                    worker.send(packed)
                    self._assign(worker)
                case entries:
                    self._assign(worker)  # first, so that it does not wait for the disk
                    yield from entries

    def _assign(self, worker: _Worker) -> None:
        if self.waiting:
            worker.batch = self.waiting.popleft()
            worker.send(worker.batch)
        else:
            self.workers.remove(worker)
            worker.stop()

    def _replace(self, worker: _Worker) -> Iterator[Failure]:
        """A dead worker's built-in runs get a second try, each alone."""
        self.workers.remove(worker)
        status = worker.stop()
        cause = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        if not worker.batch:
            if not self.workers:
                raise HbfsError(f"A worker process {cause} as it started. Try --jobs 1.")
            return
        for run in worker.batch:
            if self.workload.is_foreign(run) or run in self.retried:
                yield Failure(*run, f"The worker process {cause} during this run.\n")
            else:
                self.retried.add(run)
                self.waiting.appendleft([run])
        self._start_workers()

    def close(self) -> None:
        for worker in self.workers:
            worker.stop()

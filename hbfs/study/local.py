"""Computing on this machine's cores.

Each worker has a pipe of its own and one run at a time. So a run that kills its worker is
known and harms no other, and no worker can outlive a killed parent; a pool gives neither.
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
from hbfs.study.cell import release
from hbfs.study.record import Entry, Failure, RunId
from hbfs.study.worker import send
from hbfs.study.workload import Workload

Report: TypeAlias = Callable[[RunId, float], None]  # hears what share of a long run is done

WORTH_WORKERS = 2.0  # estimated seconds of work; a worker takes about one to start
_MOST_PER_CORE = 4  # more workers would only use up memory
_THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "NUMBA")


def compute_locally(
    workload: Workload, runs: Sequence[RunId], jobs: int | None, report: Report
) -> Generator[Entry, None, None]:
    """`runs` come longest first. One job means this process alone; None, every core."""
    small = len(runs) == 1 or sum(map(workload.cost, runs)) < WORTH_WORKERS
    if jobs == 1 or (small and not any(map(workload.is_foreign, runs))):
        with threadpool_limits(1):
            for run in runs:
                yield from workload.compute(run, partial(report, run))
        return
    pool = _Pool(workload, runs, jobs)
    try:
        yield from pool.compute(report)
    finally:
        pool.stop()


class _Worker:
    def __init__(self, payload: bytes, inbox: "SimpleQueue[tuple[_Worker, Any]]") -> None:
        environment = os.environ | {f"{library}_NUM_THREADS": "1" for library in _THREAD_LIMITS}
        environment["PYTHONPATH"] = os.pathsep.join(path or os.curdir for path in sys.path)
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", "hbfs.study.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            process_group=0,  # Ctrl-C is the parent's to handle; a new session would escape `nice`
        )
        self.run: RunId | None = None
        self.listener = Thread(target=self._listen, args=(payload, inbox), daemon=True)
        self.listener.start()

    def _listen(self, payload: bytes, inbox: "SimpleQueue[tuple[_Worker, Any]]") -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError), self.process.stdout:
            send(payload, self.process.stdin)
            while True:
                inbox.put((self, pickle.load(self.process.stdout)))
        inbox.put((self, None))

    def assign(self, run: RunId) -> None:
        self.run = run
        with suppress(OSError):  # its listener reports the death
            send(run, self.process.stdin)

    def stop(self) -> int:
        self.process.kill()
        with suppress(OSError):
            self.process.stdin.close()
        return self.process.wait()


class _Pool:
    def __init__(self, workload: Workload, runs: Sequence[RunId], jobs: int | None) -> None:
        from joblib import cpu_count  # heeds affinity and containers' quotas

        self.workload, self.payload = workload, pickle.dumps(workload)
        self.jobs = min(jobs or cpu_count(), _MOST_PER_CORE * cpu_count())
        self.waiting = deque(runs)
        self.retried: set[RunId] = set()
        self.workers: set[_Worker] = set()
        self.inbox: SimpleQueue[tuple[_Worker, Any]] = SimpleQueue()

    def _start_workers(self) -> None:
        busy = sum(worker.run is not None for worker in self.workers)
        while len(self.workers) < min(self.jobs, busy + len(self.waiting)):
            self.workers.add(_Worker(self.payload, self.inbox))

    def compute(self, report: Report) -> Iterator[Entry]:
        self._start_workers()
        while self.waiting or any(worker.run for worker in self.workers):
            worker, message = self.inbox.get()
            if worker not in self.workers:
                continue
            if message is None:
                yield from self._replace(worker)
                continue
            if isinstance(message, float) and worker.run:
                report(worker.run, message)
                continue
            if isinstance(message, str) and message != release():
                raise HbfsError("hbfs changed on disk after this process loaded it. Start again.")
            if self.waiting:
                worker.assign(self.waiting.popleft())
            else:
                self.workers.remove(worker)
                worker.stop()
            if not isinstance(message, str):
                yield from message

    def _replace(self, worker: _Worker) -> Iterator[Failure]:
        self.workers.remove(worker)
        status, run = worker.stop(), worker.run
        cause = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        if run is None:
            if not self.workers:
                raise HbfsError(f"A worker process {cause} as it started. Try --jobs 1.")
            return
        if self.workload.is_foreign(run) or run in self.retried:
            yield Failure(*run, f"The worker process {cause} during this run.\n")
        else:
            self.retried.add(run)
            self.waiting.appendleft(run)
        self._start_workers()

    def stop(self) -> None:
        for worker in self.workers:
            worker.stop()

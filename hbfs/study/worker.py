"""A local worker process. It reads pickles from its parent, and dies when that pipe closes.

It sends its release once it is ready, and is sent the workload. Each batch of runs that follows
is answered by a list of entries, and before that by the share of a long run that is done.
"""

import gc
import os
import pickle
import sys
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any


def send(message: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve() -> None:
    gc.set_threshold(50_000)  # frequent sweeps would slow Numba's start
    orders, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a plug-in prints or reads must not pass through the pipes.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    inbox: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(orders, inbox), daemon=True).start()

    def answer(message: Any) -> None:
        sys.stdout.flush()
        try:
            send(message, results)
        except OSError:
            os._exit(0)

    answer(_load_libraries())
    workload = pickle.loads(inbox.get())
    gc.freeze()
    while True:
        answer(workload.compute_batch(inbox.get(), lambda share: answer(float(share))))


def _load_libraries() -> str:
    """The slow part of the start, done while the parent compiles. Returns this hbfs's release."""
    from numba.core.registry import cpu_target

    from hbfs.study.workload import release

    cpu_target.target_context.refresh()  # as the first call of any compiled function would
    return release()


def _listen(orders: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """However the parent ends, the system closes its end of the pipe."""
    try:
        while True:
            inbox.put(pickle.load(orders))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()

"""A local worker process. It reads pickles from its parent, and dies when that pipe closes."""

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
    gc.set_threshold(50_000)  # sweeping as Numba loads would slow the start
    orders, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a plug-in prints or reads must not pass through the pipes.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    inbox: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(orders, inbox), daemon=True).start()
    from hbfs.study.cell import release  # after the listener starts, since it takes a while

    workload = pickle.loads(inbox.get())
    workload.warm()
    message = release()  # says that it is ready
    while True:
        sys.stdout.flush()
        try:
            send(message, results)
        except OSError:
            os._exit(0)
        message = workload.compute(inbox.get(), lambda share: send(float(share), results))


def _listen(orders: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """However the parent ends, the system closes its end of the pipe."""
    try:
        while True:
            inbox.put(pickle.load(orders))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()

"""A second process that compiles a model into Numba's cache, while this one compiles the others."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from subprocess import DEVNULL, PIPE
from threading import Thread
from typing import Any

import numpy as np
from numba.core import event

from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.scorer import make_scorer
from hbfs.spec.settings import Settings


@contextmanager
def compiling_ahead(model: str, regression: bool) -> Iterator[None]:
    """The process starts only if something needs compiling, and does not outlive the block."""
    command = [sys.executable, "-P", "-m", __name__, model, str(regression)]

    class FirstCompilation(event.Listener):
        started = False

        def on_start(self, event: Any) -> None:
            if not self.started:
                self.started = True
                with suppress(OSError):  # it only saves time
                    process = subprocess.Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL)
                    cleanup.enter_context(process)
                    cleanup.callback(process.kill)

        def on_end(self, event: Any) -> None:
            pass

    with ExitStack() as cleanup, event.install_listener("numba:compile", FirstCompilation()):
        yield


def _compile(model: str, regression: bool) -> None:
    rows = np.arange(40)
    dataset = Dataset("", rows[:, None] / 40, rows % 2, ["x"], regression=regression)
    settings = Settings(estimator=model).for_dataset(dataset)
    make_scorer(dataset, [Fold(rows, rows)], settings).predictions(np.ones(1, np.bool_))


def _end_with_parent() -> None:
    """A parent that is killed can stop nothing, but its end of the pipe closes."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    Thread(target=_end_with_parent, daemon=True).start()
    _compile(sys.argv[1], sys.argv[2] == "True")

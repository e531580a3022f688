"""Optimizers that users write: in a file, in an installed package, or in a running program."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hbfs.errors import HbfsError
from hbfs.search.optimizer import Optimizer
from hbfs.spec.fingerprints import is_users_file


def is_optimizer(candidate: Any) -> bool:
    return isinstance(candidate, type) and issubclass(candidate, Optimizer)


@contextmanager
def plugin_errors(what_failed: str) -> Iterator[None]:
    """Turns a failure in users' code into one message that gives its file and line."""
    try:
        yield
    except HbfsError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if is_users_file(frame.filename)]
        place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
        raise HbfsError(f"{what_failed}: {type(error).__name__}: {error}{place}") from error

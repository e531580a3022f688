"""Writing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if the block succeeds.

    The draft has the same name, from which writers tell the format and the compression.
    """
    if path.exists() and not path.is_file():  # a pipe or a device has nothing to lose
        yield path
        return
    real = Path(os.path.realpath(path))  # a link stays a link
    try:
        with TemporaryDirectory(prefix=".hbfs-", dir=real.parent) as folder:
            draft = Path(folder) / path.name
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())  # some file systems report a full disk only now
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)

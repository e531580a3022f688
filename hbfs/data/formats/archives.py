"""A file's bytes, out of any compression or archive and within the limit."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xopen import xopen

from hbfs.data.size_limits import check_limit
from hbfs.errors import HbfsError
from hbfs.messages import named

ZIP = b"PK\x03\x04"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_CHUNK = 2**20


def read_bytes(path: Path) -> bytes:
    content = io.BytesIO()
    check_limit(path.stat().st_size, "bytes")
    with (
        path.open("rb") as stored,
        # Without the name xopen goes by the content: browsers unpack a file and keep its .gz.
        open(stored.fileno(), "rb", closefd=False) as unnamed,
        damage_reported("a compressed file"),
        xopen(unnamed, "rb", threads=0) as file,
    ):
        while chunk := file.read(_CHUNK):
            content.write(chunk)
            check_limit(content.tell(), "bytes")
    unpacked = _unzipped(content.getvalue())
    # An archive may hold a workbook, whose size is yet to be checked.
    return _unzipped(unpacked)


def holds_arrays(content: bytes) -> bool:
    """Whether it is NumPy's kind of zip archive."""
    if not content.startswith(ZIP):
        return False
    with damage_reported("a zip archive"), zipfile.ZipFile(io.BytesIO(content)) as zipped:
        return all(name.endswith(".npy") for name in zipped.namelist())


@contextmanager
def damage_reported(kind: str) -> Iterator[None]:
    """Parsers raise all sorts of errors on a damaged file."""
    try:
        yield
    except (HbfsError, MemoryError):
        raise
    except Exception as error:
        raise HbfsError(f"It cannot be read as {kind}: {error}") from None


def _unzipped(content: bytes) -> bytes:
    if not content.startswith(ZIP):
        return content
    with (
        damage_reported("a zip archive or workbook"),
        zipfile.ZipFile(io.BytesIO(content)) as zipped,
    ):
        check_limit(sum(member.file_size for member in zipped.infolist()), "bytes")
        if _WORKBOOK_PARTS.intersection(zipped.namelist()) or holds_arrays(content):
            return content
        names = [
            name for name in zipped.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", name)
        ]
        if len(names) != 1:
            raise HbfsError(
                f"The archive holds {named(names) or 'nothing'}. Unpack the one to read."
            )
        return zipped.read(names[0])

"""The runs on disk: JSON Lines, a file for each invocation, never rewritten."""

import json
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from hbfs.errors import HbfsError
from hbfs.study.format1 import migrate_entry
from hbfs.study.record import Entry, parse_entry

FORMAT = 2
Versions: TypeAlias = dict[str, str]


class Journal:
    """A new file, so that nothing is ever appended after another writer's torn line."""

    def __init__(self, folder: Path, versions: Versions) -> None:
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        self.path = folder / f"{stamp}-{secrets.token_hex(4)}.jsonl"
        self._pending = _line({"format": FORMAT, "versions": versions})
        self._file: Any = None

    def append(self, entry: Entry) -> None:
        """Unbuffered: once this returns, killing the process cannot lose the entry."""
        if self._file is None:
            self._file = self.path.open("xb", buffering=0)
        self._pending += _line(entry._asdict())
        while self._pending:
            self._pending = self._pending[self._file.write(self._pending) :]

    def close(self) -> None:
        if self._file is not None:
            with self._file:
                os.fsync(self._file.fileno())


def _line(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode() + b"\n"


def read_journal(path: Path) -> Iterator[tuple[Entry, Versions]]:
    """Ignores a last line that a kill or a full disk tore, and rejects any other damage."""
    versions: Versions | None = None
    old = False
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            fields = None
            with suppress(ValueError, RecursionError):
                fields = json.loads(line)
            if isinstance(fields, dict) and "format" in fields:
                check_format(fields["format"], path)
                versions, old = fields.get("versions"), fields["format"] == 1
            elif isinstance(versions, dict) and (
                entry := parse_entry(migrate_entry(fields) if old else fields)
            ):
                yield entry, versions
            elif line.endswith(b"\n") and line.strip():
                raise HbfsError(
                    f"{path} is damaged at line {number}. Nothing was changed. Restore the file, "
                    "or delete that line and repeat the `hbfs run` command to recompute it."
                )


def check_format(found: Any, path: Path) -> None:
    if type(found) is not int or found < 1:
        raise HbfsError(f"{path} is damaged: {found!r} is not a store format.")
    if found > FORMAT:
        raise HbfsError(
            f"{path} is in store format {found}, from a newer hbfs; this one reads up to "
            f"format {FORMAT}. Upgrade hbfs."
        )

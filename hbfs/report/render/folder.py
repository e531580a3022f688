"""A folder that reports share with the user: only files that hbfs wrote are replaced or removed.

A ledger in the folder holds the checksum of each such file, so an edited one is the user's.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from hbfs.atomic import write_whole
from hbfs.errors import HbfsError
from hbfs.messages import listed

LEDGER = ".hbfs-report.json"
_MOST_NAMED = 5


class Folder:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        # A lost or damaged ledger makes every file the user's, which errs on the safe side.
        self.known: dict[str, list[str]] = {}
        with suppress(FileNotFoundError, ValueError, AttributeError, TypeError):
            ledger = json.loads((directory / LEDGER).read_bytes())
            self.known = {name: list(sums) for name, sums in ledger.items() if self._holds(name)}

    def own_files(self) -> list[str]:
        """Those that hbfs wrote and nobody has changed since."""
        return [name for name, sums in self.known.items() if self._checksum_of(name) in sums]

    def replace_contents(self, files: Mapping[str, bytes]) -> None:
        """Writes these and removes hbfs's other files, or raises before it touches anything."""
        own = self.own_files()
        wanted = {name: _checksum(content) for name, content in files.items()}
        changed = [name for name in files if self._checksum_of(name) != wanted[name]]
        present = (name for name in changed if (self.directory / name).exists())
        if foreign := [name for name in present if name not in own]:
            raise HbfsError(
                f"Nothing was written: in {self.directory}, {listed(foreign, _MOST_NAMED)} would "
                "be overwritten, but hbfs did not write that content. Move it away, or choose "
                "another folder."
            )
        # Old and new checksums both count until the end, in case the writing is interrupted.
        either = {name: [*self.known.get(name, []), new] for name, new in wanted.items()}
        self._record(self.known | either)
        for name in changed:
            self._write(name, files[name])
        for name in set(own) - set(files):
            (self.directory / name).unlink()
        self._record({name: [new] for name, new in wanted.items()})

    def _holds(self, name: str) -> bool:
        """A ledger may come from anyone, so it has no say outside its folder."""
        return not Path(name).is_absolute() and ".." not in Path(name).parts

    def _checksum_of(self, name: str) -> str | None:
        path = self.directory / name
        return _checksum(path.read_bytes()) if path.is_file() else None

    def _record(self, sums: Mapping[str, list[str]]) -> None:
        lines = (f"{json.dumps(name)}: {json.dumps(sums[name])}" for name in sorted(sums))
        self._write(LEDGER, ("{\n" + ",\n".join(lines) + "\n}\n").encode())

    def _write(self, name: str, content: bytes) -> None:
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)


def _checksum(content: bytes) -> str:
    """Blind to line endings, which Git may change on checkout."""
    return sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]

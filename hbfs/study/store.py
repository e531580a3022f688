"""A study's folder: its manifest and its journals."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

from hbfs.errors import HbfsError
from hbfs.study.cell import Cell
from hbfs.study.journal import Journal, Versions, read_journal
from hbfs.study.manifest import Manifest
from hbfs.study.manifest_file import read_manifest, write_manifest
from hbfs.study.record import Entry, Failure, Record, RunId

MANIFEST = "study.json"


@dataclass
class Stored:
    """What the journals hold, current or not, each run once."""

    records: dict[RunId, Record] = field(default_factory=dict)
    failures: dict[RunId, Failure] = field(default_factory=dict)
    versions: dict[RunId, Versions] = field(default_factory=dict)

    def add(self, entry: Entry, versions: Versions) -> None:
        """The first record of a run stands, and gains the judges' scores of later ones."""
        run = entry.id
        if isinstance(entry, Failure):
            self.failures[run] = entry
        elif known := self.records.get(run):
            self.records[run] = known._replace(judged=entry.judged | known.judged)
        else:
            self.records[run], self.versions[run] = entry, versions

    def runs_of(self, cells: Iterable[Cell]) -> Iterator[tuple[Cell, RunId, Record | None]]:
        for cell in cells:
            for run in cell.run_ids:
                yield cell, run, self.records.get(run)

    def records_of(self, cell: Cell) -> list[Record]:
        return [self.records[run] for run in cell.run_ids if run in self.records]

    def unfinished(self, cells: Iterable[Cell]) -> Iterator[tuple[Cell, RunId]]:
        """The runs that lack their search, or a judge's scores."""
        for cell in cells:
            judges = set(map(cell.judge_key, cell.judges))
            for run in cell.run_ids:
                if run not in self.records or not judges <= self.records[run].judged.keys():
                    yield cell, run


@contextmanager
def collector_paused() -> Iterator[None]:
    """For building many small objects that hold no cycles: sweeping them doubles the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class Store:
    def __init__(self, directory: str | Path) -> None:
        self.directory = Path(directory).expanduser()
        self._manifest, self._journals = self.directory / MANIFEST, self.directory / "runs"

    def exists(self) -> bool:
        return self._manifest.is_file()

    def manifest(self) -> Manifest:
        if self.exists():
            return read_manifest(self._manifest)
        if not self.directory.exists():
            raise HbfsError(f"There is no study in {self.directory}: the folder does not exist.")
        inside = [str(path.parent) for path in sorted(self.directory.glob(f"*/{MANIFEST}"))]
        hint = f" Did you mean {' or '.join(inside)}?" if inside else ""
        raise HbfsError(f"There is no study in {self.directory}: it has no {MANIFEST}.{hint}")

    @collector_paused()
    def read(self) -> Stored:
        stored = Stored()
        renamed = self.manifest().former_keys if self.exists() else {}
        for path in sorted(self._journals.glob("[!.]*.jsonl")):
            for entry, versions in read_journal(path):
                key = renamed.get(entry.cell)
                stored.add(entry._replace(cell=key) if key else entry, versions)
        return stored

    def check_writable(self) -> None:
        """Creates nothing, so that a study refused later leaves no folder behind."""
        with self._writing():
            folders = (self._journals, *self._journals.absolute().parents)
            TemporaryFile(dir=next(filter(Path.exists, folders))).close()

    def revise(self, change: Callable[[Manifest], Manifest]) -> tuple[Manifest, Manifest]:
        """The manifest before and after; another command's change at the same time is kept."""
        from filelock import FileLock

        with self._writing():
            self._journals.mkdir(parents=True, exist_ok=True)
            with FileLock(self.directory / ".lock"):
                before = self.manifest() if self.exists() else Manifest()
                after = change(before)
                write_manifest(after, self._manifest)
        return before, after

    @contextmanager
    def journal(self, versions: Versions) -> Iterator[Callable[[Entry], None]]:
        """Gives a function that stores an entry at once."""
        journal = Journal(self._journals, versions)

        def append(entry: Entry) -> None:
            with self._writing():
                journal.append(entry)

        with closing(journal):
            yield append

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise HbfsError(
                f"Cannot write to {self.directory}: {error.strerror or error}. Runs already "
                "stored are safe. Repeat the command once that is fixed, or name another "
                "folder with --out."
            ) from error

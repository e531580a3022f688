"""Which cells a study consists of, and which it once did."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from hbfs.study.cell import Cell, DatasetInfo


class Imported(NamedTuple):
    """One algorithm's results from elsewhere, on one dataset, protocol and setting."""

    algorithm: str
    table: str  # of the cells that they stand beside
    kind: str  # "means", "runs", or "rescored" by hbfs
    scored_by: str
    results: list[dict[str, Any]]  # columns of `load_results`; for rescored ones, records


@dataclass(frozen=True)
class Manifest:
    config: dict[str, Any] = field(default_factory=dict)
    cells: Sequence[Cell] = ()
    superseded: Sequence[Cell] = ()
    former_keys: dict[str, str] = field(default_factory=dict)  # format 1's cell keys to today's
    imports: Sequence[Imported] = ()

    def with_imports(self, imports: Sequence[Imported]) -> "Manifest":
        latest = {(each.algorithm, each.table): each for each in (*self.imports, *imports)}
        return replace(self, imports=list(latest.values()))

    def replaced(self, cells: Sequence[Cell], config: dict[str, Any]) -> "Manifest":
        """With these cells alone, as a config describes a whole study; the rest are superseded."""
        current = {cell.key for cell in cells}
        earlier = {cell.key: cell for cell in (*self.superseded, *self.cells)}
        superseded = [cell for key, cell in earlier.items() if key not in current]
        return replace(self, config=config, cells=cells, superseded=superseded)

    def extended(self, cells: Sequence[Cell]) -> "Manifest":
        """Runs without a config accumulate, but a name never stands for two things at once."""
        algorithms = {cell.algorithm.label: cell.algorithm for cell in cells}
        datasets = {cell.dataset.name: cell.dataset for cell in cells}
        judges = {name: each for cell in cells for name, each in cell.judge_revisions.items()}
        places = {}
        for old in self.cells:
            algorithm = algorithms.get(old.algorithm.label, old.algorithm)
            dataset = datasets.get(old.dataset.name, old.dataset)
            if (
                algorithm.identity == old.algorithm.identity
                and dataset.digest == old.dataset.digest
            ):
                revisions = {str(j): judges[str(j)] for j in old.judges if str(j) in judges}
                places[old.place] = replace(
                    old,
                    algorithm=algorithm,
                    dataset=dataset,
                    judge_revisions=old.judge_revisions | revisions,
                )
        for cell in cells:
            known = places.get(cell.place, cell)
            if known.key == cell.key:
                cell = replace(cell.with_judges_of(known), runs=max(cell.runs, known.runs))
            places[cell.place] = cell
        return self.replaced(list(places.values()), self.config)

    def named_apart(self, cells: Sequence[Cell]) -> list[Cell]:
        """Another file, or another reading of one, under a name that is taken gets a number."""
        known = {cell.dataset.name: cell.dataset for cell in self.cells}
        renamed: dict[str, DatasetInfo] = {}
        for new in {cell.dataset.name: cell.dataset for cell in cells}.values():
            name, number = new.name, 1
            while name in known and not _is_version_of(new, known[name]):
                number += 1
                name = f"{new.name} ({number})"
            renamed[new.name] = known[name] = replace(new, name=name)
        return [replace(cell, dataset=renamed[cell.dataset.name]) for cell in cells]


def _is_version_of(new: DatasetInfo, old: DatasetInfo) -> bool:
    """The same data, or the same file edited. Data from Python has no file to go by."""
    same_file = new.source is not None and (new.source, new.options) == (old.source, old.options)
    return same_file or new.digest == old.digest

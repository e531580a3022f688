"""A config and its overrides become cells. Whatever can be refused is refused here."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.run.splits import Split, protocol_split
from hbfs.search.plugins import plugin_errors
from hbfs.search.registry import Algorithm, resolve_algorithms
from hbfs.search.trial import pose, stream
from hbfs.study.cell import Cell, DatasetInfo, cell_key, deciding_source, identity
from hbfs.study.config import Config
from hbfs.study.options import overlay
from hbfs.study.settings import SETTING_NAMES, Settings
from hbfs.study.sources import Sources

DEFAULTS: dict[str, Any] = {"runs": 10, "protocols": ["paper", "heldout"]}
MOST_RUNS_IN_ALL = 5_000_000
_VARIED = ("k", "alpha")  # several values of these make variants, which share a table
T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    cells: list[Cell]
    datasets: dict[str, Dataset]  # by digest
    notes: list[str]  # how each file was read


def make_plan(
    config: Config, flags: Mapping[str, Any], added: list[Any], reading: Mapping[str, Any]
) -> Plan:
    planner = _Planner(config, flags, added, Sources(reading))
    cells: dict[Any, Cell] = {}
    labels: dict[str, Algorithm] = {}
    total = 0
    for cell in (cell for block in config.blocks for cell in planner.cells(block)):
        label = cell.algorithm.label
        if identity(labels.setdefault(label, cell.algorithm)) != identity(cell.algorithm):
            raise HbfsError(f"Two different algorithms are labelled {label!r}; relabel one.")
        if cell.place not in cells or cells[cell.place].runs < cell.runs:
            cells[cell.place] = cell
        if (total := total + cell.runs) > MOST_RUNS_IN_ALL:
            raise HbfsError(f"A study takes at most {MOST_RUNS_IN_ALL:,} runs; split this one.")
    if not cells:
        raise HbfsError("These flags leave nothing of the config to run.")
    datasets = {dataset.digest: dataset for dataset in planner.sources.datasets.values()}
    return Plan(list(cells.values()), datasets, planner.sources.notes)


def first_split(dataset: Dataset, protocol: str) -> Split:
    """A split of the size that the runs will meet, for checks and estimates."""
    return protocol_split(dataset, protocol, stream("plan"))


class _Planner:
    def __init__(
        self, config: Config, flags: Mapping[str, Any], added: list[Any], sources: Sources
    ) -> None:
        self.config, self.flags, self.added, self.sources = config, flags, added, sources
        self.splits: dict[tuple[str, str], Split] = {}

    def cells(self, block: Mapping[str, Any]) -> Iterator[Cell]:
        values = DEFAULTS | overlay(block, self.flags)
        sweeps = {key: values.pop(key) for key in _VARIED if len(values.get(key, ())) > 1}

        def variants(specs: list[Any], folder: Path) -> list[Algorithm]:
            return resolve_algorithms([_swept(spec, sweeps) for spec in specs], folder)

        algorithms = self._axis("algorithms", block, variants, lambda found: found.label)
        if self.added and not block.get("fixed"):
            algorithms += variants(self.added, Path())
        datasets = self._axis("datasets", block, self.sources.resolve, lambda found: found.name)
        protocols = self._axis("protocols", DEFAULTS | dict(block), lambda names, _: names, str)
        axes = {key: values[key] for key in SETTING_NAMES if key in values}
        for chosen in product(*axes.values()):
            settings = Settings(**dict(zip(axes, chosen, strict=True)))
            for protocol, dataset, algorithm in product(protocols, datasets, algorithms):
                yield self._cell(algorithm, dataset, protocol, settings, values["runs"])

    def _axis(
        self,
        key: str,
        block: Mapping[str, Any],
        resolve: Callable[[list[Any], Path], list[T]],
        name: Callable[[T], str],
    ) -> list[T]:
        """A flag replaces a block's list, but only narrows a fixed block's."""
        if key not in self.flags:
            if key not in block:
                flag = {"algorithms": "--algo hbcssdbo", "datasets": "--dataset zoo"}[key]
                raise HbfsError(f"Name the {key}, as in {flag}, or in a config. See `hbfs list`.")
            return resolve(block[key], self.config.folder)
        wanted = resolve(self.flags[key], Path())
        if not (block.get("fixed") and key in block):
            return wanted
        own = set(map(name, resolve(block[key], self.config.folder)))
        return [item for item in wanted if name(item) in own]

    def _cell(
        self, algorithm: Algorithm, info: DatasetInfo, protocol: str, settings: Settings, runs: int
    ) -> Cell:
        dataset = self.sources.datasets[info.name]
        settings = settings.for_dataset(dataset)
        if (info.name, protocol) not in self.splits:
            self.splits[info.name, protocol] = first_split(dataset, protocol)
        split = self.splits[info.name, protocol]
        varied = settings.varied(algorithm.overrides)
        rows = min(len(fold.train) for fold in split.search)
        if varied.estimator is None and varied.k > rows:
            raise HbfsError(
                f"k is {varied.k}, but the search trains on only {rows} rows of {info.name}, so "
                "every subset would score the same. Lower k."
            )
        with plugin_errors(f"{algorithm.label} cannot run on {info.name}"):
            optimizer = algorithm.build()
            problem = pose(optimizer, dataset, split.search, varied.search)
        return Cell(
            key=cell_key(algorithm, info, protocol, settings),
            algorithm=algorithm,
            dataset=info,
            protocol=protocol,
            settings=settings,
            source=deciding_source(),
            runs=runs,
            iterations=problem.iterations,
            budget=problem.budget,
            test_fraction=len(split.heldout.test) / info.rows if split.heldout else 0.0,
            proves_optimum=optimizer.proves_optimum,
        )


def _swept(spec: Any, sweeps: Mapping[str, list[Any]]) -> Any:
    if not sweeps:
        return spec
    table = dict(spec) if isinstance(spec, Mapping) else {"name": spec}
    return table | {f"fitness.{key}": values for key, values in sweeps.items()}

"""A config and its overrides become cells. Whatever can be refused is refused here."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.run import splits
from hbfs.run.candidates import Candidates
from hbfs.scoring.folds import LeaveOneOut
from hbfs.scoring.traits import MANY_LEVELS, scorer_traits
from hbfs.search import driver
from hbfs.search.optimizer import objectives_of
from hbfs.search.plugins import plugin_errors
from hbfs.search.registry import Algorithm, resolve_algorithms
from hbfs.search.selector import Selector
from hbfs.search.variants import FITNESS
from hbfs.spec.protocol import LOO, PRESETS, SPLITTINGS, Protocol
from hbfs.spec.scorings import measure_of
from hbfs.spec.settings import SETTINGS, Settings
from hbfs.study.cell import Cell, DatasetInfo
from hbfs.study.config import Config
from hbfs.study.grid_options import OPTIONS, overlay, reading_of
from hbfs.study.sources import Sources
from hbfs.study.typical_splits import Typical, TypicalSplits

DEFAULTS: dict[str, Any] = {"runs": OPTIONS["runs"].default, "protocols": ["paper", "heldout"]}
MOST_RUNS_IN_ALL = 5_000_000
T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    cells: list[Cell]
    datasets: dict[str, Dataset]  # by digest
    notes: list[str]  # how each file was read
    splits: TypicalSplits


def make_plan(config: Config, flags: Mapping[str, Any], added: list[Any]) -> Plan:
    planner = _Planner(config, flags, added)
    cells: dict[Any, Cell] = {}
    judged: dict[str, Cell] = {}  # cells of one key share their runs, and so their judges
    labels: dict[str, Algorithm] = {}
    total = 0
    for cell in (cell for block in config.blocks for cell in planner.cells(block)):
        label = cell.algorithm.label
        if labels.setdefault(label, cell.algorithm).identity != cell.algorithm.identity:
            raise HbfsError(f"Two different algorithms are labelled {label!r}; relabel one.")
        judged[cell.key] = cell.with_judges_of(judged.get(cell.key, cell))
        if cell.place not in cells or cells[cell.place].runs < cell.runs:
            cells[cell.place] = cell
        if (total := total + cell.runs * cell.folds) > MOST_RUNS_IN_ALL:
            raise HbfsError(f"A study takes at most {MOST_RUNS_IN_ALL:,} runs; split this one.")
    if not cells:
        raise HbfsError("These flags leave nothing of the config to run.")
    if "judge" in flags and not any(cell.judges for cell in cells.values()):
        raise HbfsError("A judge scores held-out rows, and this protocol holds none out.")
    datasets = {dataset.digest: dataset for dataset in planner.sources.datasets.values()}
    planned = [cell.with_judges_of(judged[cell.key]) for cell in cells.values()]
    return Plan(planned, datasets, planner.sources.notes, planner.splits)


class _Planner:
    def __init__(self, config: Config, flags: Mapping[str, Any], added: list[Any]) -> None:
        self.config, self.flags, self.added = config, flags, added
        self.sources = Sources(reading_of(flags))
        self.splits = TypicalSplits()

    def cells(self, block: Mapping[str, Any]) -> Iterator[Cell]:
        values = DEFAULTS | overlay(block, self.flags)
        # Several values of k or α make variants of each algorithm, which then share a table.
        sweeps = {key: values.pop(key) for key in FITNESS if len(values.get(key, ())) > 1}

        def variants(specs: list[Any], folder: Path) -> list[Algorithm]:
            return resolve_algorithms([_swept(spec, sweeps) for spec in specs], folder)

        algorithms = self._axis("algorithms", block, variants, lambda found: found.label)
        if self.added and not block.get("fixed"):
            algorithms += variants(self.added, Path())
        shared = self.sources.located(reading_of(block), self.config.folder)
        sources = partial(self.sources.resolve, shared=shared)
        datasets = self._axis("datasets", block, sources, lambda found: found.name)
        protocols = self._protocols(block, values)
        axes = {key: values[key] for key in SETTINGS if key in values}
        for chosen in product(*axes.values()):
            settings = Settings(**dict(zip(axes, chosen, strict=True)))
            for protocol, dataset, algorithm in product(protocols, datasets, algorithms):
                yield self._cell(algorithm, dataset, protocol, settings, values)

    def _protocols(self, block: Mapping[str, Any], values: Mapping[str, Any]) -> list[Protocol]:
        """`outer` and `inner` replace that half of the protocols named, or else of `nested`."""
        names = self._axis("protocols", DEFAULTS | dict(block), lambda names, _: names, str)
        halves = {key: values[key] for key in SPLITTINGS if key in values}
        if halves and "protocols" not in {**block, **self.flags}:
            names = ["nested"]
        return [
            replace(PRESETS[name], **dict(zip(halves, chosen, strict=True)))
            for name in names
            for chosen in product(*halves.values())
        ]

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
        self,
        algorithm: Algorithm,
        info: DatasetInfo,
        protocol: Protocol,
        settings: Settings,
        values: Mapping[str, Any],
    ) -> Cell:
        dataset = self.sources.datasets[info.name]
        settings, protocol = settings.for_dataset(dataset), protocol.for_dataset(dataset)
        effective = replace(settings, **algorithm.overrides).unpacked()
        typical = self.splits.of(dataset, protocol.name)
        judges = values.get("judge", []) if protocol.holds_out else []
        judging = {str(judge): replace(effective, estimator=judge).unpacked() for judge in judges}
        if "auto" in (effective.estimator, *judges):
            raise HbfsError("A study compares subsets under one model; only `select` takes auto.")
        _check_model(effective, info, protocol, typical)
        with plugin_errors(f"{algorithm.label} cannot run on {info.name}"):
            optimizer = algorithm.build()
            candidates = Candidates.of(dataset, effective, None)
            problem = candidates.problem(optimizer, typical.split.inner, effective)
        return Cell(
            key="",
            algorithm=algorithm,
            dataset=info,
            protocol=protocol.name,
            settings=settings,
            revisions={
                "scorer": scorer_traits(dataset, effective).revision,
                "splitter": str(splits.REVISION),
                "driver": str(driver.REVISION),
            },
            runs=values["runs"],
            folds=typical.folds,
            iterations=problem.iterations,
            budget=problem.budget,
            test_fraction=typical.test_fraction,
            proves_optimum=optimizer.proves_optimum,
            selector=isinstance(optimizer, Selector),
            objectives=objectives_of(optimizer),
            judges=judges,
            judge_revisions={
                name: scorer_traits(dataset, own).revision.replace(MANY_LEVELS, "")
                for name, own in judging.items()
            },
        ).keyed()


def _check_model(
    settings: Settings, info: DatasetInfo, protocol: Protocol, typical: Typical
) -> None:
    if protocol.outer == LOO and not measure_of(settings.scoring, info.classes):
        raise HbfsError(
            "Under --outer loo a fold has one row, so scores come from a run's folds together. "
            "That takes accuracy, balanced_accuracy, f1, auc, mcc, r2, rmse or mae as the scoring."
        )
    if typical.tests_one_row and settings.scoring == "r2" and protocol.outer != LOO:
        raise HbfsError(
            f"An outer fold of {info.name} has one row, which has no R². Hold out more rows, or "
            "use --outer loo, which scores a run's folds together."
        )
    inner = typical.split.inner
    rows = len(inner) - 1 if isinstance(inner, LeaveOneOut) else min(len(f.train) for f in inner)
    if settings.estimator == "knn" and settings.k > rows:
        raise HbfsError(
            f"k is {settings.k}, but the search trains on only {rows} rows of {info.name}, so "
            "every subset would score the same. Lower k."
        )


def _swept(spec: Any, sweeps: Mapping[str, list[Any]]) -> Any:
    if not sweeps:
        return spec
    table = dict(spec) if isinstance(spec, Mapping) else {"name": spec}
    return table | {f"fitness.{key}": values for key, values in sweeps.items()}

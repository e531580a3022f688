"""Recomputing a stored study with today's code, and comparing."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from hbfs.errors import HbfsError
from hbfs.study.cell import Cell, checksum
from hbfs.study.execute import Executor
from hbfs.study.record import Entry, Failure, Record, RunId
from hbfs.study.store import Store
from hbfs.study.stored_data import reload
from hbfs.study.trust import refuse_unknown_code
from hbfs.study.workload import Workload

# A score that is a sum of floats, such as R², can differ in its last bits between CPUs.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Verification:
    total: int
    recomputed: int
    problems: list[str]  # one for each run that differs or is absent


def verify_study(
    directory: str | Path, executor: Executor, sample: int | None = None, trusted: bool = False
) -> Verification:
    """Writes nothing. A sample limits what is recomputed; every run must still be present."""
    store = Store(directory)
    cells, stored = store.manifest().cells, store.read()
    present: dict[RunId, Cell] = {}
    problems = []
    for cell, run, record in stored.runs_of(cells):
        if record:
            present[run] = cell
        else:
            fate = "failed" if run in stored.failures else "is missing"
            problems.append(f"{_where(cell, run)} {fate}")
    total = len(present) + len(problems)
    if not total:
        raise HbfsError(f"{directory} holds no runs to verify.")
    runs = list(present) if sample is None else _sample(present, sample)
    judged = {(run[0], key) for run in runs for key in stored.records[run].judged}
    # A judge that has scored none of these runs has nothing to be compared with.
    needed = {
        key: replace(cell, judges=[j for j in cell.judges if (key, cell.judge_key(j)) in judged])
        for key, cell in {run[0]: present[run] for run in runs}.items()
    }
    if not trusted:
        refuse_unknown_code(needed.values(), store.directory)
    sources = {cell.dataset.digest: cell.dataset for cell in needed.values()}
    datasets = {digest: reload(info) for digest, info in sources.items()}
    with executor.start(Workload(needed, datasets), runs) as entries:
        for entry in entries:
            if differences := "; ".join(_differences(stored.records[entry.id], entry)):
                problems.append(f"{_where(present[entry.id], entry.id)}: {differences}")
    return Verification(total, len(runs), sorted(problems))


def _where(cell: Cell, run: RunId) -> str:
    return f"{cell.describe(*run[1:])} ({cell.settings.label})"


def _sample(present: dict[RunId, Cell], size: int) -> list[RunId]:
    """Spread evenly over algorithms and protocols; a checksum's order is random, but fixed."""
    strata = defaultdict(list)
    for run in sorted(present, key=lambda run: checksum(present[run].place, *run[1:])):
        strata[present[run].algorithm.label, present[run].protocol].append(run)
    return [run for turn in zip_longest(*strata.values()) for run in turn if run][:size]


def _differences(stored: Record, fresh: Entry) -> Iterator[str]:
    if isinstance(fresh, Failure):
        yield f"now fails with {fresh.error.strip().splitlines()[-1]}"
        return
    now = _facts(fresh)
    for name, was in _facts(stored).items():
        if name in now and not _agree(was, now[name]):
            long = name in ("curve", "front") or name.endswith("answers")
            yield f"the {name} differs" if long else f"{name} was {was}, is now {now[name]}"


def _facts(record: Record) -> dict[str, Any]:
    """All that it holds but its time; format 1 holds less."""
    parts = {"search": record.search, "heldout": record.heldout, **record.judged}
    scores = {f"{part} {name}": value for part in parts for name, value in parts[part].items()}
    fields = record._asdict().items()
    plain = {
        name: value
        for name, value in fields
        if not isinstance(value, dict) and value not in ("", [])
    }
    return plain | scores | {"seconds": None}


def _agree(was: Any, now: Any) -> bool:
    if was == now:
        return True
    if isinstance(was, list | tuple) and isinstance(now, list | tuple):
        return len(was) == len(now) and all(map(_agree, was, now))
    if isinstance(was, float) and isinstance(now, float):
        undefined = math.isnan(was) and math.isnan(now)
        return undefined or math.isclose(was, now, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
    return False

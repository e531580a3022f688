"""Subsets that were found elsewhere on a study's splits, scored as its own runs are."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hbfs.arrays import Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.messages import quoted
from hbfs.names import match_name
from hbfs.search.optimizer import Optimizer, Problem, Search
from hbfs.study.cell import Cell
from hbfs.study.compute import compute_records
from hbfs.study.import_file import (
    Row,
    run_and_fold,
)


class _Given(Optimizer):
    """Proposes the imported subsets, so that they are scored as any run's are."""

    masks: Masks

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        yield self.masks


def rescored(rows: list[Row], host: Cell, dataset: Dataset, first: int) -> Iterator[Row]:
    """Several subsets of one run are its front, and the fittest of them is its result."""
    subsets = defaultdict(list)
    places = {name: place for place, name in enumerate(host.dataset.feature_names)}
    for row in rows:
        run, fold = run_and_fold(row)
        if "run" not in row or (host.folds > 1 and "fold" not in row):
            raise HbfsError(f"{row['place']}: a subset needs the run and fold of its split.")
        if run >= host.runs or fold >= host.folds:
            raise HbfsError(
                f"{row['place']}: the study has runs 0 to {host.runs - 1} and folds 0 to "
                f"{host.folds - 1}, as `hbfs splits` numbers them."
            )
        subsets[run, fold].append(_mask(row, places, first))
    unlimited: dict[str, Any] = dict.fromkeys(("prefilter", "min_features", "max_features"))
    for (run, fold), masks in sorted(subsets.items()):
        settings = replace(host.settings, max_evaluations=len(masks), **unlimited)
        entrant = _Given(masks=np.array(masks))
        *_, record = compute_records(entrant, replace(host, settings=settings), dataset, run, fold)
        if host.settings.prefilter:  # its size term counts other features
            record = record._replace(fitness=math.nan)
        yield record._asdict()


def _mask(row: Row, names: dict[str, int], first: int) -> Masks:
    """`names` gives each feature's place, and `first` is the number of the first in the file."""
    mask = np.zeros(len(names), dtype=np.bool_)
    try:
        if bits := re.sub(r"[\s,;\[\]]", "", row.get("mask", "")):
            if len(bits) != len(names) or set(bits) - {"0", "1"}:
                raise HbfsError(f"mask must be {len(names)} zeros and ones, not {quoted(bits)}.")
            mask[:] = [bit == "1" for bit in bits]
        elif "selected" in row:
            numbers = np.array(_numbers(row)) - first
            if ((numbers < 0) | (numbers >= len(names))).any():
                raise HbfsError(f"features are numbered from {first} to {len(names) - 1 + first}.")
            mask[numbers.astype(np.intp)] = True
        else:
            parts = (part.strip(" '\"[]") for part in re.split("[;,|]", row.get("features", "")))
            for part in filter(None, parts):
                mask[names[part if part in names else match_name(part, names, "feature")]] = True
        if not mask.any():
            raise HbfsError("the subset is empty.")
    except HbfsError as error:
        raise HbfsError(f"{row['place']}: {error}") from None
    return mask


def _numbers(row: Row) -> list[int]:
    parts = re.findall(r"[^\s,;|\[\]]+", row.get("selected", ""))
    if not all(part.isdecimal() and len(part) < 10 for part in parts):
        raise HbfsError(f"selected must list features' numbers, not {quoted(row['selected'])}.")
    return list(map(int, parts))


def first_number(
    grouped: dict[tuple[str, str], list[Row]], hosts: dict[str, Cell], given: int | None
) -> int | None:
    """MATLAB counts features from 1 and Python from 0; a first or last feature shows which."""
    signs = set()
    for (_, key), rows in grouped.items():
        numbers = {number for row in rows if not row.get("mask") for number in _numbers(row)}
        ends = {0: 0, len(hosts[key].dataset.feature_names): 1}
        signs |= {ends.get(number) for number in numbers}
    if given is not None or not signs:
        return given
    if signs == {None}:
        raise HbfsError("Say whether selected counts from 0 or from 1, with --numbered-from.")
    return min(sign for sign in signs if sign is not None)

"""Finds the groups and the time order that a split must heed, where the user has named none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data import identities, naming
from hbfs.data.columns import Column
from hbfs.data.series import CLEAR, FEWEST_ROWS, SLIGHT, Evidence, Ordered, centred, explained
from hbfs.data.wording import counted, quoted
from hbfs.errors import HbfsError

ROWS = -1  # in place of a column: the rows' own order
_SAMPLED_FEATURES, _MOST_CLOCKS, _MOST_SUBJECTS = 128, 4, 3
_SHUFFLE = "Pass --time none to split at random."


@dataclass
class Clues:
    """Columns by their place in the table, cut to the rows that have a target."""

    names: Sequence[str]
    target: Floats
    regression: bool
    features: Mapping[int, Column]
    others: Mapping[int, Column] = field(default_factory=dict)  # IDs, and dates that were dropped
    kept: frozenset[int] = frozenset()  # features by the user's word, and so not IDs
    groups: Indices | None = None  # as given
    time: Floats | None = None
    find_groups: bool = True
    find_time: bool = True


@dataclass
class Dependence:
    groups: int | None = None
    time: int | None = None
    notes: list[str] = field(default_factory=list)


def find_dependence(clues: Clues) -> Dependence:
    """Both are inferred only if a forward split that keeps groups whole leaves rows to train on."""
    evidence = _evidence(clues)
    found, groups = Dependence(), clues.groups
    columns = {**clues.features, **clues.others}
    if groups is None and clues.find_groups:
        ids = identities.repeating_ids(clues.features, clues.others, clues.names, evidence)
        ids = [index for index in ids if index not in clues.kept]
        found.groups = identities.best_grouping(ids, columns, evidence)
        if found.groups is not None:
            groups = identities.group_numbers(columns[found.groups])
        elif unusable := [index for index in ids if index in clues.others]:
            found.notes.append(
                f"Values repeat in {quoted(clues.names[unusable[0]])}, but its groups are too few "
                "to hold out. If rows with one value belong together, scores are too good. "
                "Pass --groups with it to try, or --keep if it is a feature."
            )
    if clues.time is not None and groups is not None and found.groups is not None:
        if not _can_go_forward(clues.time, groups):
            found.notes.append(_spanning(clues.names[found.groups]))
            found.groups = None
    elif clues.time is None and clues.find_time and len(clues.target) >= FEWEST_ROWS:
        _find_time(clues, evidence, groups, found)

    if found.groups is not None and groups is not None:
        found.notes.append(
            f"Values of {quoted(clues.names[found.groups])} repeat, so each of its "
            f"{counted(int(groups.max()) + 1, 'group')} stays on one side of every split. "
            "Pass --groups none to split them, or --keep if it is a feature."
        )
    if found.time is not None:
        order = "the rows' order" if found.time == ROWS else quoted(clues.names[found.time])
        found.notes.append(
            f"Rows depend on those before them in {order}, so later rows are held out and "
            f"earlier ones train. {_SHUFFLE}"
        )
    return found


def filled_time(values: Floats) -> Floats:
    """In a sorted table a gap lies between its neighbours; in another it can only be put first."""
    gaps, rows = np.isnan(values), np.arange(len(values))
    steps = np.diff(values[~gaps])
    if (steps >= 0).all() or (steps <= 0).all():
        return np.interp(rows, rows[~gaps], values[~gaps])
    return np.where(gaps, np.nanmin(values), values)


def _evidence(clues: Clues) -> Evidence:
    indices = list(clues.features)
    spread = indices[:: 1 + len(indices) // _SAMPLED_FEATURES]
    sample = {index: clues.features[index] for index in sorted({*indices[:16], *spread})}
    blocks = [
        column.values
        for index, column in {**sample, **clues.others}.items()
        if column.kind != "date" and not naming.names_a_time(clues.names[index])
    ]
    return Evidence(clues.target, clues.regression, list(sample.values()), blocks)


def _find_time(clues: Clues, evidence: Evidence, groups: Indices | None, found: Dependence) -> None:
    rows = np.arange(len(clues.target))
    dates, counters = _clocks(clues)
    for index, clock in (
        *dates.items(),
        (ROWS, Column("number", rows.astype(np.float64))),
        *counters.items(),
    ):
        time = filled_time(clock.values)
        name = clues.names[index] if index in dates else None
        if groups is not None and not _can_go_forward(time, groups):
            if _settle_panel(clues, index, time, groups, found):
                return
            continue
        # With groups held out whole, only what reaches from one group to the next matters.
        chosen = rows if groups is None else np.unique(groups, return_index=True)[1]
        if _follows(clues, evidence, chosen, replace(clock, values=time), name):
            # Rows of one day may be in an order of their own.
            sorting = (i for i, date in dates.items() if _is_monotone(date.present))
            found.time = next(sorting, ROWS) if index == ROWS else index
            return


def _clocks(clues: Clues) -> tuple[dict[int, Column], dict[int, Column]]:
    """Columns that may tell the time: dates by type or name, and numbers that count the rows."""
    dates, counters = {}, {}
    for index, column in {**clues.features, **clues.others}.items():
        if column.kind == "category" or 2 * len(column.present) < len(column.values):
            continue
        if column.kind == "date" or naming.names_a_time(clues.names[index]):
            time_of_day = column.kind == "date" and abs(column.present).max() <= 24
            if column.distinct >= 8 and not time_of_day:
                dates[index] = column
        elif index in clues.others and column.distinct == len(column.values):
            counters[index] = column
    shuffled = [i for i in counters if not _is_monotone(counters[i].values)]
    ranked = sorted(dates, key=lambda i: (not _is_monotone(dates[i].present), -dates[i].distinct))
    return {i: dates[i] for i in ranked[:_MOST_CLOCKS]}, {i: counters[i] for i in shuffled[:1]}


def _follows(
    clues: Clues, evidence: Evidence, rows: Indices, clock: Column, name: str | None
) -> bool:
    """`name` is the clock's, if it is a date."""
    if len(rows) < FEWEST_ROWS:
        return False
    # Rows of one time are shuffled, lest an order that follows the target pass for the date's.
    rows, time = np.random.default_rng(0).permutation(rows), clock.values
    order = rows[np.argsort(time[rows], kind="stable")]
    ordered = Ordered(evidence, order)
    if ordered.is_series(dated=name is not None):
        if ordered.sorted_by_target and not clues.regression:
            return _refuse_two_spells(ordered)
        return True
    if name is None or ordered.sorted_by_target:
        return False
    # As a feature, the date itself would let a model copy the targets of the days around it.
    stamps = clock.kind == "date" or naming.names_a_date(name)
    if (stamps or _is_monotone(time)) and ordered.likeness(apart_from=time) >= SLIGHT:
        return True
    records = _is_monotone(time) or naming.names_a_time(name)
    if stamps and records and not naming.names_a_birth(name) and ordered.likeness() >= CLEAR:
        return True
    return any(
        Ordered(
            replace(evidence, blocks=[who]), order[np.argsort(who[order], kind="stable")]
        ).is_series()
        for who in _subjects(clues, time)
    )


def _refuse_two_spells(ordered: Ordered) -> bool:
    """Many classes in turn are a sorted collection, such as the frames of several objects."""
    if ordered.classes == 2:
        raise HbfsError(
            "Each row is much like the one before it, and the class changes only once. Any "
            "drifting column would seem to predict it, and no later rows can test that. "
            f"{_SHUFFLE}"
        )
    return False


def _subjects(clues: Clues, time: Floats) -> list[Floats]:
    """Columns that tell apart several series which share their dates."""
    moments = np.unique(time, return_inverse=True)[1]
    found: list[Floats] = []
    if moments.max() >= 0.75 * len(time):
        return found
    for column in (*clues.others.values(), *list(clues.features.values())[:_SAMPLED_FEATURES]):
        if (column.kind == "category" or column.whole) and 8 * column.distinct <= len(time):
            who = identities.group_numbers(column)
            if len(np.unique(who * len(time) + moments)) >= 0.95 * len(time):
                found.append(who.astype(np.float64))
    return found[:_MOST_SUBJECTS]


def _settle_panel(
    clues: Clues, index: int, time: Floats, groups: Indices, found: Dependence
) -> bool:
    """Groups that last throughout cannot be held out along with later rows: takes the worse leak.

    Says whether the groups move together in time.
    """
    numbers = clues.target if clues.regression else clues.target == np.median(clues.target)
    own = centred(numbers[:, None] * 1.0, groups)[:, 0]
    rows = np.random.default_rng(0).permutation(len(time))
    order = rows[np.argsort(time[rows], kind="stable")]
    if np.mean(np.diff(groups[order]) == 0) > 0.5:
        return False
    ordered = Ordered(Evidence(own, True, [], []), order)
    by_group = max(0, explained(clues.target, groups, clues.regression))
    by_time = (
        0 if index == ROWS and ordered.sorted_by_target else ordered.likeness() * (1 - by_group)
    )
    in_blocks = not clues.regression and np.count_nonzero(np.diff(clues.target)) < 2 * np.ptp(
        clues.target
    )
    if by_time < SLIGHT or in_blocks:
        return False
    if found.groups is not None and by_time > by_group:
        if by_group >= SLIGHT / 2:
            found.notes.append(_spanning(clues.names[found.groups]))
        found.groups, found.time = None, index
    else:
        found.notes.append(
            "The groups also move together in time. Scores hold for new groups in the same "
            "period, and may be too good for later rows. Pass --time and --groups none for those."
        )
    return True


def _spanning(name: str) -> str:
    return (
        f"Values of {quoted(name)} recur from early rows to late ones. Scores hold for the same "
        "ones later on, and may be too good for new ones. Pass --groups with it and --time none "
        "for those."
    )


def _can_go_forward(time: Floats, groups: Indices) -> bool:
    """Whether most early rows are of groups that have ended before the later rows begin."""
    last = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(last, groups, time)
    cuts = np.quantile(time, [0.5, 0.8])
    return all(2 * (last[groups] < cut).sum() > (time < cut).sum() for cut in cuts)


def _is_monotone(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())

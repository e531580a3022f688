"""Finds the groups and the time order that a split must heed, where the user has named none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data import naming
from hbfs.data.leaks.autocorrelation import (
    CLEAR,
    FEWEST_ROWS,
    SLIGHT,
    OrderedRows,
    Sample,
    centred,
    variance_between,
)
from hbfs.data.leaks.groups import DECISIVE, best_grouping, group_numbers, repeating_ids
from hbfs.data.leaks.time_columns import filled_time, is_monotone, series_keys, time_columns
from hbfs.data.parsing.column import Column
from hbfs.errors import HbfsError
from hbfs.messages import counted, quoted

ROWS = -1  # in place of a column: the rows' own order
_SAMPLED_FEATURES = 128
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
    """The columns that were found to give the groups and the time."""

    groups: int | None = None
    time: int | None = None
    notes: list[str] = field(default_factory=list)


def find_dependence(clues: Clues) -> Dependence:
    """Both are inferred only if a forward split that keeps groups whole leaves rows to train on."""
    sample = _sample(clues)
    found, groups = Dependence(), clues.groups
    columns = {**clues.features, **clues.others}
    if groups is None and clues.find_groups:
        ids = repeating_ids(clues.features, clues.others, clues.names, sample)
        ids = [index for index in ids if index not in clues.kept]
        found.groups = best_grouping(ids, columns, sample)
        if found.groups is not None:
            groups = group_numbers(columns[found.groups])
        elif unusable := [index for index in ids if index in clues.others]:
            for index in unusable:
                _refuse_few_subjects(clues, index)
            found.notes.append(
                f"Values repeat in {quoted(clues.names[unusable[0]])}, but its groups are too few "
                "to hold out. If rows with one value belong together, scores are too good. "
                "Pass --groups with it to try, or --keep if it is a feature."
            )
    if clues.time is not None and groups is not None and found.groups is not None:
        if not _can_go_forward(clues.time, groups):
            found.notes.append(_recurring_note(clues.names[found.groups]))
            found.groups = None
    elif clues.time is None and clues.find_time and len(clues.target) >= FEWEST_ROWS:
        _find_time(clues, sample, groups, found)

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


def _refuse_few_subjects(clues: Clues, index: int) -> None:
    """A target that goes with a few subjects cannot be scored, unless it is who they are."""
    groups, name = group_numbers(clues.others[index]), clues.names[index]
    count = int(groups.max()) + 1
    recognised = not clues.regression and count <= len(np.unique(clues.target))
    decisive = variance_between(clues.target, groups, clues.regression) >= DECISIVE
    if naming.names_a_subject(name) and decisive and not recognised:
        raise HbfsError(
            f"The target goes with {quoted(name)}, whose {count:,} groups are too few to hold out "
            "for each class or fold. A model would only recognise them. Pass --groups none to "
            "score new rows of the same groups."
        )


def _sample(clues: Clues) -> Sample:
    indices = list(clues.features)
    spread = indices[:: 1 + len(indices) // _SAMPLED_FEATURES]
    features = {index: clues.features[index] for index in sorted({*indices[:16], *spread})}
    blocks = [
        column.values
        for index, column in {**features, **clues.others}.items()
        if column.kind != "date" and not naming.names_a_time(clues.names[index])
    ]
    return Sample(clues.target, clues.regression, list(features.values()), blocks)


def _find_time(clues: Clues, sample: Sample, groups: Indices | None, found: Dependence) -> None:
    """Tries the dates, then the rows' own order, then a row counter that was shuffled."""
    rows = np.arange(len(clues.target))
    dates, counters = time_columns({**clues.features, **clues.others}, clues.names, clues.others)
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
        if _is_time_order(clues, sample, chosen, replace(clock, values=time), name):
            # Where the rows are sorted by a date, that date is their order.
            sorting = (i for i, date in dates.items() if is_monotone(date.present))
            found.time = next(sorting, ROWS) if index == ROWS else index
            return


def _is_time_order(
    clues: Clues, sample: Sample, rows: Indices, clock: Column, name: str | None
) -> bool:
    """Whether the rows depend on those before them by this clock. Only a date has a `name`."""
    if len(rows) < FEWEST_ROWS:
        return False
    time = clock.values
    order = _in_time_order(rows, time)
    ordered = OrderedRows(sample, order)
    if ordered.is_series(dated=name is not None):
        sorted_by_class = ordered.sorted_by_target and not clues.regression
        if sorted_by_class and ordered.classes == 2:
            raise HbfsError(
                "Each row is much like the one before it, and the class changes only once. Any "
                "drifting column would seem to predict it, and no later rows can test that. "
                f"{_SHUFFLE}"
            )
        # More classes in turn are a sorted collection, such as the frames of several objects.
        return not sorted_by_class
    if ordered.sorted_by_target:
        return False
    if name is not None and _follows_date(ordered, clock, name):
        return True
    # Several series, such as those of different stores, may take turns in the rows.
    keys = (*clues.others.values(), *list(clues.features.values())[:_SAMPLED_FEATURES])
    for key in series_keys(keys, time):
        by_series = order[np.argsort(key[order], kind="stable")]
        if OrderedRows(replace(sample, blocks=[key]), by_series).is_series(name is not None):
            return True
    return False


def _in_time_order(rows: Indices, time: Floats) -> Indices:
    """Rows of one time are shuffled, so that an order by the target cannot pass for the date's."""
    if (np.diff(time[rows]) > 0).all():
        return rows
    rows = np.random.default_rng(0).permutation(rows)
    return rows[np.argsort(time[rows], kind="stable")]


def _follows_date(ordered: OrderedRows, clock: Column, name: str) -> bool:
    """As a feature, the date itself would let a model copy the targets of the days around it."""
    time = clock.values
    stamps = clock.kind == "date" or naming.names_a_date(name)
    if (stamps or is_monotone(time)) and ordered.autocorrelation(apart_from=time) >= SLIGHT:
        return True
    records = is_monotone(time) or naming.names_a_time(name)
    dates_row = stamps and records and not naming.names_a_birth(name)
    return dates_row and ordered.autocorrelation() >= CLEAR


def _settle_panel(
    clues: Clues, index: int, time: Floats, groups: Indices, found: Dependence
) -> bool:
    """Whether the groups move together in time. If so, `found` is set against the worse leak.

    Groups that last throughout cannot be held out along with the later rows: it is one or other.
    """
    numbers = clues.target if clues.regression else clues.target == np.median(clues.target)
    own = centred(numbers[:, None] * 1.0, groups)[:, 0]
    order = _in_time_order(np.arange(len(time)), time)
    if np.mean(np.diff(groups[order]) == 0) > 0.5:
        return False
    ordered = OrderedRows(Sample(own, True, [], []), order)
    by_group = max(0, variance_between(clues.target, groups, clues.regression))
    sorted_only = index == ROWS and ordered.sorted_by_target
    by_time = 0 if sorted_only else ordered.autocorrelation() * (1 - by_group)
    changes = np.count_nonzero(np.diff(clues.target))
    in_blocks = not clues.regression and changes < 2 * np.ptp(clues.target)
    if by_time < SLIGHT or in_blocks:
        return False
    if found.groups is not None and by_time > by_group:
        if by_group >= SLIGHT / 2:
            found.notes.append(_recurring_note(clues.names[found.groups]))
        found.groups, found.time = None, index
    else:
        found.notes.append(
            "The groups also move together in time. Scores hold for new groups in the same "
            "period, and may be too good for later rows. Pass --time and --groups none for those."
        )
    return True


def _recurring_note(name: str) -> str:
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

"""Which columns are features, and which have another job or none."""

from dataclasses import dataclass, field

from hbfs.data.naming import names_an_id
from hbfs.data.options import FILE_ORDER, NONE, ReadOptions
from hbfs.data.parsing.column import Column
from hbfs.data.parsing.column_reader import ColumnReader
from hbfs.data.roles import screening
from hbfs.data.roles.target import plausible_target, stated_target
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import quoted

DROPPED, NAMED_ID, DECLARED_ID = "dropped", "named like an ID", "not a feature"


@dataclass
class Roles:
    """Columns by their place in the table."""

    target: int
    outcome: Column  # the target's values
    features: dict[int, Column]
    why: str = ""  # how the target was chosen
    left_out: dict[int, str] = field(default_factory=dict)  # with the reason
    kept: set[int] = field(default_factory=set)  # named by --keep
    groups: int | None = None
    time: int | None = None
    weights: int | None = None

    def leave_out(self, index: int, reason: str) -> None:
        del self.features[index]
        self.left_out[index] = reason


def assign_roles(reader: ColumnReader, unnamed: set[int]) -> Roles:
    table, options = reader.table, reader.options
    groups, time, weights = jobs = _jobs(table, options)
    dropped, kept = table.find_all(options.drop), table.find_all(options.keep)
    if both := dropped & kept:
        raise HbfsError(f"{quoted(table.names[min(both)])} cannot be both kept and dropped.")
    busy = {index for index in jobs if index is not None}
    stated = stated_target(table, options.target, dropped | busy)

    left_out = dict.fromkeys(sorted(dropped - busy), DROPPED)
    declared_ids = set(table.ids)
    columns: dict[int, Column] = {}
    for index, name in enumerate(table.names):
        spared = index in kept or (stated is not None and index == stated[0])
        if index in dropped or (index in busy and not (index == time and spared)):
            continue
        if not spared and (index in declared_ids or names_an_id(name)):
            left_out[index] = DECLARED_ID if index in declared_ids else NAMED_ID
            continue
        column = reader.read(index)
        doubtful = index in unnamed and not spared
        if doubtful and (reason := screening.unnamed_reason(column, index == 0)):
            left_out[index] = reason
        else:
            columns[index] = column

    target, why = stated or plausible_target(table, columns)
    return Roles(target, columns.pop(target), columns, why, left_out, kept, groups, time, weights)


def _jobs(table: Table, options: ReadOptions) -> list[int | None]:
    """The columns of the groups, the time and the weights. A column's name wins over a word."""
    words = {"groups": (NONE,), "time": (NONE, FILE_ORDER), "weights": (NONE,)}
    found: dict[str, int | None] = {}
    for job, special in words.items():
        typed = getattr(options, job)
        plain = typed is None or (typed.casefold() in special and typed not in table.names)
        found[job] = None if plain else table.find(typed)
    for job in ("groups", "time"):
        if (index := found[job]) is not None and index == found["weights"]:
            raise HbfsError(f"{quoted(table.names[index])} cannot be {job} and weights.")
    return list(found.values())

"""Which column to predict."""

from collections.abc import Mapping

from hbfs.data.naming import (
    label_columns,
    names_an_amount,
)
from hbfs.data.parsing.column import Column
from hbfs.data.roles.screening import id_reason, resembles_id
from hbfs.data.roles.task import is_coded
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import counted, listed, named, quoted

_ASK = "Name it with --target: a name, a number from 1, first or last."


def stated_target(table: Table, typed: str | None, taken: set[int]) -> tuple[int, str] | None:
    """The target and why, if the user, the format or a name says. `taken` have other jobs."""
    if typed is not None:
        index = table.find(typed)
        if index in taken:
            raise HbfsError(
                f"The target {quoted(table.names[index])} cannot also be dropped or be the groups, "
                "the time or the weights."
            )
        return index, "as given"
    if (declared := table.declared_target(taken)) is not None:
        return declared, "as the format has it"
    labels = [index for index in label_columns(table.names) if index not in taken]
    if len(labels) > 1:
        names = named(table.names[index] for index in labels)
        raise HbfsError(f"Which column is the target? Several are named like one: {names}. {_ASK}")
    return (labels[0], "by its name") if labels else None


def plausible_target(table: Table, columns: Mapping[int, Column]) -> tuple[int, str]:
    """The only column that could hold classes, if it is also at one end of the table."""
    usable = [
        index for index, column in columns.items() if column.distinct > 1 and not id_reason(column)
    ]
    if usable and resembles_id(columns[usable[0]], first=usable[0] == 0):
        del usable[0]
    if not usable:
        raise HbfsError("No column can be the target: each is constant or an ID.")
    ends = {usable[0], usable[-1]}
    classes = [index for index in usable if _could_be_classes(columns[index])]
    last = columns[usable[-1]]
    counts = last.whole and last.distinct <= min(50, len(table) / 4)
    amounts = [index for index in ends if names_an_amount(table.names[index])]
    candidates = {*classes, *amounts, *(usable[-1:] if counts else ())}
    if len(classes) == len(candidates) == 1 and candidates <= ends:
        return classes[0], "the only one that looks like classes"
    ranked = sorted(candidates | ends, key=lambda i: (i not in ends, columns[i].distinct, -i))
    described = (
        f"{quoted(table.names[i])} (number {i + 1}, {counted(columns[i].distinct, 'value')})"
        for i in ranked
    )
    turn = " If the features are in rows, pass --transpose." if not classes else ""
    raise HbfsError(f"Which column is the target? It could be {listed(described, 6)}. {_ASK}{turn}")


def _could_be_classes(column: Column) -> bool:
    repeats = 2 * column.distinct <= len(column.present)
    return repeats and (column.kind == "category" or (column.whole and is_coded(column)))

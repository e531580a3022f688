"""`hbfs list`."""

import inspect
from collections.abc import Sequence

import click

from hbfs.data.catalogue import Entry, dataset_names, entry
from hbfs.data.remote.asu import AsuSet, asu_sets
from hbfs.errors import HbfsError
from hbfs.report.document import Block, Cell, Document, Section, Table
from hbfs.report.render.terminal import print_document
from hbfs.search.adapters import LIBRARIES, adapter
from hbfs.search.algorithm import Algorithm
from hbfs.search.parameters import REQUIRED, parameters_of, spell
from hbfs.search.registry import algorithm_names, find_algorithm
from hbfs.search.variants import settable
from hbfs.study.config import config_names, load_config

_RECONSTRUCTION = "A reconstruction is our reading of a method that its source leaves undefined."


@click.command("list")
@click.argument("what", nargs=-1)
def command(what: tuple[str, ...]) -> None:
    """List the algorithms, datasets and configs.

    WHAT narrows it to algorithms, datasets, asu or configs. It may also be niapy or mealpy, for
    that library's algorithms, or one algorithm, for its parameters.
    """
    sections = [Section("", _blocks(topic)) for topic in what or _USUAL]
    print_document(Document("", sections))


def _blocks(topic: str) -> Sequence[Block]:
    name = topic.casefold()
    if listing := _TOPICS.get(name) or _TOPICS.get(f"{name}s"):
        return [listing(), _asu()] if listing is _datasets else [listing()]
    if name in LIBRARIES:
        names = ", ".join(adapter(name).catalogue())
        return [f"Run any of these as --algo {name}:NAME.", names]
    return _parameters(find_algorithm(topic))


def _algorithms() -> Table:
    return Table(
        "algorithms",
        "Algorithms",
        ["Name", "What it is"],
        [[name, _summary_or_fault(name)] for name in algorithm_names()],
        notes=[
            _RECONSTRUCTION,
            "`hbfs list NAME` shows parameters; `hbfs list niapy` and `hbfs list mealpy` show "
            "those libraries' algorithms. Your own runs as FILE.py:CLASS.",
        ],
    )


def _summary_or_fault(name: str) -> str:
    """One broken package must not hide the rest."""
    try:
        return _summary(find_algorithm(name))
    except HbfsError as error:
        return str(error)


def _summary(algorithm: Algorithm) -> str:
    text = inspect.cleandoc(algorithm.optimizer_class().__doc__ or "").partition("\n")[0]
    if text.startswith(
        f"{algorithm.optimizer_class().__name__}("
    ):  # what a dataclass has for no docstring
        text = ""
    return f"[reconstruction] {text}" if algorithm.reconstruction else text


def _parameters(algorithm: Algorithm) -> list[Block]:
    own = parameters_of(algorithm.optimizer_class())
    rows = []
    for key, parameter in settable(own).items():
        default = "required" if parameter.default is REQUIRED else spell(parameter.default)
        is_own = parameter is own.get(parameter.name)
        rows.append([key, default if is_own else "the study's", parameter.allowed])
    notes = [_RECONSTRUCTION] * algorithm.reconstruction
    notes.append(f"Set one as {algorithm.label}:NAME=VALUE, and sweep it as NAME=A+B+C.")
    header = ["Parameter", "Default", "Values"]
    title = f"{algorithm.label}  {_summary(algorithm)}".strip()
    return [Table("parameters", title, header, rows, notes=notes)]


def _datasets() -> Table:
    rows = [[one.name, *_sizes(one), one.title] for one in map(entry, dataset_names())]
    return Table(
        "datasets", "Datasets", ["Name", "Rows", "Features", "Classes", "What it is"], rows
    )


def _asu() -> Table:
    rows = [[f"asu:{one.name}", *_sizes(one)] for one in asu_sets().values()]
    title = "Gene, image and text datasets, fetched on first use"
    return Table("asu", title, ["Name", "Rows", "Features", "Classes"], rows)


def _sizes(dataset: Entry | AsuSet) -> list[Cell | str]:
    return [Cell(str(n), n) for n in (dataset.rows, dataset.features, dataset.classes)]


def _configs() -> Table:
    rows = [[name, load_config(name).values.get("description", "")] for name in config_names()]
    return Table("configs", "Configs", ["Name", "What it is"], rows)


_USUAL = ("algorithms", "datasets", "configs")
_TOPICS = {"algorithms": _algorithms, "datasets": _datasets, "asu": _asu, "configs": _configs}

"""The algorithms and datasets of a stored study that a report is asked to show."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.search.algorithm import ALIASES
from hbfs.study.results import Study

Names = str | Iterable[str] | None


def find_algorithm(typed: str, titles: Mapping[str, str], kind: str = "control") -> str:
    """The algorithm of that name, or else the only one of that title."""
    uses = Counter(titles.values())
    aliases = {short: label for short, label in ALIASES.items() if label in titles}
    aliases |= {label.partition(":")[0]: label for label in _only_variants(titles)}
    aliases |= {title: label for label, title in titles.items() if uses[title] == 1}
    return match_name(typed, titles, kind, aliases)


def narrowed(study: Study, algorithms: Names, datasets: Names) -> Study:
    """In the order that they are named. The runs keep their index."""
    runs, wanted = study.runs, {}
    titles = dict(zip(runs["algorithm"], runs["title"], strict=True))
    if typed := _split(datasets, list(runs["dataset"].unique())):
        wanted["dataset"] = [_dataset(name, list(runs["dataset"].unique())) for name in typed]
    if typed := _split(algorithms, [*titles, *titles.values()]):
        wanted["algorithm"] = [label for name in typed for label in _variants(name, titles)]
    for column, names in wanted.items():
        places = runs[column].map({name: names.index(name) for name in names})
        runs = runs.loc[places.dropna().sort_values(kind="stable").index]
    if runs.empty:
        raise HbfsError("The study has no run of those algorithms on those datasets.")

    def asked(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [run for run in entries if all(run[key] in wanted[key] for key in wanted)]

    notes = {name: lines for name, lines in study.notes.items() if name in set(runs["dataset"])}
    return replace(
        study, runs=runs, failures=asked(study.failures), missing=asked(study.missing), notes=notes
    )


def _split(given: Names, known: list[str]) -> list[str]:
    """Commas part the names, unless the text is one name."""
    texts = [given] if isinstance(given, str) else [] if given is None else map(str, given)
    parts = (part for text in texts for part in ([text] if text in known else text.split(",")))
    return list(filter(None, map(str.strip, parts)))


def _variants(typed: str, titles: Mapping[str, str]) -> list[str]:
    """An optimizer's name stands for its variants, unless it also ran plain."""
    family = [label for label in titles if label.casefold().startswith(f"{typed.casefold()}:")]
    if family and typed.casefold() not in map(str.casefold, titles):
        return family
    return [find_algorithm(typed, titles, "algorithm")]


def _only_variants(labels: Iterable[str]) -> list[str]:
    families = Counter(label.partition(":")[0] for label in labels)
    return [label for label in labels if families[label.partition(":")[0]] == 1]


def _dataset(typed: str, names: list[str]) -> str:
    """Also as it was given to `hbfs run`: without its EW, with asu: before it, or as a file."""
    aliases = {name.removesuffix("EW"): name for name in names}
    bare = PurePath(typed.rpartition(":")[2]).name
    known = {name.casefold() for name in (*names, *aliases)}
    spellings = typed, bare, bare.rpartition(".")[0], bare.partition(".")[0]
    spelling = next((each for each in spellings if each.casefold() in known), typed)
    return match_name(spelling, names, "dataset", aliases)

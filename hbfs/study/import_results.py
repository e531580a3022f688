"""Results from elsewhere join a study: as they are, or as subsets that hbfs scores itself."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from hbfs.data import catalogue
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.spec.protocol import Protocol
from hbfs.spec.scorings import is_loss
from hbfs.study.cell import Cell
from hbfs.study.import_file import (
    AT_MOST_ONE,
    MEASURES,
    SUBSETS,
    VALUES,
    Row,
    read_results,
    run_and_fold,
)
from hbfs.study.manifest import Imported
from hbfs.study.rescoring import first_number, rescored
from hbfs.study.runs_frame import setting_labels
from hbfs.study.scores import with_equal_scores
from hbfs.study.store import Store
from hbfs.study.stored_data import reload
from hbfs.study.trust import refuse_unknown_code


@dataclass(frozen=True)
class Import:
    """What `import_results` did.

    Attributes:
        kind: "means", "runs" or "rescored".
        algorithms: Their names.
        results: How many were added.
        ignored: The file's columns that mean nothing here.
    """

    kind: str
    algorithms: list[str]
    results: int
    ignored: list[str]


def import_results(
    file: str | Path,
    out: str | Path,
    *,
    metric: str | None = None,
    protocol: str | None = None,
    setting: int | None = None,
    numbered_from: int | None = None,
    rescore: bool | None = None,
    run_stored_code: bool = False,
) -> Import:
    """Does what `hbfs import` does: adds results computed elsewhere to a study.

    An algorithm's earlier imports in the same places are replaced.

    Args:
        file: A table of published means, of runs, or of subsets for hbfs to score.
        out: The study's folder.
        metric: What the file holds, if it has a column for each algorithm.
        protocol: Which of the study's protocols the results belong to, if it has several.
        setting: Likewise, by its number in the report.
        numbered_from: The first feature's number in the column `selected`: 0 or 1.
        rescore: Whether the subsets were found on hbfs's splits, if the file has scores too.
        run_stored_code: Allows rescoring with an estimator that the study stores.
    """
    store = Store(out)
    hosts = _hosts(store.manifest().cells, setting)
    rows, ignored = read_results(Path(file).expanduser(), metric)
    kind = _kind(rows, rescore)
    if kind != "rescored":
        ignored += [name for name in SUBSETS if name in rows[0]]
    grouped: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        if not row["algorithm"]:
            raise HbfsError(f"{row['place']}: the algorithm has no name.")
        grouped[row["algorithm"], _host(row, hosts, row.get("protocol") or protocol)].append(row)
    if kind == "rescored":
        numbered_from = first_number(grouped, hosts, numbered_from)
        if not run_stored_code:
            refuse_unknown_code(hosts.values(), store.directory, algorithms=False)
    imported = []
    load = cache(lambda key: reload(hosts[key].dataset))
    for (algorithm, key), own in grouped.items():
        host = hosts[key]
        if kind == "rescored":
            results = list(rescored(own, host, load(key), numbered_from or 0))
        else:
            results = [_as_given(row, host) for row in _distinct(own)]
        imported.append(Imported(algorithm, key, kind, host.scored_by, results))
    store.revise(lambda manifest: manifest.with_imports(imported))
    names = list(dict.fromkeys(each.algorithm for each in imported))
    return Import(kind, names, sum(len(each.results) for each in imported), ignored)


def _kind(rows: list[Row], rescore: bool | None) -> str:
    """Rescoring is never assumed beside given scores: subsets from other splits would leak."""
    given = {name for row in rows for name in row}
    scorable = "run" in given and bool(given & set(SUBSETS))
    if rescore and not scorable:
        raise HbfsError("Rescoring needs the column run, and one of mask, features and selected.")
    if rescore is None and scorable and any(n.endswith((*MEASURES, "fitness")) for n in given):
        raise HbfsError(
            "The file has both subsets and scores. If the subsets were found on the splits of "
            "`hbfs splits`, add --rescore; otherwise add --no-rescore, which takes the scores."
        )
    if scorable and rescore is not False:
        return "rescored"
    if not given & set(VALUES):
        raise HbfsError("The file has no results. Subsets are scored only with a column run.")
    return "runs" if "run" in given else "means"


def _hosts(cells: Sequence[Cell], setting: int | None) -> dict[str, Cell]:
    """A cell for each dataset, protocol and setting, which is numbered as in the report."""
    labels = setting_labels(cells)
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels), start=1)}
    if setting is not None and not 1 <= setting <= len(numbers):
        raise HbfsError(f"The study's settings are numbered from 1 to {len(numbers)}.")
    hosts: dict[str, Cell] = {}
    for cell, label in zip(cells, labels, strict=True):
        known = hosts.get(cell.table, cell)
        if setting in (None, numbers[label]) and cell.runs >= known.runs:
            hosts[cell.table] = replace(cell, algorithm=replace(cell.algorithm, overrides={}))
    return hosts


def _host(row: Row, hosts: dict[str, Cell], protocol: str | None) -> str:
    names, typed = {cell.dataset.name for cell in hosts.values()}, row["dataset"]
    if typed not in names and catalogue.is_bundled(typed) and catalogue.entry(typed).name in names:
        typed = catalogue.entry(typed).name
    try:
        name = match_name(typed.removeprefix("asu:"), sorted(names), "dataset")
        found = {key: cell for key, cell in hosts.items() if cell.dataset.name == name}
        protocols = sorted({cell.protocol for cell in found.values()})
        if protocol is None and len(protocols) > 1:
            raise HbfsError(f"Say with --protocol which of {', '.join(protocols)} this belongs to.")
        wanted = match_name(protocol or protocols[0], protocols, "protocol")
    except HbfsError as error:
        raise HbfsError(f"{row['place']}: {error}") from None
    keys = [key for key, cell in found.items() if cell.protocol == wanted]
    if len(keys) > 1:
        raise HbfsError(f"The study has {name} under several settings; choose one with --setting.")
    return keys[0]


def _distinct(rows: list[Row]) -> list[Row]:
    seen: dict[tuple[int, int], Row] = {}
    for row in rows:
        if seen.setdefault(run_and_fold(row), row) is not row:
            raise HbfsError(
                f"{row['place']} repeats {row['algorithm']} on {row['dataset']}. Tell runs apart "
                "by a column run, and their folds by a column fold."
            )
    return rows


def _as_given(row: Row, host: Cell) -> Row:
    side = "heldout" if Protocol.named(host.protocol).holds_out else "search"
    run, fold = run_and_fold(row)
    values = {name: row[name] for name in (*VALUES, "sd") if name in row}
    named = {f"{side}_{name}" if name in MEASURES else name: values[name] for name in values}
    if is_loss(host.settings.scoring):  # stored negated, whichever sign the file gives it
        named |= {name: -abs(named[name]) for name in named if name.endswith("_score")}
    for name, value in with_equal_scores(host, named).items():
        if name.endswith(AT_MOST_ONE) and value > 1:
            raise HbfsError(f"{row['place']}: {name} cannot be {value:g}. For per cent, add %.")
    return {"run": run, "fold": fold, **named}

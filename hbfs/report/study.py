"""A stored study's whole report. Making it runs no search and imports no plug-in."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pandas as pd

from hbfs.analysis.metrics import Metric, find_metric, judges_of
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.report.document import Block, Cell, Document, Figure, Section, Table
from hbfs.report.render.write import FORMATS, parse_formats, write_report
from hbfs.report.sections import regret
from hbfs.report.sections.general import group_sections
from hbfs.report.sections.group import make_groups
from hbfs.report.sections.methods import methods_sections
from hbfs.report.wording import counted
from hbfs.study.config import REPORTS
from hbfs.study.results import Study, open_study

_MOST_GAPS_LISTED = 40


def report_study(
    directory: str | Path,
    *,
    formats: str | Iterable[str] = FORMATS,
    out: str | Path | None = None,
    control: str | None = None,
    metric: str | None = None,
) -> list[Path]:
    """Writes what `hbfs report DIRECTORY` writes, and returns the files' paths."""
    formats, study = parse_formats(formats), open_study(directory)
    return write_report(study_document(study, control, metric), report_folder(study, out), formats)


def report_folder(study: Study, out: str | Path | None = None) -> Path:
    return study.directory / "report" if out is None else Path(out).expanduser()


def study_document(study: Study, control: str | None = None, metric: str | None = None) -> Document:
    """The control defaults to the first algorithm, and the metric to held-out accuracy if any."""
    runs, title = study.runs, f"Study {study.name}"
    if runs.empty:
        raise HbfsError(
            f"The study in {study.directory} has no finished run to report: {len(study.failures)} "
            f"failed and {len(study.missing)} not run. Repeat its hbfs run command."
        )
    titles = dict(zip(runs["algorithm"], runs["title"], strict=True))
    chosen = None if control is None else find_control(control, titles)
    groups = make_groups(runs, chosen, None if metric is None else _measured(runs, metric))
    kind = study.config.get("report")
    own: list[Section] = []
    if kind:
        module = import_module(f"hbfs.papers.{match_name(kind, REPORTS, 'report')}")
        own = module.sections(study)
    general = [section for group in groups for section in group_sections(group, brief=bool(own))]
    if kind != "audit" and runs["algorithm"].nunique() + runs["proves_optimum"].any() > 1:
        general += regret.sections(runs)
    general += methods_sections(study, groups)
    return Document(
        title, [*_gaps(study), *_data_notes(study), *own, *_without_repeats(general, own)]
    )


def find_control(typed: str, titles: Mapping[str, str]) -> str:
    """The algorithm of that name, or else the only one of that title."""
    uses = Counter(titles.values())
    aliases = {title: label for label, title in titles.items() if uses[title] == 1}
    return match_name(typed, titles, "control", aliases)


def _measured(runs: pd.DataFrame, typed: str) -> Metric:
    metric = find_metric(typed, judges_of(runs))
    if metric.of(runs).isna().all():
        cause = "it does not suit the task, or these runs did not store it. Test heldout_score."
        if runs["heldout_score"].isna().all():
            cause = (
                "its protocol holds no rows out. Test search_score, or run the study with "
                "--protocol heldout."
            )
        raise HbfsError(f"This study has no {metric.title}: {cause}")
    return metric


def _data_notes(study: Study) -> list[Section]:
    lines: list[Block] = [
        f"{name}: {note}" for name, notes in study.notes.items() for note in notes
    ]
    return [Section("About the data", lines)] if lines else []


def _gaps(study: Study) -> list[Section]:
    keys = ("algorithm", "dataset", "protocol", "setting")
    failed, missing = (
        Counter(tuple(run[key] for key in keys) for run in absent)
        for absent in (study.failures, study.missing)
    )
    if not failed and not missing:
        return []
    total = len(study.runs) + failed.total() + missing.total()
    blocks: list[Block] = [
        f"Warning: this study is incomplete. Of its {counted(total, 'run')}, {failed.total():,} "
        f"failed and {missing.total():,} are missing. Repeat its hbfs run command to finish it."
    ]
    errors = {
        tuple(run[key] for key in keys): run["error"].strip().rpartition("\n")[2]
        for run in study.failures
    }
    places = list(failed + missing)
    rows: list[list[Cell | str]] = [
        [
            *place[:3],
            *(Cell(str(tally[place]), tally[place]) for tally in (failed, missing)),
            errors.get(place, ""),
        ]
        for place in places[:_MOST_GAPS_LISTED]
    ]
    header = ["Algorithm", "Dataset", "Protocol", "Failed", "Missing", "Last error"]
    notes = [f"{len(places) - len(rows):,} more are not listed."] * (len(places) > len(rows))
    blocks.append(Table("unfinished", "Unfinished runs", header, rows, notes=notes))
    return [Section("Unfinished runs", blocks)]


def _without_repeats(general: Sequence[Section], own: Sequence[Section]) -> Iterator[Section]:
    """Drops what a paper's own sections already show, and gives way to them in file names."""
    blocks = [block for section in own for block in section.blocks]
    shown = {_content(block) for block in blocks} - {None}
    taken = {block.name for block in blocks if isinstance(block, Table | Figure)}
    for section in general:
        kept = [
            replace(block, name=f"study-{block.name}")
            if isinstance(block, Table | Figure) and block.name in taken
            else block
            for block in section.blocks
            if not shown or _content(block) not in shown
        ]
        if kept:
            yield replace(section, blocks=kept)


def _content(block: Block) -> Hashable:
    """A table's row names and numbers. One that also carries tests' marks repeats nothing."""
    if isinstance(block, Figure):
        return block.subject
    if not isinstance(block, Table):
        return None
    rows = block.cells(block.rows)
    if not any(block.numeric_columns()) or any("mark" in c.details for row in rows for c in row):
        return None
    return frozenset(
        (row[0].text, *sorted(cell.value for cell in row if cell.value is not None)) for row in rows
    )

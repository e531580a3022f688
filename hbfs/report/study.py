"""A stored study's whole report. Making it runs no search and imports no plug-in."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pandas as pd

from hbfs.analysis.fronts import with_fronts
from hbfs.analysis.metrics import Metric, find_metric, judges_of
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.report.document import Block, Document, Figure, Passage, Section, Table
from hbfs.report.narrow import Names, find_algorithm, narrowed
from hbfs.report.render.write import FORMATS, parse_formats, write_report
from hbfs.report.sections import optimum
from hbfs.report.sections.conclusion import conclusion_section
from hbfs.report.sections.front_quality import FRONT_METRICS
from hbfs.report.sections.general import group_sections
from hbfs.report.sections.group import make_groups
from hbfs.report.sections.methods import methods_sections, references
from hbfs.report.sections.notices import data_sections, study_warnings, unfinished_sections
from hbfs.study.config import REPORTS
from hbfs.study.results import Study, open_study


def report_study(
    directory: str | Path,
    *,
    formats: str | Iterable[str] = FORMATS,
    out: str | Path | None = None,
    control: str | None = None,
    metric: str | None = None,
    algorithms: Names = None,
    datasets: Names = None,
) -> list[Path]:
    """Writes what `hbfs report` writes. It runs no search and imports no plug-in.

    Args:
        directory: The study's folder.
        formats: Any of "md", "latex", "csv" and "html".
        out: The folder for the files; by default `report` in the study's.
        control: The algorithm that the others are tested against; by default the first.
        metric: What is tested; by default the held-out score, or else the search's.
        algorithms: Only these, in this order.
        datasets: Only these, in this order.

    Returns:
        The files' paths.
    """
    formats, study = parse_formats(formats), open_study(directory)
    document = study_document(study, control, metric, algorithms, datasets)
    return write_report(document, report_folder(study, out), formats)


def report_folder(study: Study, out: str | Path | None = None) -> Path:
    return study.directory / "report" if out is None else Path(out).expanduser()


def study_document(
    whole: Study,
    control: str | None = None,
    metric: str | None = None,
    algorithms: Names = None,
    datasets: Names = None,
) -> Document:
    """The control defaults to the first algorithm, and the metric to the held-out score if any."""
    if whole.runs.empty:
        raise HbfsError(
            f"The study in {whole.directory} has no finished run to report: {len(whole.failures)} "
            f"failed and {len(whole.missing)} not run. Repeat its hbfs run command."
        )
    # An algorithm that is not shown still counts towards the optimum and the best front.
    whole = replace(whole, runs=with_fronts(whole.runs.reset_index(drop=True)))
    study = narrowed(whole, algorithms, datasets)
    kind, own, runs = study.config.get("report"), [], study.runs
    if kind:
        paper = import_module(f"hbfs.papers.{match_name(kind, REPORTS, 'report')}")
        own = paper.sections(study)
        # A paper tabulates its side readings itself, unless they are asked for by name.
        if hasattr(paper, "featured") and not algorithms and len(paper.featured(runs)):
            runs = paper.featured(runs)
    titles = dict(zip(runs["algorithm"], runs["title"], strict=True))
    chosen = None if control is None else find_algorithm(control, titles)
    groups = make_groups(runs, chosen, None if metric is None else _stored_metric(runs, metric))

    opening = conclusion_section(groups, list(study_warnings(whole, study, groups)))
    notices = [*unfinished_sections(study), *data_sections(study)]
    general = methods_sections(replace(study, runs=runs), groups)
    general += [section for group in groups for section in group_sections(group, brief=bool(own))]
    # The audit has sections of its own on regret.
    if kind != "audit" and whole.runs["algorithm"].nunique() > 1:
        general += optimum.sections(whole.runs, runs.index)
    if any(section.title == opening.title for section in own):
        opening = replace(opening, title="Conclusion of the general tests")
    first = [*notices, *own, opening] if own else [opening, *notices]
    document = Document(f"Study {study.name}", [*first, *_without_repeats(general, own)])
    text = " ".join(part for passage in document.find(Passage) for part in passage.paragraphs)
    return replace(document, references=references(text))


def _stored_metric(runs: pd.DataFrame, typed: str) -> Metric:
    metric = find_metric(typed, judges_of(runs))
    if metric.of(runs).isna().all():
        cause = "it does not suit the task, or these runs did not store it. Test heldout_score."
        if metric in FRONT_METRICS:
            cause = (
                "runs of store format 1 have no fronts, IGD needs two algorithms, and held-out "
                "hypervolume needs more than one held-out row a fold."
            )
        if metric.heldout and runs["heldout_score"].isna().all():
            cause = (
                "its protocol holds no rows out. Test search_score, or run the study with "
                "--protocol heldout."
            )
        raise HbfsError(f"This study has no {metric.title}: {cause}")
    return metric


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
    """A table's row names and numbers. One that also carries tests repeats nothing."""
    if isinstance(block, Figure):
        return block.subject
    if not isinstance(block, Table):
        return None
    rows = block.cells(block.rows)
    if block.tested or not any(block.numeric_columns()):
        return None
    return frozenset(
        (row[0].text, *sorted(cell.value for cell in row if cell.value is not None)) for row in rows
    )

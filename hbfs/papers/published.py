"""What the reports of published experiments share: their parts, and the tables of their design."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from hbfs.analysis.metrics import ABSENT, Metric
from hbfs.analysis.summary import paired
from hbfs.papers.verdicts import Paper
from hbfs.report.document import Block, Cell, Figure, Section, Table
from hbfs.report.sections.tables import dataset_table, reconstruction_notes, titles
from hbfs.report.wording import counted, span
from hbfs.search.algorithm import BUILT_IN, Algorithm


def in_parts(
    parts: Sequence[tuple[str, pd.DataFrame]], build: Callable[[pd.DataFrame], list[Section]]
) -> list[Section]:
    """The sections of each labelled part of a study, with titles and file names kept apart."""
    sections = []
    for number, (label, runs) in enumerate(parts, 1):
        for section in build(runs):
            blocks: list[Block] = [
                replace(block, name=f"{block.name}-part{number}")
                if number > 1 and isinstance(block, Table | Figure)
                else block
                for block in section.blocks
            ]
            title = f"{section.title} ({label})" if len(parts) > 1 else section.title
            sections.append(replace(section, title=title, blocks=blocks))
    return sections


def labelled_parts(runs: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """The runs of each setting and protocol, labelled by whichever of the two differ."""
    keys = [key for key in ("protocol", "setting") if runs[key].nunique() > 1] or ["protocol"]
    return [(", ".join(key), part) for key, part in runs.groupby(keys, sort=False)]


def paper_sections(
    paper: Paper, runs: pd.DataFrame, build: Callable[[pd.DataFrame], list[Section]]
) -> list[Section]:
    """The part nearest to the paper's settings comes first, and takes the plain file names."""
    parts = sorted(labelled_parts(runs), key=lambda part: len(paper.departures(part[1])))
    return in_parts(parts, build)


def comparable(runs: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The runs that the tables average, and a sentence on what they are."""
    kept = paired(runs)
    if kept.empty:
        return kept, "The paper's tables are left out: no split has runs of every optimizer."
    counts = kept.groupby("dataset")["run"].nunique()
    each = span(int(counts.min()), int(counts.max()), "run")
    text = f"Protocol {runs['protocol'].iloc[0]}; {runs['setting'].iloc[0]}; {each} each."
    if spare := len(runs) - len(kept):
        text += f" Left out: {counted(spare, 'run')} on splits that not every optimizer ran."
    return kept, text


def table_number(number: str) -> tuple[str, str]:
    """The file stem and the label of a paper's table; "5s" is our supplement to its Table 5."""
    digits = number.removesuffix("s")
    stem = f"table{digits.zfill(2)}"
    if digits == number:
        return stem, f"Table {digits}"
    return f"{stem}-supplement", f"Table {digits} (supplement)"


def numbered_table(
    runs: pd.DataFrame,
    number: str,
    title: str,
    metric: Metric,
    statistic: str = "mean",
    notes: Sequence[str] = (),
) -> Block:
    stem, label = table_number(number)
    if statistic == "std" and not runs.duplicated(["dataset", "algorithm"]).any():
        return f"{label} is left out: a standard deviation needs two runs."
    return dataset_table(runs, metric, stem, f"{label}. {title}", statistic=statistic, notes=notes)


def datasets_table(
    runs: pd.DataFrame,
    name: str,
    title: str,
    notes: Sequence[str],
    dimension: Callable[[int], str] | None = None,
) -> Table:
    columns = ["n_features", "n_rows", "n_classes"]
    rows: list[list[Cell | str]] = []
    for dataset, *shape in runs.drop_duplicates("dataset")[["dataset", *columns]].to_numpy():
        group = [dimension(shape[0])] if dimension else []
        rows.append([dataset, *(count_cell(n) if n else Cell(ABSENT) for n in shape), *group])
    header = ["Dataset", "Features", "Rows", "Classes", *["Dimension"] * bool(dimension)]
    return Table(name, title, header, rows, notes=notes)


def parameters_table(runs: pd.DataFrame, name: str, title: str) -> Table:
    names, first = titles(runs), runs.iloc[0]
    learner = f"{first['k']}-NN" if first["estimator"] == "knn" else first["estimator"]
    rows = [["All", f"{first['setting']}, {learner}, α = {first['alpha']}"]]
    for run in runs.drop_duplicates("algorithm").itertuples():
        values = _defaults(run.base) | run.parameters | {"iterations": run.iterations}
        if run.iterations == first["iterations"]:
            del values["iterations"]
        listed = ", ".join(f"{key} = {value}" for key, value in values.items())
        rows.append([names[run.algorithm], listed or "its defaults"])
    notes = [
        "These are hbfs's readings and values, not a copy of the paper's table.",
        *reconstruction_notes(runs),
    ]
    return Table(name, title, ["Optimizer", "Parameters"], rows, notes=notes)


def count_cell(count: int) -> Cell:
    return Cell(str(count), float(count))


def _defaults(base: str) -> dict[str, object]:
    """A report never imports a plug-in, so it knows only the parameters that were set."""
    return vars(Algorithm(base, base, base).build()) if base in BUILT_IN else {}

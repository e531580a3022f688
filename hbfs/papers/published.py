"""What the reports of published experiments share: their parts, and the tables of their design."""

from collections.abc import Callable, Sequence

import pandas as pd

from hbfs.analysis.metrics import Metric
from hbfs.analysis.summary import paired, parameter_values
from hbfs.messages import counted
from hbfs.papers.paper import Paper
from hbfs.report.document import Block, Section, Table
from hbfs.report.prose import span
from hbfs.report.sections.parts import in_parts, labelled_parts
from hbfs.report.sections.tables import dataset_table, title_notes, titles
from hbfs.search.algorithm import BUILT_IN, Algorithm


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


def parameters_table(runs: pd.DataFrame, name: str, title: str) -> Table:
    names, first = titles(runs), runs.iloc[0]
    learner = f"{first['k']}-NN" if first["estimator"] == "knn" else first["estimator"]
    rows = [["All", f"{first['setting']}, {learner}, α = {first['alpha']}"]]
    for _, run in runs.drop_duplicates("algorithm").iterrows():
        values = _defaults(run["base"]) | parameter_values(run)
        if run["iterations"] != first["iterations"]:
            values["iterations"] = run["iterations"]
        listed = ", ".join(f"{key} = {value}" for key, value in values.items())
        rows.append([names[run["algorithm"]], listed or "its defaults"])
    notes = [
        "These are hbfs's readings and values, not a copy of the paper's table.",
        *title_notes(runs),
    ]
    return Table(name, title, ["Optimizer", "Parameters"], rows, notes=notes)


def _defaults(base: str) -> dict[str, object]:
    """Store format 1 kept only the parameters that were set, and a report imports no plug-in."""
    return vars(Algorithm(base, base, base).build()) if base in BUILT_IN else {}

"""The runs of one setting and protocol, and what is to be compared among them."""

import re
from dataclasses import dataclass

import pandas as pd

from hbfs.analysis.metrics import HELDOUT_SCORE, SEARCH_SCORE, Metric, for_scoring
from hbfs.analysis.summary import paired, widest_block
from hbfs.report.sections.tables import titles
from hbfs.report.wording import counted, listed
from hbfs.spec.protocol import Protocol


@dataclass(frozen=True)
class Group:
    setting: str
    protocol: Protocol
    number: int  # of its setting, from 1; 0 in a study that has only one
    runs: pd.DataFrame  # paired: on a dataset, its algorithms have the same run numbers
    block: pd.DataFrame  # those of them that form a complete dataset × algorithm grid
    names: dict[str, str]
    metric: Metric
    control: str
    remarks: list[str]  # what was left out, or could not be as asked

    @property
    def label(self) -> str:
        setting = f", setting {self.number}" if self.number else ""
        return f"{self.protocol.name} protocol{setting}"

    @property
    def accuracies(self) -> list[Metric]:
        return _accuracies(self.runs)

    def stem(self, subject: str) -> str:
        """A file name that stays the same when the study gains protocols or settings."""
        setting = f"-{self.number}" if self.number > 1 else ""
        return re.sub(r"[\W_]+", "-", f"{subject}-{self.protocol.name}{setting}", flags=re.ASCII)


def make_groups(runs: pd.DataFrame, control: str | None, metric: Metric | None) -> list[Group]:
    settings = list(runs["setting"].unique())
    groups = [
        _group(own, settings.index(setting) + 1 if len(settings) > 1 else 0, control, metric)
        for setting in settings
        for _, own in runs[runs["setting"] == setting].groupby("protocol", sort=False)
    ]
    # Within a setting, the scores that hold on new rows come first.
    return sorted(groups, key=lambda group: (group.number, not group.protocol.holds_out))


def _accuracies(runs: pd.DataFrame) -> list[Metric]:
    """The one to trust first."""
    held_out = [HELDOUT_SCORE] if runs["heldout_score"].notna().any() else []
    return [for_scoring(metric, runs["scoring"].iloc[0]) for metric in (*held_out, SEARCH_SCORE)]


def _group(stored: pd.DataFrame, number: int, control: str | None, metric: Metric | None) -> Group:
    remarks = []
    runs = paired(stored)
    if runs.empty:
        # No split was met by all, so the algorithm with the most runs stands alone.
        runs = stored[stored["algorithm"] == stored["algorithm"].value_counts(sort=False).idxmax()]
    if spare := len(stored) - len(runs):
        remarks.append(
            f"Left out: {counted(spare, 'run')} on splits that some other algorithm did not run. "
            "Splits differ in difficulty, so only runs on the same splits are compared."
        )
    names, default = titles(runs), _accuracies(runs)[0]
    if metric and metric.of(runs).isna().all():
        remarks.append(f"There is no {metric.title} here, so {default.title} is tested instead.")
        metric = None
    if (
        metric
        and (
            absent := metric.of(runs)
            .isna()
            .groupby([runs["dataset"], runs["algorithm"]])
            .transform("all")
        ).any()
    ):
        remarks.append(f"Left out: {counted(int(absent.sum()), 'run')} without a {metric.title}.")
        runs = runs[~absent]
        names = titles(runs)
    if control is not None and control not in names:
        remarks.append(f"The control {control} has no runs here, so another takes its place.")
        control = None
    block = widest_block(runs, control)
    if len(block) < len(runs):
        left = [title for label, title in names.items() if label not in set(block["algorithm"])]
        datasets = runs["dataset"][~runs["dataset"].isin(block["dataset"])].unique()
        remarks.append(
            "Not every algorithm has runs on every dataset. The summary and the tests over "
            f"datasets use a complete grid, which leaves out {listed([*left, *datasets])}."
        )
    if runs["alpha"].nunique() > 1:
        remarks.append("The variants weigh error by different α, so their fitness is not alike.")
    budgets = runs["budget"][~runs["proves_optimum"].astype(bool)]
    if budgets.nunique() > 1:
        remarks.append(
            f"Equal iterations give these algorithms {budgets.min():,} to {budgets.max():,} "
            "evaluations a run. With --max-evaluations, hbfs run gives all the same budget."
        )
    first = block.iloc[0]
    return Group(
        first["setting"],
        Protocol.named(first["protocol"]),
        number,
        runs,
        block,
        names,
        for_scoring(metric, first["scoring"]) if metric else default,
        control or first["algorithm"],
        remarks,
    )

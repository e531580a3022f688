"""The runs of one setting and protocol, and what is to be compared among them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from hbfs.analysis.dataset_tests import dataset_tests
from hbfs.analysis.metrics import HELDOUT_SCORE, METRICS, SEARCH_SCORE, Metric, for_scoring
from hbfs.analysis.summary import (
    by_dataset,
    on_known_splits,
    paired,
    protocol_of,
    searched_here,
    widest_block,
)
from hbfs.messages import counted
from hbfs.report.document import file_stem
from hbfs.report.prose import joined, span
from hbfs.report.sections.tables import titles
from hbfs.spec.protocol import PRESETS, Protocol, Splitting
from hbfs.spec.scorings import is_loss, scores_regression


@dataclass(frozen=True)
class Group:
    number: int  # of its setting, from 1; 0 in a study that has only one
    runs: pd.DataFrame  # paired: on a dataset, the algorithms that hbfs ran met the same splits
    block: pd.DataFrame  # those of them that form a complete dataset × algorithm grid of `metric`
    metric: Metric
    control: str
    remarks: list[str]  # what was left out, or could not be as asked

    @property
    def setting(self) -> str:
        return self.runs["setting"].iloc[0]

    @property
    def scoring(self) -> str:
        return self.runs["scoring"].iloc[0]

    @property
    def protocol(self) -> Protocol:
        return protocol_of(self.runs)

    @property
    def label(self) -> str:
        protocol = self.protocol
        name = f"outer {_short(protocol.outer)}, inner {_short(protocol.inner)}"
        if protocol.name in PRESETS:
            name = f"{protocol.name} protocol"
        return name + f", setting {self.number}" * bool(self.number)

    @cached_property
    def names(self) -> dict[str, str]:
        return titles(self.runs)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The block's mean `metric`, dataset × algorithm."""
        return by_dataset(self.block, self.metric)

    @cached_property
    def tests(self) -> pd.DataFrame:
        return dataset_tests(self.runs, self.metric, self.control)

    @property
    def study_scores(self) -> list[Metric]:
        return _study_scores(self.runs)

    def has(self, metric: Metric) -> bool:
        return bool(metric.of(self.runs).notna().any())

    def testing(self, metric: Metric) -> "Group":
        """The same runs, compared by another metric that they have."""
        block, control = _block(self.runs, metric, self.control)
        return replace(self, block=block, metric=metric, control=control)

    def stem(self, subject: str) -> str:
        """A file name that stays the same when the study gains protocols or settings."""
        setting = f"-{self.number}" if self.number > 1 else ""
        return file_stem(f"{subject}-{self.protocol.name}{setting}")


def make_groups(runs: pd.DataFrame, control: str | None, metric: Metric | None) -> list[Group]:
    settings = list(runs["setting"].unique())
    groups = [
        _group(own, settings.index(setting) + 1 if len(settings) > 1 else 0, control, metric)
        for setting in settings
        for _, own in runs[runs["setting"] == setting].groupby("protocol", sort=False)
    ]
    # Within a setting, the scores that hold on new rows come first.
    return sorted(groups, key=lambda group: (group.number, not group.protocol.holds_out))


def run_counts(runs: pd.DataFrame) -> str:
    """Such as "3 runs of 10 outer folds"."""
    cells = runs.groupby(["dataset", "algorithm"])
    counts, folds = cells["run"].nunique(), cells["fold"].nunique()
    text = span(int(counts.min()), int(counts.max()), "run")
    if folds.max() > 1:
        text += f" of {span(int(folds.min()), int(folds.max()), 'outer fold')}"
    return text


def _short(splitting: Splitting) -> str:
    size, forward = splitting.size, " forward" * splitting.forward
    if isinstance(size, str):
        return {"loo": "leave-one-out", "file": "test file"}.get(size, size)
    return (f"{size}-fold" if isinstance(size, int) else f"{size * 100:g}%") + forward


def _study_scores(runs: pd.DataFrame) -> list[Metric]:
    """The study's scores that these runs have, the one to trust first."""
    scores = [for_scoring(each, runs["scoring"].iloc[0]) for each in (HELDOUT_SCORE, SEARCH_SCORE)]
    return [score for score in scores if score.of(runs).notna().any()] or scores[1:]


def _group(stored: pd.DataFrame, number: int, control: str | None, asked: Metric | None) -> Group:
    remarks = []
    runs = paired(stored)
    if searched_here(runs).empty and len(own := searched_here(stored)):
        # No split was met by all, so the algorithm with the most runs stands alone.
        most = own["algorithm"].value_counts(sort=False).idxmax()
        runs = stored[(stored["algorithm"] == most) | ~on_known_splits(stored)]
    if spare := len(stored) - len(runs):
        remarks.append(
            f"Left out: {counted(spare, 'run')} on splits that some other algorithm did not run. "
            "Splits differ in difficulty, so only runs on the same splits are compared."
        )
    wanted = [for_scoring(asked, runs["scoring"].iloc[0])] if asked else []
    choices = [*wanted, *_study_scores(runs), *METRICS.values()]
    metric = next(choice for choice in choices if choice.of(runs).notna().any())
    if wanted and metric != wanted[0]:
        remarks.append(f"There is no {wanted[0].title} here, so {metric.title} is tested instead.")
    block, chosen = _block(runs, metric, control)
    if control not in (None, chosen):
        remarks.append(
            f"The control {control} has no {metric.title} here, so another takes its place."
        )
    remarks += [*_gaps(runs, block, metric), *_unlike(runs, metric)]
    return Group(number, runs, block, metric, chosen, remarks)


def _block(runs: pd.DataFrame, metric: Metric, control: str | None) -> tuple[pd.DataFrame, str]:
    """The widest complete grid of the metric, and its control."""
    measured = runs[_is_measured(runs, metric)]
    control = control if control in set(measured["algorithm"]) else None
    block = widest_block(measured, control)
    # The marks on each dataset need a control whose splits are known.
    pairable = [*block["algorithm"][on_known_splits(block)][:1], block["algorithm"].iloc[0]]
    return block, control or pairable[0]


def _is_measured(runs: pd.DataFrame, metric: Metric) -> pd.Series:
    """Whether the run's algorithm has the metric on its dataset; single folds may lack it."""
    return metric.of(runs).notna().groupby([runs["dataset"], runs["algorithm"]]).transform("any")


def _gaps(runs: pd.DataFrame, block: pd.DataFrame, metric: Metric) -> Iterator[str]:
    names, inside = titles(runs), set(block["algorithm"])
    if len(block) < len(runs):
        left = [title for label, title in names.items() if label not in inside]
        datasets = runs["dataset"][~runs["dataset"].isin(block["dataset"])].unique()
        lacking = "runs" if _is_measured(runs, metric).all() else f"a figure for {metric.title}"
        yield (
            f"Not every algorithm has {lacking} on every dataset. The summary and the tests over "
            f"datasets use a complete grid, which leaves out {joined([*left, *datasets])}."
        )
    known = runs[on_known_splits(runs)]
    counts = known.groupby(["dataset", "algorithm"])["split"].transform("size")
    short = (counts < counts.groupby(known["dataset"]).transform("max")) & known["imported"].ne("")
    if short.any():
        yield (
            f"The means of {joined(names[label] for label in known['algorithm'][short].unique())} "
            "are over only some of the splits, which differ in difficulty. Tests on a dataset "
            "use the splits that both sides met."
        )


def _unlike(runs: pd.DataFrame, metric: Metric) -> Iterator[str]:
    """Remarks on what makes the figures less comparable than they look."""
    own = searched_here(runs)
    if own["alpha"].nunique() > 1:
        yield "The variants weigh error by different α, so their fitness is not alike."
    budgets = own["budget"][~own["proves_optimum"]]
    if budgets.nunique() > 1:
        yield (
            f"Equal iterations give these algorithms {budgets.min():,.0f} to {budgets.max():,.0f} "
            "evaluations a run. With --max-evaluations, hbfs run gives all the same budget."
        )
    scoring = runs["scoring"].iloc[0]
    in_own_units = metric.name.startswith(("heldout_rmse", "heldout_mae")) or (
        "score" in metric.name and is_loss(scoring) and scores_regression(scoring)
    )
    if in_own_units and runs["dataset"].nunique() > 1:
        yield (
            f"Each dataset's {metric.title} is in its target's units, so the largest units weigh "
            "most in means and in Wilcoxon's test over datasets. Friedman's ranks do not."
        )

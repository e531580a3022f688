"""What a study shows, in a few sentences that go no further than its tests."""

import math
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from hbfs.analysis import comparison
from hbfs.analysis.dataset_tests import is_resampled
from hbfs.analysis.metrics import HELDOUT_HYPERVOLUME, HYPERVOLUME, SIZE, Metric, capitalised
from hbfs.analysis.statistics import LEVEL, pairs_needed
from hbfs.analysis.summary import by_dataset, on_known_splits, searched_here
from hbfs.analysis.ties import TOLERANCE
from hbfs.messages import counted
from hbfs.report.document import Passage, Section
from hbfs.report.prose import joined
from hbfs.report.sections.by_dataset import describe_test
from hbfs.report.sections.front_quality import is_about_fronts
from hbfs.report.sections.group import Group

_MOST_GROUPS, _MOST_NAMED = 4, 6


def conclusion_section(groups: Sequence[Group], warnings: Sequence[str]) -> Section:
    paragraphs = []
    for group in groups[:_MOST_GROUPS]:
        opening = f"{capitalised(group.label)}. " * (len(groups) > 1)
        paragraphs.append(opening + " ".join([*_finding(group), *_caveats(group)]))
        if is_about_fronts(group):
            others = [each for each in (HYPERVOLUME, HELDOUT_HYPERVOLUME) if each != group.metric]
            views = [group.testing(metric) for metric in others if group.has(metric)]
            paragraphs += [" ".join(_finding(view, full=False)) for view in views]
    closing = list(warnings)
    if rest := len(groups[_MOST_GROUPS:]):
        closing.append(f"The sections below hold {counted(rest, 'more part')} of the study.")
    paragraphs.append(" ".join(closing))
    return Section("Conclusion", [Passage("conclusion", list(filter(None, paragraphs)))])


def _finding(group: Group, full: bool = True) -> Iterator[str]:
    scores, metric, names = group.scores, group.metric, group.names
    # A figure from other splits is no rival for the lead, unless there is no other kind.
    known = group.block["algorithm"][on_known_splits(group.block)].unique()
    merits = metric.oriented(scores[known if len(known) else scores.columns].mean())
    leaders, rivals = list(merits.index[merits >= merits.max() - TOLERANCE]), scores.shape[1] - 1
    scope = f"On {scores.index[0]}" if len(scores) == 1 else f"Over {len(scores)} datasets"
    scope += " and the study's own splits" * (len(merits) <= rivals)
    best, worst = (_figure(scores[label].mean(), metric) for label in (leaders[0], merits.idxmin()))
    size = by_dataset(group.block, SIZE)[leaders[0]].mean(skipna=False)
    if full and len(leaders) == 1 and metric != SIZE and pd.notna(size):
        best += f" with {size:.1f} features"
    who = joined((names[label] for label in leaders), _MOST_NAMED)
    if len(merits) == 1:
        yield f"{scope}, the mean {metric.title} of {who} is {best}."
    elif len(leaders) == len(merits):
        yield f"{scope}, all have the same mean {metric.title}, {best}."
    else:
        yield (
            f"{scope}, {who} {'has' if len(leaders) == 1 else 'share'} the best mean "
            f"{metric.title}, {best}; the worst is {worst}."
        )
    if others := [
        f"{_figure(scores[label].mean(), metric)} for {names[label]}"
        for label in scores.columns.drop(merits.index)
    ]:
        yield (
            f"On other splits, which may explain a difference, it is {joined(others, _MOST_NAMED)}."
        )
    if not rivals:
        return
    if len(scores) >= (needed := pairs_needed(rivals)):
        yield _over_datasets(group)
        if full and len(leaders) == 1 and leaders[0] != group.control and rivals > 1:
            yield _lead(group, leaders[0])
        return
    if full and len(scores) > 1:
        yield f"No difference over datasets can be significant with fewer than {needed} of them."
    yield _on_each_dataset(group, full)


def _figure(value: float, metric: Metric) -> str:
    return metric.format(value) + {"%": "%", "": ""}.get(metric.unit, f" {metric.unit}")


def _over_datasets(group: Group) -> str:
    pairs = comparison.against_control(group.scores, group.metric, group.control)
    shown = {group.names[p.second]: p.ahead == group.control for p in pairs if p.significant}
    rest = [group.names[pair.second] for pair in pairs if not pair.significant]
    others = joined(rest) if len(rest) <= 2 else f"the other {len(rest)}"
    verdict = _verdict(group, shown, f"from {others}" if rest else "")
    return f"By Wilcoxon's test over the datasets (Holm-adjusted, at {LEVEL}), {verdict}."


def _on_each_dataset(group: Group, full: bool) -> str:
    tests = group.tests
    if tests.empty:
        return "No difference on a dataset is shown: there are too few paired runs for a test."
    if not is_resampled(group.runs, group.metric) and tests["pairs"].max() < (
        needed := pairs_needed(len(tests))
    ):
        return (
            f"No difference on a dataset is shown: {counted(len(tests), 'test')} with Holm's "
            f"adjustment would need at least {needed} paired runs."
        )
    several = group.runs["dataset"].nunique() > 1
    shown = {
        group.names[label] + f" (on {joined(own['dataset'], 3)})" * several: lean < 0
        for (label, lean), own in tests[tests["holm"] < LEVEL].groupby(["algorithm", "lean"])
    }
    rest = tests[tests["holm"] >= LEVEL]
    others = f"in {'the other' if shown else 'any of the'} {len(rest)} comparisons"
    others = others.replace("any of the 2 comparisons", "either comparison")
    if len(rest) == 1 or (not several and len(rest) == 2):
        where = f" on {rest['dataset'].iloc[0]}" * several
        others = f"from {joined(group.names[label] for label in rest['algorithm'])}{where}"
    verdict = _verdict(group, shown, others if len(rest) else "")
    test = describe_test(group) if full else describe_test(group).partition(" on the ")[0]
    return f"By {test}, Holm-adjusted at {LEVEL}, {verdict}."


def _verdict(group: Group, shown: Mapping[str, bool], rest: str) -> str:
    """`shown` says of each rival that differs whether the control is the better."""
    sides = [
        f"{word} than {joined(rivals, _MOST_NAMED)}"
        for word, side in (("better", True), ("worse", False))
        if (rivals := [rival for rival, ahead in shown.items() if ahead == side])
    ]
    clauses = [f"is significantly {', and '.join(sides)}"] * bool(sides)
    clauses += [f"is not shown to differ {rest}"] * bool(rest)
    return f"{group.names[group.control]} {'; it '.join(clauses)}"


def _lead(group: Group, leader: str) -> str:
    """The leader was picked by its result, so its tests are adjusted for every pair."""
    datasets, algorithms = group.scores.shape
    if datasets < pairs_needed(math.comb(algorithms, 2)):
        return f"The datasets are too few to test {group.names[leader]} against all the others."
    beaten = [
        group.names[pair.second if pair.first == leader else pair.first]
        for pair in comparison.all_pairs(group.scores, group.metric)
        if pair.significant and pair.ahead == leader
    ]
    whom = f"{joined(beaten, _MOST_NAMED)} only" if beaten else "none of the others"
    if len(beaten) == len(group.scores.columns) - 1:
        whom = "all the others"
    return f"Adjusted for all pairs, the lead of {group.names[leader]} is significant over {whom}."


def _caveats(group: Group) -> Iterator[str]:
    if not group.protocol.holds_out:
        yield "No rows were held out, so the scores are higher than new rows would give."
    elif group.metric.name.startswith("search_"):
        yield "That score guided the search, so it is higher than new rows would give."
    if not on_known_splits(group.block).any():
        yield "These results were imported, and met splits that hbfs does not know."
    if len(own := searched_here(group.runs)):
        facts = own.groupby("dataset", sort=False)[["majority", "n_classes"]].first()
        guesses = {
            "accuracy": (facts["majority"], "the majority class"),
            "balanced_accuracy": (1 / facts["n_classes"], "one class"),
            "r2": (0, "the mean"),
        }
        if group.scoring in guesses:
            floor, guess = guesses[group.scoring]
            score = group.study_scores[0]
            best = by_dataset(own, score).max(axis=1)
            if len(idle := best.index[best <= floor + TOLERANCE]):
                yield (
                    f"On {joined(idle, _MOST_NAMED)}, no algorithm's {score.title} beats always "
                    f"guessing {guess}."
                )

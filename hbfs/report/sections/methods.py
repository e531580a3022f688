"""What a paper needs beside its tables: the settings, a methods paragraph and its references."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from hbfs import __version__
from hbfs.analysis.dataset_tests import is_resampled
from hbfs.analysis.metrics import (
    HELDOUT_SCORE,
    IGD,
    by_judge,
    capitalised,
    judges_of,
    scoring_metric,
)
from hbfs.analysis.statistics import LEVEL
from hbfs.analysis.summary import searched_here
from hbfs.messages import counted
from hbfs.report.document import Passage, Section, Table
from hbfs.report.prose import joined
from hbfs.report.sections.by_dataset import describe_test
from hbfs.report.sections.design import algorithms_table, datasets_table, values_of
from hbfs.report.sections.features import with_subsets
from hbfs.report.sections.front_quality import is_about_fronts, reference_name
from hbfs.report.sections.group import Group, run_counts
from hbfs.spec.protocol import LOO
from hbfs.spec.settings import prefilter_parts
from hbfs.study.results import Study

_SOURCES = {
    "hbcssdbo": "liu2024",
    "bdbo": "xue2023",
    "bssa": "mirjalili2017",
    "bgwopso": "altashi2019",
    "bgsa": "rashedi2009",
    "bdto-gw": "khafaga2023",
    "bdto": "takieldeen2022",
    "bgwo": "emary2016",
    "bmgwo": "elkenawy2020",
    "bpso": "kennedy1997",
    "bsfs": "salimi2015",
    "bwoa": "mirjalili2016whale",
    "bmvo": "mirjalili2016verse",
    "bsbo": "moosavi2017",
    "bfa": "yang2010",
    "bhho": "heidari2019",
    "bsma": "li2020",
    "beo": "faramarzi2020equilibrium",
    "bmpa": "faramarzi2020marine",
    "bsca": "mirjalili2016sine",
    "bde": "storn1997",
    "babc": "akay2012",
    "cso": "cheng2015",
    "nsga2": "deb2002",
    "sparseea": "tian2020",
    "lasso": "tibshirani1996",
    "mrmr": "peng2005",
    "relieff": "robnik2003",
}
_RANKERS = "filter", "mrmr", "relieff"
_WITHOUT_AGENTS = (*_RANKERS, "all", "forward", "exhaustive")
_FILTERS = {
    "information": "mutual information",
    "anova": "the F statistic",
    "mrmr": "mRMR [peng2005]",
    "relieff": "ReliefF [robnik2003]",
}
_IMPORTS = {
    "runs": "The runs of {} were made elsewhere, on other splits, and entered {}.",
    "means": "The figures of {} are published means, on other splits, and entered {}.",
    "rescored": "The subsets of {} were found elsewhere on the same splits, and scored by hbfs.",
}
_SCALINGS = {
    "none": "not scaled",
    "minmax": "min-max scaled without the held-out rows",
    "standard": "standardised without the held-out rows",
}


def methods_sections(study: Study, groups: Sequence[Group]) -> list[Section]:
    paragraphs = [" ".join(_sentences(group, study.versions)) for group in groups]
    if len(groups) > 1:
        paragraphs = [
            f"{capitalised(group.label)}. {paragraph}"
            for group, paragraph in zip(groups, paragraphs, strict=True)
        ]
    settings = [_settings_table(groups), algorithms_table(study.runs), datasets_table(study.runs)]
    versions = joined(f"{name} {version}" for name, version in study.versions.items())
    computed = [f"Computed with {versions}."] if versions else []
    return [
        Section("Methods", [Passage("methods", paragraphs)], appendix=True),
        Section("Settings", [*settings, *computed], appendix=True),
    ]


def references(text: str) -> dict[str, str]:
    """The BibTeX entries that a text cites as [key], in its order."""
    entries = Path(__file__).with_name("references.bib").read_text(encoding="utf-8").split("\n\n")
    by_key = {re.split("[{,]", entry)[1]: entry.strip() for entry in entries}
    return {key: by_key[key] for key in re.findall(r"\[(\w+)\]", text) if key in by_key}


def _sentences(group: Group, versions: dict[str, str]) -> Iterator[str]:
    if len(own := searched_here(group.runs)):
        yield from _entrant_sentences(group, own, versions.get("hbfs", __version__))
        yield from _fitness_sentences(group, own)
    yield f"In this protocol {group.protocol.meaning}."
    if group.protocol.outer == LOO:
        yield "Held-out measures come from the predictions of all of a run's folds together."
    elif own["fold"].any():
        yield "Held-out measures were computed on each outer fold, and averaged."
    judges = [name for name in judges_of(own) if group.has(by_judge(HELDOUT_SCORE, name))]
    if judges:
        yield f"The chosen subsets were also scored on the held-out rows by {joined(judges)}."
    yield from _import_sentences(group)
    if is_about_fronts(group):
        distance = (
            f", and by IGD [coello2004] from {reference_name(group)}" if group.has(IGD) else ""
        )
        yield (
            "Each run's non-dominated subsets were judged by their hypervolume [zitzler1999] in "
            f"(error, share of features) against the point (1, 1){distance}."
        )
    yield from _test_sentences(group)
    if with_subsets(group.runs).duplicated(["dataset", "algorithm"]).any():
        yield "The stability of the subsets is Nogueira's index [nogueira2018]."


def _entrant_sentences(group: Group, runs: pd.DataFrame, version: str) -> Iterator[str]:
    first, bases = runs.iloc[0], dict(zip(runs["algorithm"], runs["base"], strict=True))
    cited = [
        group.names[label] + (f" [{_SOURCES[base]}]" if base in _SOURCES else "")
        for label, base in bases.items()
    ]
    same = "; in each run all algorithms met the same split of the rows" * (len(cited) > 1)
    yield (
        f"We ran {joined(cited, most=len(cited))} on "
        f"{counted(runs['dataset'].nunique(), 'dataset')} with hbfs {version}, {run_counts(runs)} "
        f"each, from seed {first['seed']:.0f}{same}."
    )
    if runs["reconstruction"].any():
        yield "Those marked † are reconstructions from incomplete descriptions."
    effort = (
        counted(int(first["iterations"]), "iteration")
        if pd.isna(first["max_evaluations"])
        else f"a budget of {counted(int(first['max_evaluations']), 'evaluation')}"
    )
    selector = runs["selector"]
    if set(runs["base"][~selector]) - set(_WITHOUT_AGENTS):
        yield f"Population methods had {counted(int(first['agents']), 'agent')} and {effort}."
    for kind, manner in (
        (runs["base"].isin(_RANKERS), "ranked the features, and kept the fittest leading part"),
        (selector, "chose features without regard to the fitness"),
        (runs["objectives"] == 2, "minimised both error and size; the fittest subset is reported"),
    ):
        if kind.any():
            names = (group.names[label] for label in runs["algorithm"][kind].unique())
            yield f"{joined(names)} {manner}."


def _fitness_sentences(group: Group, runs: pd.DataFrame) -> Iterator[str]:
    first = runs.iloc[0]
    learner = f"the estimator {first['estimator']}"
    if first["estimator"] == "knn":
        distance = f"{first['distance'].capitalize()} distance"
        learner = f"k-nearest neighbours (k = {values_of(runs['k'])}, {distance})"
    scaling = _SCALINGS[first["scaling"]]
    if not group.protocol.holds_out:
        scaling = scaling.removesuffix(" without the held-out rows")
    measure = scoring_metric(group.scoring).title
    yield (
        f"Fitness was α × error + (1 − α) × the share of features selected, with α = "
        f"{values_of(runs['alpha'])} and the error that of {learner}, scored by {measure}. "
        f"Features were {scaling}."
    )
    if pd.notna(first["prefilter"]):
        name, count = prefilter_parts(first["prefilter"])
        yield (
            f"Each search saw only the {count} best features by {_FILTERS.get(name, name)} on its "
            "training rows."
        )
    for limit, words in (("min_features", "at least"), ("max_features", "at most")):
        if pd.notna(first[limit]):
            yield f"A subset held {words} {counted(int(first[limit]), 'feature')}."


def _import_sentences(group: Group) -> Iterator[str]:
    runs = group.runs[group.runs["imported"] != ""]
    compared = group.scores.columns if min(group.scores.shape) > 1 else []
    tested = runs["algorithm"].isin(compared) & (runs["imported"] != "rescored")
    for (kind, entered), own in runs.groupby([runs["imported"], tested], sort=False):
        names = joined(own["title"].str.removesuffix(" (imported)").unique())
        tests = "only the tests over datasets" if entered else "no test"
        yield _IMPORTS[str(kind)].format(names, tests)


def _test_sentences(group: Group) -> Iterator[str]:
    metric = group.metric
    if min(group.scores.shape) > 1:
        yield (
            f"Over datasets we compared mean {metric.title} [demsar2006] by Friedman's test with "
            "the Iman–Davenport statistic [iman1980] and by two-sided Wilcoxon signed-rank tests "
            "[wilcoxon1945], adjusted by Holm's [holm1979] and Benjamini and Hochberg's "
            f"[benjamini1995] procedures, at the {LEVEL} level."
        )
    if group.tests.empty:
        return
    yield (
        f"On each dataset we compared each algorithm's {metric.title} with that of "
        f"{group.names[group.control]} by {describe_test(group, cite=True)}."
    )
    if is_resampled(group.runs, metric):
        tested = group.runs[group.runs["dataset"].isin(group.tests["dataset"])]
        shares = tested.groupby("dataset")["test_fraction"].mean()
        ratios = dict.fromkeys(f"{end / (1 - end):.2g}" for end in (shares.min(), shares.max()))
        rough = " Forward folds are no random resamples, so the correction is approximate."
        yield (
            f"The correction's ratio of test to training rows was {' to '.join(ratios)}."
            + rough * group.protocol.outer.forward
        )
    yield (
        "The marks in the tables are not adjusted; a conclusion drawn from these tests uses Holm's "
        "adjustment [holm1979]."
    )


def _settings_table(groups: Sequence[Group]) -> Table:
    rows = [
        [group.label, group.setting, group.metric.title, group.names[group.control]]
        for group in groups
    ]
    return Table("settings", "Settings", ["Part", "Setting", "Tested on", "Control"], rows)

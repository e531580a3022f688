"""What a paper needs beside its tables: the settings, a methods paragraph and BibTeX."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from hbfs import __version__
from hbfs.analysis.marks import fewest_runs, is_resampled
from hbfs.analysis.statistics import LEVEL
from hbfs.report.document import Block, Section, Table, Verbatim
from hbfs.report.sections.design import algorithms_table, datasets_table, values_of
from hbfs.report.sections.general import run_counts
from hbfs.report.sections.group import Group
from hbfs.report.wording import counted, listed

if TYPE_CHECKING:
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
}
_SCALINGS = {
    "none": "not scaled",
    "minmax": "min-max scaled without the held-out rows",
    "standard": "standardised without the held-out rows",
}


def methods_sections(study: "Study", groups: Sequence[Group]) -> list[Section]:
    paragraphs = [" ".join(_sentences(group, study.versions)) for group in groups]
    if len(groups) > 1:
        paragraphs = [f"For the {g.label}: {p}" for g, p in zip(groups, paragraphs, strict=True)]
    methods: list[Block] = list(paragraphs)
    if entries := bibtex(" ".join(paragraphs)):
        methods.append(Verbatim(entries))
    settings = [_settings_table(groups), algorithms_table(study.runs), datasets_table(study.runs)]
    versions = listed(f"{name} {version}" for name, version in study.versions.items())
    return [
        Section("Settings", [*settings, f"Computed with {versions}."], appendix=True),
        Section("Methods and BibTeX", methods, appendix=True),
    ]


def bibtex(text: str) -> str:
    """The entries that a text cites as [key], in its order."""
    entries = Path(__file__).with_name("references.bib").read_text(encoding="utf-8").split("\n\n")
    by_key = {re.split("[{,]", entry)[1]: entry.strip() for entry in entries}
    cited = dict.fromkeys(re.findall(r"\[(\w+)\]", text))
    return "\n\n".join(by_key[key] for key in cited if key in by_key)


def _sentences(group: Group, versions: dict[str, str]) -> Iterator[str]:
    runs, first = group.runs, group.runs.iloc[0]
    bases = dict(zip(runs["algorithm"], runs["base"], strict=True))
    cited = [
        title + (f" [{_SOURCES[bases[label]]}]" if bases[label] in _SOURCES else "")
        for label, title in group.names.items()
    ]
    datasets = counted(runs["dataset"].nunique(), "dataset")
    yield (
        f"We ran {listed(cited, most=len(cited))} on {datasets} "
        f"with hbfs {versions.get('hbfs', __version__)}, {run_counts(runs)} each, from seed "
        f"{first['seed']}; in each run all algorithms met the same split of the rows."
    )
    if runs["reconstruction"].any():
        yield "Those marked † are reconstructions from incomplete descriptions."
    effort = (
        counted(int(first["iterations"]), "iteration")
        if pd.isna(first["max_evaluations"])
        else f"a budget of {counted(int(first['max_evaluations']), 'evaluation')}"
    )
    yield f"Population methods had {counted(int(first['agents']), 'agent')} and {effort}."
    learner = f"k-nearest neighbours (k = {values_of(runs['k'])})"
    if first["estimator"] != "knn":
        learner = f"the estimator {first['estimator']}"
    scaling = _SCALINGS[first["scaling"]]
    if not group.protocol.holds_out:
        scaling = scaling.removesuffix(" without the held-out rows")
    yield (
        f"Fitness was α × error + (1 − α) × the share of features selected, with α = "
        f"{values_of(runs['alpha'])} and the error that of {learner}, scored by "
        f"{group.accuracies[-1].title.removeprefix('search ')}. Features were {scaling}."
    )
    if pd.notna(first["prefilter"]):
        name, _, count = first["prefilter"].partition(":")
        yield f"Each search saw only the {count} best features by {name} on its training rows."
    if pd.notna(first["min_features"]):
        yield f"A subset held at least {counted(int(first['min_features']), 'feature')}."
    if pd.notna(first["max_features"]):
        yield f"A subset held at most {counted(int(first['max_features']), 'feature')}."
    yield f"In the {group.protocol.name} protocol {group.protocol.meaning}."
    yield from _test_sentences(group)


def _test_sentences(group: Group) -> Iterator[str]:
    metric, block = group.metric, group.block
    if block["algorithm"].nunique() < 2:
        return
    if block["dataset"].nunique() > 1:
        yield (
            f"Over datasets we compared mean {metric.title} [demsar2006] by Friedman's test with "
            "the Iman–Davenport statistic [iman1980] and by two-sided Wilcoxon signed-rank tests "
            "[wilcoxon1945], adjusted by Holm's [holm1979] and Benjamini and Hochberg's "
            f"[benjamini1995] procedures, at the {LEVEL} level."
        )
    resampled = is_resampled(block, metric)
    if block.groupby("dataset")["split" if resampled else "run"].nunique().max() >= fewest_runs(
        resampled
    ):
        share = block["test_fraction"].mean()
        test = (
            f"the corrected resampled t-test [nadeau2003] for a test share of {share:.2g}"
            if resampled
            else "Wilcoxon's signed-rank test [wilcoxon1945]"
        )
        yield (
            f"On each dataset we compared the {metric.title} of each algorithm's runs with "
            f"{group.names[group.control]}'s by {test}, without adjustment."
        )


def _settings_table(groups: Sequence[Group]) -> Table:
    rows = [
        [group.label, group.setting, group.metric.title, group.names[group.control]]
        for group in groups
    ]
    return Table("settings", "Settings", ["Part", "Setting", "Tested on", "Control"], rows)

"""The audit: what the optimizers' own tables leave out, a module for each question."""

import pandas as pd

from hbfs.analysis.regret import with_regret
from hbfs.analysis.summary import on_known_splits
from hbfs.papers.audit import ablations, agreement, baselines, effort, optimism, quality, recovery
from hbfs.papers.audit.entrants import Entrants
from hbfs.report.document import Section
from hbfs.report.sections.parts import in_parts
from hbfs.study.results import Study


def sections(study: Study) -> list[Section]:
    def build(runs: pd.DataFrame) -> list[Section]:
        entrants = Entrants(runs, measured[measured["setting"] == runs["setting"].iloc[0]])
        return [
            Section("Scope", [entrants.describe()]),
            optimism.section(entrants),
            baselines.section(entrants),
            quality.ranking_section(entrants),
            *quality.regret_sections(entrants),
            effort.section(entrants),
            *agreement.sections(entrants, study.feature_names),
            recovery.section(entrants, study.feature_names),
            *ablations.sections(entrants),
        ]

    # Every question here pairs runs by their split; the general sections show the other imports.
    pairable = study.runs[on_known_splits(study.runs)]
    measured = with_regret(pairable)
    return in_parts(list(pairable.groupby("setting", sort=False)), build)

"""The audit: what the optimizers' own tables leave out, a module for each question."""

import pandas as pd

from hbfs.analysis.regret import with_regret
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

    measured = with_regret(study.runs)
    return in_parts(list(study.runs.groupby("setting", sort=False)), build)

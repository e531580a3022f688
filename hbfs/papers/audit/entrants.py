"""Who takes part in an audit, and in which role. The roles are read from the runs."""

from collections.abc import Sequence

import pandas as pd

from hbfs.analysis.metrics import HELDOUT_SCORE, SEARCH_SCORE, for_scoring
from hbfs.analysis.summary import by_algorithm
from hbfs.report.document import Block, Cell, Table, file_stem
from hbfs.report.prose import joined
from hbfs.report.sections.tables import RECONSTRUCTION_NOTE, titles
from hbfs.search.algorithm import BUILT_IN
from hbfs.spec.protocol import PRESETS, Protocol

BASELINES = ("all", "random", "forward", "filter", "mrmr", "relieff", "lasso")


class Entrants:
    """The runs of one setting. A variant of a built-in optimizer is set only against that one."""

    def __init__(self, runs: pd.DataFrame, measured: pd.DataFrame) -> None:
        """`measured` holds those of the runs that have a regret."""
        self.runs, self.names = runs, titles(runs)
        self.algorithms = runs.drop_duplicates("algorithm").set_index("algorithm", drop=False)
        labels, bases = self.algorithms["algorithm"], self.algorithms["base"]
        varied = (labels != bases) & bases.isin(labels) & bases.isin(list(BUILT_IN))
        self.variants = list(labels[varied])
        self.provers = list(labels[self.algorithms["proves_optimum"]])
        self.main = [label for label in labels[~varied] if label not in self.provers]
        self.optimizers = [label for label in self.main if label not in BASELINES]
        self.selectors = [label for label in self.main if self.algorithms["selector"][label]]
        # Only these try to lower the fitness, so only these are judged by it.
        self.searchers = [label for label in self.main if label not in self.selectors]
        self.measured = measured[measured["algorithm"].isin(self.searchers)]
        self.searches = {
            protocol: by_algorithm(runs[runs["protocol"] == protocol])
            for protocol in dict.fromkeys([*PRESETS, *runs["protocol"]])
            if (runs["protocol"] == protocol).any()
        }
        # Searches are judged as searches under the papers' own protocol, where the study has it.
        self.protocol = next(iter(self.searches))
        self.heldout_protocols = [name for name in self.searches if Protocol.named(name).holds_out]
        scoring = runs["scoring"].iloc[0]
        self.search_score = for_scoring(SEARCH_SCORE, scoring)
        self.heldout_score = for_scoring(HELDOUT_SCORE, scoring)

    def under(self, protocol: str, labels: Sequence[str] | None = None) -> dict[str, pd.DataFrame]:
        """The runs of each of `labels` that has any; by default, of the main entrants."""
        searches = self.searches.get(protocol, {})
        wanted = self.main if labels is None else labels
        return {label: searches[label] for label in wanted if label in searches}

    def frame(self, protocol: str) -> pd.DataFrame:
        """The searchers' runs together."""
        return self.runs[
            (self.runs["protocol"] == protocol) & self.runs["algorithm"].isin(self.searchers)
        ]

    def notes(self, labels: Sequence[str]) -> list[str]:
        rebuilt = self.algorithms.loc[list(labels), "reconstruction"].any()
        return [RECONSTRUCTION_NOTE] if rebuilt else []

    def table(
        self,
        name: str,
        title: str,
        header: Sequence[str],
        rows: dict[str, list[Cell | str]],
        notes: Sequence[str],
    ) -> list[Block]:
        """A table with a row for each algorithm, or nothing if it would be empty."""
        titled = [[self.names[label], *cells] for label, cells in rows.items()]
        notes = [*notes, *self.notes(list(rows))]
        table = Table(file_stem(name), title, ["Optimizer", *header], titled, notes=notes)
        return [table] if rows else []

    def describe(self) -> str:
        runs = self.runs
        selectors = (
            f" Selectors ({joined(self.names[label] for label in self.selectors)}) choose by a "
            "rule of their own, and their subsets are scored by the study's model. They do not "
            "search the fitness, so they are left out of its ranks, regret and effort."
        )
        return (
            f"Setting: {runs['setting'].iloc[0]}. Protocols: {', '.join(self.searches)}. "
            f"Datasets: {runs['dataset'].nunique()}. Runs of an optimizer on each: at most "
            f"{runs['run'].nunique()}. This audits hbfs's reading of the papers, not their "
            "authors' programs. Two optimizers are always compared on the splits that both met, "
            "and each dataset counts once unless a table says otherwise."
        ) + selectors * bool(self.selectors)

"""How a selection's scores are written. They arrive with higher being better, even for a loss."""

import math
from dataclasses import dataclass

from hbfs.analysis.metrics import Metric, capitalised, scoring_metric
from hbfs.report.document import Cell
from hbfs.select.interval import Estimate
from hbfs.select.result import Selection


@dataclass(frozen=True)
class ScoreFormat:
    metric: Metric
    decimals: int  # enough for four digits of a score in the target's units

    @classmethod
    def of(cls, selection: Selection) -> "ScoreFormat":
        scores = [selection.result.search_score]
        if assessed := selection.assessment:
            scores = [assessed.heldout.score, assessed.chance]
        size = max(map(abs, scores)) or 1
        unitless = selection.scoring == "r2" or 0.1 <= size < 10
        decimals = 3 if unitless else max(0, 3 - math.floor(math.log10(size)))
        return cls(scoring_metric(selection.scoring), decimals)

    @property
    def percent(self) -> bool:
        return self.metric.unit == "%"

    @property
    def is_loss(self) -> bool:
        return not self.metric.higher_is_better

    @property
    def name(self) -> str:
        return self.metric.title

    @property
    def heading(self) -> str:
        return capitalised(self.name)

    def value(self, score: float) -> float:
        """What is shown for a score: for a loss, the positive error."""
        return self.metric.sign * score

    def ends(self, estimate: Estimate) -> list[float]:
        """Its interval's scores, in the order of what is shown for them."""
        return sorted([estimate.low, estimate.high], key=self.value)

    def text(self, score: float) -> str:
        value = self.value(score)
        if self.percent:
            return f"{value:.1%}"
        return f"{value:z,.{self.decimals}f}" if self.decimals < 9 else f"{value:z.3e}"

    def cell(self, score: float | None) -> Cell:
        return Cell("") if score is None else Cell(self.text(score), self.value(score))

    def interval(self, estimate: Estimate) -> Cell:
        low, high = self.ends(estimate)
        return Cell(f"{self.text(low)} to {self.text(high)}", self.value(low))

    def change(self, gain: float) -> Cell:
        value = self.value(gain)
        text = f"{100 * value:+z.1f}" if self.percent else "+" * (value > 0) + self.text(gain)
        return Cell(text, value)

    def gain(self, gain: Estimate) -> str:
        score, low, high = (self.change(each).text for each in (gain.score, *self.ends(gain)))
        return f"{score}{' points' * self.percent}, interval {low} to {high}"


def thousands_cell(number: int) -> Cell:
    return Cell(f"{number:,}", int(number))

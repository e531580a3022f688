"""How a selection's scores are written."""

import math
from dataclasses import dataclass

from hbfs.report.document import Cell
from hbfs.select.interval import Estimate
from hbfs.select.result import Selection

_PERCENTAGES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1_macro": "macro F1",
}


@dataclass(frozen=True)
class Measure:
    scoring: str
    decimals: int

    @classmethod
    def of(cls, selection: Selection) -> "Measure":
        assessed = selection.assessment
        scores = (
            (assessed.heldout.score, assessed.chance)
            if assessed
            else (selection.result.search_score,)
        )
        size = max(map(abs, scores)) or 1
        unitless = selection.scoring == "r2" or 0.1 <= size < 10
        return cls(selection.scoring, 3 if unitless else max(0, 3 - math.floor(math.log10(size))))

    @property
    def percent(self) -> bool:
        return self.scoring in _PERCENTAGES

    @property
    def name(self) -> str:
        return "R²" if self.scoring == "r2" else _PERCENTAGES.get(self.scoring, self.scoring)

    @property
    def heading(self) -> str:
        return self.name[0].upper() + self.name[1:] if self.percent else self.name

    def text(self, score: float) -> str:
        if self.percent:
            return f"{score:.1%}"
        return f"{score:z,.{self.decimals}f}" if self.decimals < 9 else f"{score:z.3e}"

    def cell(self, score: float | None) -> Cell:
        return Cell("") if score is None else Cell(self.text(score), score)

    def interval(self, estimate: Estimate) -> str:
        return f"{self.text(estimate.low)} to {self.text(estimate.high)}"

    def change(self, gain: float) -> Cell:
        text = f"{100 * gain:+z.1f}" if self.percent else "+" * (gain > 0) + self.text(gain)
        return Cell(text, gain)

    def gain(self, gain: Estimate) -> str:
        score, low, high = (self.change(value).text for value in gain)
        return f"{score}{' points' * self.percent}, interval {low} to {high}"


def thousands_cell(number: int) -> Cell:
    return Cell(f"{number:,}", int(number))

"""What `hbfs select` says: the columns, the score that they can expect, and how sure that is."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hbfs.data.wording import counted, quoted
from hbfs.report.document import Cell, Document, Section, Table
from hbfs.report.select.plots import front_figure, picks_figure, scores_figure
from hbfs.run.splits import FOLDS
from hbfs.select.interval import LEVEL, Estimate
from hbfs.select.result import Selection

_PERCENTAGES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1_macro": "macro F1",
}
_MOST_CHOSEN = 50
_MOST_OTHERS = 10  # columns listed that only some fold chose
_MOST_SIZES = 20
_MOST_NAMED = 6  # columns spelt out for a size


@dataclass(frozen=True)
class _Measure:
    scoring: str
    decimals: int

    @classmethod
    def of(cls, selection: Selection) -> "_Measure":
        size = max(abs(selection.heldout.score), abs(selection.chance)) or 1
        unitless = selection.scoring == "r2" or 0.1 <= size < 10
        return cls(selection.scoring, 3 if unitless else max(0, 3 - math.floor(math.log10(size))))

    @property
    def name(self) -> str:
        return "R²" if self.scoring == "r2" else _PERCENTAGES.get(self.scoring, self.scoring)

    @property
    def heading(self) -> str:
        return self.name[0].upper() + self.name[1:] if self.scoring in _PERCENTAGES else self.name

    def text(self, score: float) -> str:
        if self.scoring in _PERCENTAGES:
            return f"{score:.1%}"
        return f"{score:z,.{self.decimals}f}" if self.decimals < 9 else f"{score:z.3e}"

    def cell(self, score: float | None) -> Cell:
        return Cell("") if score is None else Cell(self.text(score), score)

    def interval(self, estimate: Estimate) -> str:
        return f"{self.text(estimate.low)} to {self.text(estimate.high)}"

    def gain(self, gain: Estimate) -> str:
        if self.scoring in _PERCENTAGES:
            score, low, high = (f"{100 * value:+z.1f}" for value in gain)
            return f"{score} points, interval {low} to {high}"
        score, low, high = ("+" * (value > 0) + self.text(value) for value in gain)
        return f"{score}, interval {low} to {high}"


def selection_document(
    selection: Selection, reading: Sequence[str] = (), warnings: Sequence[str] = ()
) -> Document:
    """`reading` says how the file was read. Warnings, such as of a leak, qualify the answer."""
    measure = _Measure.of(selection)
    baselines = _baselines(selection)
    chosen = (
        f"Selected {len(selection.features)} of {counted(len(selection.feature_names), 'column')}"
    )
    answer = [f"{chosen}: {', '.join(selection.features)}", *verdict(selection), *warnings]
    percent = selection.scoring in _PERCENTAGES
    sections = [
        Section("", answer),
        Section(
            "Score on new rows",
            [
                _scores_table(selection, measure, baselines),
                scores_figure(selection, measure.heading, percent),
            ],
        ),
        Section("Columns", [_picks_table(selection), picks_figure(selection)]),
        Section(
            "Score against size",
            [_front_table(selection, measure), front_figure(selection, measure.heading, percent)],
        ),
        Section("Method", [*reading, " ".join(_method(selection))]),
    ]
    return Document(f"Feature selection for {selection.name}", sections)


def verdict(selection: Selection) -> list[str]:
    """Whether the columns predict anything, and whether selecting among them helps."""
    measure = _Measure.of(selection)
    heldout, chance = selection.heldout, measure.text(selection.chance)
    score = (
        f"held-out {measure.name} is {measure.text(heldout.score)} "
        f"({LEVEL:.0%} interval {measure.interval(heldout)})"
    )
    against = (
        f"{measure.text(selection.all_features.score)} with all {len(selection.feature_names):,} "
        f"columns ({measure.gain(selection.gain)})"
    )
    if selection.signal:
        found = f"Signal found: {score}, above the {chance} of chance."
    else:
        found = (
            f"No signal found: {score}, not clearly above the {chance} of chance. "
            "Do not rely on these columns; a search picks some even from pure noise."
        )
    against = f"{measure.text(heldout.score)} against {against}"
    if selection.mask.all():
        helps = "Selection does not help: the search kept every column."
    elif selection.effect == "worse":
        helps = f"Selection does not help: it scores {against}. Keep all columns if you can."
    elif not selection.signal:
        helps = f"Selection does not help: it scores {against}."
    elif selection.effect == "better":
        helps = f"Selection helps: it scores {against}."
    else:
        helps = (
            f"Selection does not help the score measurably: {against}. "
            "What it gives you is a smaller table."
        )
    return [found, helps]


def _baselines(selection: Selection) -> dict[str, float]:
    constant = "Always the mean" if selection.regression else "Always the majority class"
    baselines = {constant: selection.featureless}
    if selection.chance != selection.featureless:
        baselines["Predictions shuffled"] = selection.chance
    return baselines


def _scores_table(selection: Selection, measure: _Measure, baselines: dict[str, float]) -> Table:
    sizes = selection.fold_masks.sum(axis=1)
    span = str(sizes.min()) if sizes.min() == sizes.max() else f"{sizes.min()} to {sizes.max()}"
    estimates = [
        ("Selection", Cell(span, sizes.mean()), selection.heldout),
        ("All columns", _count(len(selection.feature_names)), selection.all_features),
    ]
    rows: list[list[Cell | str]] = [
        [name, size, measure.cell(estimate.score), Cell(measure.interval(estimate), estimate.low)]
        for name, size, estimate in estimates
    ]
    rows += [[name, _count(0), measure.cell(score), ""] for name, score in baselines.items()]
    note = (
        f"Each of {FOLDS} folds ran its own search and was scored on rows that the search never "
        "saw. The selected columns come from one more search, on all rows."
    )
    if selection.scoring.startswith("neg_"):
        note += " The loss is negated, so that higher is better."
    if selection.positive_class is not None:
        note += f" The positive class is {quoted(selection.positive_class)}."
    header = ["", "Columns", measure.heading, f"{LEVEL:.0%} interval"]
    return Table("scores", f"Held-out {measure.name}", header, rows, notes=[note])


def _picks_table(selection: Selection) -> Table:
    picks, chosen = selection.picks, set(selection.features)
    kept = {selection.feature_names[feature] for feature in selection.method.keep.nonzero()[0]}
    others = [name for name in picks if name not in chosen]
    listed = {*[name for name in picks if name in chosen][:_MOST_CHOSEN], *others[:_MOST_OTHERS]}
    rows: list[list[Cell | str]] = [
        [
            name,
            "kept" if name in kept else "yes" if name in chosen else "no",
            Cell(f"{count} of {FOLDS}", count),
        ]
        for name, count in picks.items()
        if name in listed
    ]
    notes = ["A column that few folds pick is replaceable, or was picked by luck."]
    if unlisted := [name for name in picks if name not in listed]:
        notes.append(f"The JSON output lists {len(unlisted):,} more.")
    header = ["Column", "Selected", "Folds"]
    return Table("picks", "How often the folds picked each column", header, rows, notes=notes)


def _front_table(selection: Selection, measure: _Measure) -> Table:
    size = len(selection.features)
    points = selection.front
    if len(points) > _MOST_SIZES:
        scored = [point for point in points if point.heldout_score is not None]
        shown = {size, *(point.size for point in scored or points[:_MOST_SIZES])}
        points = [point for point in points if point.size in shown]
    rows: list[list[Cell | str]] = [
        [
            _count(point.size),
            measure.cell(point.search_score),
            measure.cell(point.heldout_score),
            "the selection" if point.size == size else _some(point.features),
        ]
        for point in points
    ]
    notes = [
        "The search score comes from the rows that chose the columns, so it is optimistic. "
        "The held-out score is that of each fold's own best subset of that size, whereas the "
        "selection's lets each fold choose the size too."
    ]
    if len(points) < len(selection.front):
        notes.append(f"The JSON output lists all {len(selection.front)} sizes that were tried.")
    header = ["Size", "Search", "Held-out", "Columns"]
    return Table("front", f"Best {measure.name} at each size", header, rows, notes=notes)


def _method(selection: Selection) -> Iterator[str]:
    method = selection.method
    yield (
        f"Search: {method.algorithm.label}, seed {method.seed}; on all rows it scored "
        f"{counted(selection.subsets, 'subset')}. "
        f"Model: {method.learner}, scaling {method.model.scaling}."
    )
    if method.max_features < len(selection.feature_names):
        yield f"Subsets had at most {counted(method.max_features, 'column')}."
    if selection.searched_rows < selection.rows:
        sample = (
            "a sample" if selection.regression else "a stratified sample, keeping rare classes,"
        )
        yield (
            f"Each search worked on {sample} of up to about {selection.searched_rows:,} of the "
            f"{selection.rows:,} rows."
        )
    if selection.assessed_rows < selection.rows:
        yield f"The held-out scores come from a sample of {selection.assessed_rows:,} rows."
    if selection.groups:
        yield f"None of the {selection.groups:,} groups is on both sides of any split."
    if selection.copies:
        repeat = "row repeats" if selection.copies == 1 else "rows repeat"
        yield f"{selection.copies:,} {repeat} another; no split separates such copies."
    if selection.timed_out:
        yield "The time limit cut the searches short, so another run may differ."
    elif selection.rationed:
        yield "A slower model gets fewer subsets; --max-evaluations allows more."


def _count(number: int) -> Cell:
    return Cell(f"{number:,}", number)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more

"""What `hbfs select` says: the columns, the score that they can expect, and how sure that is."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hbfs.data.wording import counted, listed, quoted
from hbfs.report.document import Block, Cell, Document, Section, Table
from hbfs.report.select.plots import front_figure, picks_figure, scores_figure
from hbfs.run.candidates import kept_features
from hbfs.select.interval import CONFIDENCE, Estimate
from hbfs.select.result import Assessment, Selection
from hbfs.spec.protocol import FILE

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
    chosen = f"Selected {len(selection.features)} of {counted(len(selection.mask), 'column')}"
    answer = [f"{chosen}: {', '.join(selection.features)}", *verdict(selection), *warnings]
    percent = selection.scoring in _PERCENTAGES
    sections = [Section("", answer)]
    if assessed := selection.assessment:
        scores: list[Block] = [
            _scores_table(selection, assessed, measure),
            scores_figure(assessed, measure.heading, percent),
            *([_judges_table(assessed, measure)] if assessed.judged else []),
        ]
        sections.append(Section("Score on new rows", scores))
    if len(selection.fold_masks) > 1:
        sections.append(Section("Columns", [_picks_table(selection), picks_figure(selection)]))
    sections += [
        Section(
            "Score against size",
            [_front_table(selection, measure), front_figure(selection, measure.heading, percent)],
        ),
        Section("Method", [*reading, " ".join(_method(selection))]),
    ]
    return Document(f"Feature selection for {selection.dataset.name}", sections)


def verdict(selection: Selection) -> list[str]:
    """Whether the columns predict anything, and whether selecting among them helps."""
    measure = _Measure.of(selection)
    if not (assessed := selection.assessment):
        return [
            f"No rows were held out, so nothing shows how these columns do on new ones. Their "
            f"{measure.name} in the search, {measure.text(selection.result.search_score)}, is "
            "optimistic."
        ]
    heldout, chance = assessed.heldout, measure.text(assessed.chance)
    score = (
        f"held-out {measure.name} is {measure.text(heldout.score)} "
        f"({CONFIDENCE:.0%} interval {measure.interval(heldout)})"
    )
    against = (
        f"{measure.text(assessed.all_features.score)} with all {len(selection.mask):,} "
        f"columns ({measure.gain(assessed.gain)})"
    )
    if assessed.signal:
        found = f"Signal found: {score}, above the {chance} of chance."
    else:
        found = (
            f"No signal found: {score}, not clearly above the {chance} of chance. "
            "Do not rely on these columns; a search picks some even from pure noise."
        )
    against = f"{measure.text(heldout.score)} against {against}"
    if selection.mask.all():
        helps = "Selection does not help: the search kept every column."
    elif assessed.effect == "worse":
        helps = f"Selection does not help: it scores {against}. Keep all columns if you can."
    elif not assessed.signal:
        helps = f"Selection does not help: it scores {against}."
    elif assessed.effect == "better":
        helps = f"Selection helps: it scores {against}."
    else:
        helps = (
            f"Selection does not help the score measurably: {against}. "
            "What it gives you is a smaller table."
        )
    return [found, helps]


def _scores_table(selection: Selection, assessed: Assessment, measure: _Measure) -> Table:
    constant = "Always the mean" if selection.dataset.regression else "Always the majority class"
    baselines = {constant: assessed.featureless}
    if assessed.chance != assessed.featureless:
        baselines["Predictions shuffled"] = assessed.chance
    sizes = selection.fold_masks.sum(axis=1)
    span = str(sizes.min()) if sizes.min() == sizes.max() else f"{sizes.min()} to {sizes.max()}"
    estimates = [
        ("Selection", Cell(span, sizes.mean()), assessed.heldout),
        ("All columns", _count(len(selection.mask)), assessed.all_features),
    ]
    rows: list[list[Cell | str]] = [
        [name, size, measure.cell(estimate.score), Cell(measure.interval(estimate), estimate.low)]
        for name, size, estimate in estimates
    ]
    rows += [[name, _count(0), measure.cell(score), ""] for name, score in baselines.items()]
    note = f"Here {selection.protocol.meaning}."
    if selection.protocol.outer != FILE:
        note += " The selected columns come from one more search, on all rows."
    if selection.scoring.startswith("neg_"):
        note += " The loss is negated, so that higher is better."
    if selection.positive_class is not None:
        note += f" The positive class is {quoted(selection.positive_class)}."
    header = ["", "Columns", measure.heading, f"{CONFIDENCE:.0%} interval"]
    return Table("scores", f"Held-out {measure.name}", header, rows, notes=[note])


def _judges_table(assessed: Assessment, measure: _Measure) -> Table:
    rows: list[list[Cell | str]] = [
        [name, *map(measure.cell, scores)] for name, scores in assessed.judged.items()
    ]
    header = ["Model", "Selection", "All columns"]
    return Table("judges", f"Held-out {measure.name} under other models", header, rows)


def _picks_table(selection: Selection) -> Table:
    picks, chosen = selection.picks, set(selection.features)
    kept = selection.dataset.names_of(kept_features(selection.dataset, selection.result.settings))
    others = [name for name in picks if name not in chosen]
    shown = {*[name for name in picks if name in chosen][:_MOST_CHOSEN], *others[:_MOST_OTHERS]}
    rows: list[list[Cell | str]] = [
        [
            name,
            "kept" if name in kept else "yes" if name in chosen else "no",
            Cell(f"{count} of {len(selection.fold_masks)}", count),
        ]
        for name, count in picks.items()
        if name in shown
    ]
    notes = ["A column that few folds pick is replaceable, or was picked by luck."]
    if unlisted := [name for name in picks if name not in shown]:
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
            "the selection" if point.size == size else listed(point.features, _MOST_NAMED),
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
    settings, rows = selection.result.settings, len(selection.dataset.y)
    yield (
        f"Search: {selection.procedure.algorithm.label}, seed {settings.seed}; for the answer it "
        f"scored {counted(selection.result.distinct, 'subset')}. "
        f"Model: {selection.model}, scaling {settings.scaling}."
    )
    if settings.prefilter:
        name, _, count = settings.prefilter.partition(":")
        yield f"Each search saw the {count} best columns by {name} on its own rows."
    if settings.max_features and settings.max_features < len(selection.mask):
        yield f"Subsets had at most {counted(settings.max_features, 'column')}."
    if selection.procedure.budget.rows < rows:
        sample = (
            "a sample"
            if selection.dataset.regression
            else "a stratified sample, keeping rare classes,"
        )
        yield (
            f"Each search worked on {sample} of up to about {selection.searched_rows:,} of the "
            f"{rows:,} rows."
        )
    if (
        (assessed := selection.assessment)
        and not selection.protocol.outer.forward
        and assessed.rows < rows
    ):
        yield f"The held-out scores come from a sample of {assessed.rows:,} rows."
    if selection.groups:
        yield f"None of the {selection.groups:,} groups is on both sides of any split."
    if selection.copies:
        repeat = "row repeats" if selection.copies == 1 else "rows repeat"
        yield f"{selection.copies:,} {repeat} another; no split separates such copies."
    if selection.timed_out:
        yield "The time limit cut the searches short, so another run may differ."
    elif selection.procedure.budget.rationed:
        yield "A slower model gets fewer subsets; --max-evaluations allows more."


def _count(number: int) -> Cell:
    return Cell(f"{number:,}", number)

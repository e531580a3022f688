"""What `hbfs select` says: the columns, the score that they can expect, and how sure that is."""

from collections.abc import Iterator, Sequence

from hbfs.messages import counted, listed, quoted
from hbfs.report.document import Block, Cell, Document, Section, Table
from hbfs.report.select.plots import front_figure, scores_figure
from hbfs.report.select.score_format import ScoreFormat, thousands_cell
from hbfs.report.select.selected_columns import column_blocks
from hbfs.report.select.verdict import fold_sizes, heldout_model, model_words, verdict
from hbfs.select.assessment import USUAL_JUDGES, Assessment
from hbfs.select.budget import PORTFOLIO
from hbfs.select.interval import CONFIDENCE
from hbfs.select.result import Selection
from hbfs.spec.protocol import FILE
from hbfs.spec.settings import prefilter_parts

_MOST_SIZES = 20
_MOST_NAMED = 6  # columns spelt out for a size
_SEARCH_SETTINGS = ("max_evaluations", "agents", "alpha")


def selection_document(
    selection: Selection, reading: Sequence[str] = (), whole: bool = False
) -> Document:
    """`reading` says how the file was read. Unless `whole`, long lists are cut short."""
    measure = ScoreFormat.of(selection)
    chosen = f"Selected {len(selection.features)} of {counted(len(selection.mask), 'column')}"
    sections = [Section("", [f"{chosen}: {', '.join(selection.features)}", *verdict(selection)])]
    if assessed := selection.assessment:
        scores: list[Block] = [
            _scores_table(selection, assessed, measure),
            scores_figure(assessed, measure),
            *([_judges_table(assessed, measure)] if assessed.judged else []),
        ]
        sections.append(Section("Score on new rows", scores))
    sizes: list[Block] = [
        front_figure(selection, measure),
        _front_table(selection, measure, whole),
    ]
    sections += [
        Section("Columns", column_blocks(selection, whole)),
        Section("Score against size", sizes),
        Section("Method", [*reading, " ".join(_method(selection))]),
    ]
    return Document(f"Feature selection for {selection.dataset.name}", sections)


def _scores_table(selection: Selection, assessed: Assessment, measure: ScoreFormat) -> Table:
    constant = "Always the mean" if selection.dataset.regression else "Always the majority class"
    baselines = {constant: assessed.featureless}
    if assessed.chance != assessed.featureless:
        baselines["Predictions shuffled"] = assessed.chance
    sizes = Cell(fold_sizes(assessed), selection.fold_masks.sum(axis=1).mean())
    estimates = [
        ("Selection", sizes, assessed.heldout),
        ("All columns", thousands_cell(len(selection.mask)), assessed.all_features),
    ]
    rows: list[list[Cell | str]] = [
        [name, size, measure.cell(estimate.score), measure.interval(estimate)]
        for name, size, estimate in estimates
    ]
    rows += [
        [name, thousands_cell(0), measure.cell(score), ""] for name, score in baselines.items()
    ]
    note = f"With {heldout_model(assessed)}. Here {selection.protocol.meaning}."
    if selection.protocol.outer != FILE:
        note += " The selected columns come from one more search, on all rows."
    if assessed.linear_baseline:
        note += " All columns were too many for an additive model, and got a linear one."
    if measure.is_loss:
        note += " Lower is better."
    if selection.positive_class is not None:
        note += f" The positive class is {quoted(selection.positive_class)}."
    title = f"Held-out {measure.name}"
    header = ["", "Columns", measure.heading, f"{CONFIDENCE:.0%} interval"]
    return Table("scores", title, header, rows, notes=[note])


def _judges_table(assessed: Assessment, measure: ScoreFormat) -> Table:
    rows: list[list[Cell | str]] = []
    notes = ["Each model got the columns that each fold selected, and then all columns."]
    for name, (selected, everything, trained) in assessed.judged.items():
        label = USUAL_JUDGES[name].removeprefix("a ").capitalize() if name in USUAL_JUDGES else name
        gain = selected - everything
        rows.append([label, *map(measure.cell, (selected, everything)), measure.change(gain)])
        if trained:
            notes.append(f"{label}: trained on about {trained:,} rows.")
    header = ["Model", "Selection", "All columns", "Change" if measure.is_loss else "Gain"]
    return Table("judges", f"Held-out {measure.name} by model", header, rows, notes=notes)


def _front_table(selection: Selection, measure: ScoreFormat, whole: bool) -> Table:
    size = len(selection.features)
    points = selection.front
    if len(points) > _MOST_SIZES and not whole:
        scored = [point for point in points if point.heldout_score is not None]
        shown = {size, *(point.size for point in scored or points[:_MOST_SIZES])}
        points = [point for point in points if point.size in shown]

    def names(features: list[str]) -> str:
        if whole:
            return "The selection: " * (len(features) == size) + ", ".join(features)
        return "the selection" if len(features) == size else listed(features, _MOST_NAMED)

    rows: list[list[Cell | str]] = [
        [
            thousands_cell(point.size),
            measure.cell(point.search_score),
            measure.cell(point.heldout_score),
            names(point.features),
        ]
        for point in points
    ]
    notes = [
        "The search score comes from the rows that chose the columns, so it is optimistic. "
        "The held-out score is that of each fold's own best subset of that size, whereas the "
        "selection's lets each fold choose the size too."
    ]
    if not whole and (len(points) < len(selection.front) or points[-1].size > _MOST_NAMED):
        notes.append("--html and --json list every subset whole.")
    header = ["Size", "Search", "Held-out", "Columns"]
    return Table("front", f"Best {measure.name} at each size", header, rows, notes=notes)


def _method(selection: Selection) -> Iterator[str]:
    settings, rows = selection.result.settings, len(selection.dataset.y)
    procedure, portfolio = selection.procedure, selection.procedure.algorithm.name == PORTFOLIO
    search = f"Search: {procedure.algorithm.label}, seed {settings.seed}"
    if not portfolio:
        search += f"; for the answer it scored {counted(selection.result.distinct, 'subset')}"
    if procedure.settings.estimator == "auto":
        yield f"{search}. For the answer it chose {model_words(selection.model)}."
    else:
        yield f"{search}. Model: {selection.model}, scaling {settings.scaling}."
    if settings.class_weight == "balanced":
        yield "Models that can weigh the classes alike did so."
    idle = [name for name in _SEARCH_SETTINGS if name in procedure.settings.changes]
    if portfolio and idle:
        flags = listed(f"--{name.replace('_', '-')}" for name in idle)
        yield f"It has no use for {flags}; --algo auto has."
    if settings.tolerance is not None:
        yield f"Each search took its smallest subset within {settings.tolerance:g} of its best."
    if selection.dataset.weights is not None:
        yield "Rows count by their weights, in fitting and in scoring."
    if (settings.min_features or 1) > 1:
        yield f"Subsets had at least {settings.min_features} columns."
    if settings.prefilter:
        name, count = prefilter_parts(settings.prefilter)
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

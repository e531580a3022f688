"""What each selected column does, and how far the folds agree on it."""

from hbfs.messages import listed, quoted
from hbfs.report.document import Block, Cell, Table
from hbfs.report.select.plots import effects_figure, importance_figure
from hbfs.report.select.score_format import thousands_cell
from hbfs.report.select.verdict import model_words
from hbfs.run.candidates import kept_features
from hbfs.select.inspection import Effect
from hbfs.select.result import Selection
from hbfs.select.stand_ins import LIKENESS

_MOST_CHOSEN = 50
_MOST_OTHERS = 10  # columns named that only some fold chose


def column_blocks(selection: Selection, whole: bool) -> list[Block]:
    measure = "R²" if selection.dataset.regression else "AUC"
    blocks: list[Block] = [_columns_table(selection, measure, whole)]
    if len(selection.fold_masks) > 1:
        blocks.append(_agreement(selection))
    if selection.columns[0].importance is not None:
        blocks.append(importance_figure(selection, measure))
    blocks.append(effects_figure(selection))
    if whole and (assessed := selection.assessment):
        rows: list[list[Cell | str]] = [
            [
                thousands_cell(turn + 1),
                model,
                thousands_cell(mask.sum()),
                ", ".join(selection.dataset.names_of(mask)),
            ]
            for turn, (model, mask) in enumerate(
                zip(assessed.fold_models, assessed.fold_masks, strict=True)
            )
        ]
        header = ["Fold", "Model", "Size", "Columns"]
        blocks.append(Table("folds", "What each fold selected", header, rows))
    return blocks


def _columns_table(selection: Selection, measure: str, whole: bool) -> Table:
    kept = selection.dataset.names_of(kept_features(selection.dataset, selection.result.settings))
    picks, folds = selection.picks, len(selection.fold_masks)
    columns = selection.columns if whole else selection.columns[:_MOST_CHOSEN]
    effects = [column.effect for column in columns if column.effect]
    classes = len(effects[0].predicted) > 1
    table: dict[str, list[Cell | str]] = {
        "Column": [c.name + " (kept)" * (c.name in kept) for c in columns],
        "Importance": [
            "" if c.importance is None else Cell(f"{c.importance:z.3f}", c.importance)
            for c in columns
        ],
        "Direction": [_direction(c.effect, classes) if c.effect else "" for c in columns],
    }
    subject = "the prediction"
    if not selection.dataset.regression:
        subject = f"the probability of {'that class' if classes else quoted(effects[0].towards)}"
    notes = [
        f"Importance is the fall in cross-validated {measure} when the column is shuffled, with "
        f"{model_words(selection.model)}. The direction is that of {subject} as the column rises."
    ]
    if folds > 1:
        table["Folds"] = [Cell(f"{picks[c.name]} of {folds}", picks[c.name]) for c in columns]
        notes.append("A column that few folds pick is replaceable, or was picked by luck.")
    if any(column.stand_ins for column in columns):
        table["Stand-ins"] = [
            listed((f"{name} ({like:.2f})" for name, like in c.stand_ins), 5 if whole else 2)
            for c in columns
        ]
        notes.append(f"A stand-in was left out, but is correlated with it by {LIKENESS} or more.")
    if more := len(selection.columns) - len(columns):
        notes.append(f"--html and --json list {more:,} more.")
    rows = list(zip(*table.values(), strict=True))
    return Table("columns", "The selected columns", list(table), rows, notes=notes)


def _direction(effect: Effect, classes: bool) -> str:
    text = effect.direction
    if text == "levels":
        predicted = effect.predicted[effect.towards]
        text = f"highest at {quoted(effect.values[predicted.index(max(predicted))])}"
    return f"{text} for {quoted(effect.towards)}" if classes and text != "none" else text


def _agreement(selection: Selection) -> str:
    chosen, index = set(selection.features), selection.stability
    others = [f"{name} ({count})" for name, count in selection.picks.items() if name not in chosen]
    text = f"Stability: {index:z.2f}, where 1 is the same columns in every fold and 0 is chance."
    return text + f" Folds also picked {listed(others, _MOST_OTHERS)}." * bool(others)

"""Whether the columns predict anything, and whether selecting among them helps."""

import math
from collections import Counter

from hbfs.messages import counted, listed, quoted
from hbfs.report.select.score_format import ScoreFormat
from hbfs.select.assessment import USUAL_JUDGES, Assessment
from hbfs.select.interval import CONFIDENCE
from hbfs.select.result import Selection

_MODELS = USUAL_JUDGES | {
    "additive": "an additive model",
    "linear": "a linear model",
    "logistic": "a logistic model",
    "ridge": "a ridge model",
}


def verdict(selection: Selection) -> list[str]:
    """A paragraph on each question, and then what qualifies the answers, such as a leak."""
    measure = ScoreFormat.of(selection)
    if not (assessed := selection.assessment):
        score = measure.text(selection.result.search_score)
        unscored = (
            "No rows were held out, so nothing shows how these columns do on new ones. Their "
            f"{measure.name} in the search, {score} with {model_words(selection.model)}, is "
            "optimistic."
        )
        return [unscored, *selection.notes]
    answers = [_signal(assessed, measure), _helps(selection, assessed, measure)]
    caveats = [*_unlearnt(assessed, measure), *_other_sizes(selection, assessed, measure)]
    return [*answers, *caveats, *selection.notes]


def model_words(name: str) -> str:
    return _MODELS.get(name, name)


def fold_sizes(assessed: Assessment) -> str:
    sizes = assessed.fold_masks.sum(axis=1)
    return " to ".join(f"{size:,}" for size in sorted({sizes.min(), sizes.max()}))


def heldout_model(assessed: Assessment) -> str:
    counts = Counter(map(model_words, assessed.fold_models)).most_common()
    if len(counts) == 1:
        return counts[0][0]
    return f"each fold's choice of model ({', '.join(f'{name} in {n}' for name, n in counts)})"


def _signal(assessed: Assessment, measure: ScoreFormat) -> str:
    heldout, test = assessed.heldout, assessed.test
    ranking = "AUC" if test.measure == "auc" else "rank correlation"
    p = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.2g}"
    evidence = p if math.isnan(test.score) else f"{ranking} {test.score:z.2f}, {p}"
    score = (
        f"With {heldout_model(assessed)}, held-out {measure.name} is {measure.text(heldout.score)} "
        f"({CONFIDENCE:.0%} interval {measure.interval(heldout).text}); chance is "
        f"{measure.text(assessed.chance)}."
    )
    if assessed.signal_lost:
        return (
            f"No signal found in these columns ({evidence}), though all columns together have "
            f"one. {score} Do not rely on these columns."
        )
    if not assessed.signal:
        return (
            f"No signal found: new rows are not ranked clearly better than by chance ({evidence}). "
            f"{score} Do not rely on these columns; a search picks some even from pure noise."
        )
    found = f"Signal found: new rows are ranked better than by chance ({evidence}). {score}"
    if heldout.score <= assessed.chance:
        found += " So the order of its predictions is of use, but not the predictions themselves."
    return found


def _unlearnt(assessed: Assessment, measure: ScoreFormat) -> list[str]:
    if not assessed.unlearnt:
        return []
    classes, rows, score = assessed.unlearnt
    text = (
        f"The score counts {counted(rows, 'held-out row')} that no model could get right, of a "
        f"class that its training rows lacked ({listed(map(quoted, classes))})."
    )
    if math.isfinite(score):
        text += f" On the other rows, {measure.name} is {measure.text(score)}."
    return [text]


def _other_sizes(selection: Selection, assessed: Assessment, measure: ScoreFormat) -> list[str]:
    """Each fold chooses its own size, so none need be as small or as large as the answer."""
    size, sizes = len(selection.features), assessed.fold_masks.sum(axis=1)
    if sizes.min() <= size <= sizes.max():
        return []
    text = (
        f"The held-out score describes {'more' if size < sizes.min() else 'fewer'} columns than "
        f"the {size:,} selected: repeated without the held-out rows, the selection "
        f"kept {fold_sizes(assessed)}."
    )
    if (score := assessed.by_size.get(size)) is not None and math.isfinite(score):
        text += f" With {counted(size, 'column')}, the held-out score is {measure.text(score)}."
    return [text]


def _helps(selection: Selection, assessed: Assessment, measure: ScoreFormat) -> str:
    text, rival = measure.text, assessed.rival
    against = (
        f"{text(assessed.heldout.score)} against {text(assessed.all_features.score)} with all "
        f"{len(selection.mask):,} columns ({measure.gain(assessed.gain)})"
    )
    others = rival and (
        f"all columns reach {text(rival.all_features)} with {model_words(rival.model)}, and the "
        f"selection at best {text(rival.selection)} ({measure.gain(rival.gain)})"
    )
    if len(selection.mask) == 1:
        return "There is only one column, so nothing to select among."
    if selection.mask.all():
        advice = ", so keep all" if selection.keep_all else ""
        kept = f"Selection does not help: the search kept every column{advice}."
        if not assessed.signal or not assessed.enough:
            return kept
        fewer = counted(assessed.enough, "column")
        return f"{kept} If you need fewer, {fewer} scored about as well; see --max-features."
    if not assessed.signal and not assessed.signal_lost:
        return f"Selection does not help: it scores {against}."
    if selection.keep_all:
        loss = others if rival and rival.gain.high < 0 else f"it scores {against}"
        return (
            f"Selection does not help: {loss}. No subset that was tried keeps the score, so "
            "keep all columns if you can."
        )
    if assessed.effect == "better":
        return f"Selection helps: it scores {against}."
    if assessed.effect == "worse" or not assessed.keeps(assessed.heldout.score):
        more = (assessed.enough or 0) > len(selection.features)
        advice = f" About {assessed.enough} columns kept it; see --min-features." * more
        costs = "costs" if assessed.gain.high < 0 else "may cost"
        return f"Selection does not help, and {costs} some of the score: {against}.{advice}"
    if assessed.gain.low > 0:
        return (
            f"Selection helps this model: it scores {against}. But {others}. What it gives "
            "you is a smaller table."
        )
    return (
        f"Selection does not help the score measurably: {against}. "
        "What it gives you is a smaller table."
    )

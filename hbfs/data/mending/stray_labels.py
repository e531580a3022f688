"""Labels of the target that are no class: another spelling, a slip of the finger, or a gap."""

import re
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import OSA

from hbfs.data.parsing.cells import NUMBER_GAPS, is_quantity
from hbfs.data.parsing.column import Column
from hbfs.data.parsing.levels import is_pair

_MOST_LABELS = 200
_COMMON = 10  # times as many rows as its misspelling has, at least
# Words that tell real classes apart by one letter: grade B, stage IIa, type 2, ER+, LumA.
_MARKER = re.compile(r"\b(?:[^\W\d]|[ivx]+[a-d]?)\b|\d+|[+<>=]|-(?!\w)")
_JOINT = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_LONGEST_CODE = 5  # in capitals, such as KIRC and KIRP
_GAP_WORDS = {word.casefold() for word in NUMBER_GAPS if word[:1].isalpha() or word[:1] in "<\\"}
_GAP_WORDS -= {"none", "nil"}

Strays = dict[float, float]  # a value of the column, and the one meant: NaN if that is unknown


def stray_labels(column: Column) -> Strays:
    values, counts = np.unique(column.present, return_counts=True)
    if not 3 <= len(values) <= _MOST_LABELS:
        return {}
    if column.levels is None:
        return _stray_number(values, counts) if column.whole else {}
    labels = [str(level) for level in column.levels.take(values.astype(np.intp)).to_pylist()]
    order = np.argsort(-counts, kind="stable").tolist()
    strays: Strays = {}
    classes: list[int] = []
    for place in order:
        label, others = labels[place], labels[:place] + labels[place + 1 :]
        meant = [
            common
            for common in classes
            if _is_other_case(label, labels[common], others, counts[place] / counts[common])
            or (
                _is_rare(counts[place], counts[common])
                and _is_slip(label, labels[common], once=counts[place] == 1)
            )
        ]
        lone = counts[place] == 1 and counts[order[-2]] >= _COMMON
        if len(meant) == 1 and not _is_gap(label, others):
            strays[values[place]] = values[meant[0]]
        elif _is_gap(label, others) or (lone and _is_foreign(label, others)):
            strays[values[place]] = np.nan
        else:
            classes.append(place)
    return strays if len(classes) >= 2 else {}


def without_strays(column: Column, strays: Strays) -> Column:
    values = column.values.copy()
    for stray, meant in strays.items():
        values[column.values == stray] = meant
    merged = not np.isnan(list(strays.values())).all()  # which outdates a remark on spellings
    return replace(column, values=values, remark="" if merged else column.remark)


def _stray_number(values: np.ndarray, counts: np.ndarray) -> Strays:
    """One row with a number beyond a few well-filled codes, as 11 is beyond 0 and 1."""
    lone = counts == 1
    if lone.sum() != 1 or counts[~lone].min() < 2 * _COMMON:
        return {}
    stray, codes = values[lone][0], values[~lone]
    beyond = max(codes[0] - stray, stray - codes[-1]) > codes[-1] - codes[0]
    return {stray: np.nan} if beyond else {}


def _is_gap(label: str, others: list[str]) -> bool:
    """Among other pairs of capitals, NA is North America or the like."""
    if label == "NA" and all(len(other) == 2 and other.isupper() for other in others):
        return False
    return label.casefold() in _GAP_WORDS or bool(re.fullmatch(r"-9{2,}|9{3,}", label))


def _is_foreign(label: str, others: list[str]) -> bool:
    """A word among numbers, or a third label beside a pair such as yes and no."""
    return is_pair(others) or (not is_quantity(label) and all(map(is_quantity, others)))


def _is_other_case(label: str, common: str, others: list[str], ratio: float) -> bool:
    """Letters and genotypes, such as a and A or Aa and AA, differ by case alone and on purpose."""
    if label.casefold() != common.casefold():
        return False
    genotype = re.fullmatch(r"(?i)(?:([a-z])\1)+", label)
    if len(label) > 1 and not genotype:
        return True
    return ratio <= 0.25 and sum(other.casefold() == label.casefold() for other in others) == 1


def _is_rare(count: int, common: int) -> bool:
    return count * _COMMON <= common and count <= max(3, common // 50)


def _is_slip(label: str, common: str, once: bool) -> bool:
    """Whether a label is a typing error for a common one. `once`: just one row has it."""
    code = common.isupper() and len(common) <= _LONGEST_CODE and not is_pair([common])
    markers = [_MARKER.findall(_JOINT.sub(" ", text).casefold()) for text in (label, common)]
    label, common = label.casefold(), common.casefold()
    letters = [re.sub(r"[\s_.,;'\"`*!?]|-(?=\w)(?<=\w-)", "", text) for text in (label, common)]
    if letters[0] == letters[1] and not any(map(is_quantity, (label, common))):
        return True
    if code or markers[0] != markers[1] or len(label) < 2:
        return False
    slips = OSA.distance(label, common)
    if sorted(label) == sorted(common):
        return slips <= 1 + (len(common) >= 8) and len(common) > 2
    # Another start makes another word: ethanol and methanol, typical and atypical.
    if label[0] != common[0]:
        return False
    # So may another letter, as in nitrate and nitrite; a slip of that kind is seldom repeated.
    if len(label) == len(common) and not (once and len(common) > 3):
        return False
    return slips <= (2 if once and len(common) >= 8 and label[:4] == common[:4] else 1)

"""Text becomes the levels of a category."""

import unicodedata
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hbfs.arrays import Floats
from hbfs.messages import named

_PAIRS = ({"y", "yes", "n", "no"}, {"m", "male", "f", "female"}, {"t", "true", "f", "false"})
# With more levels than this a column is free text or an ID, and its spellings do not matter.
_MOST_RESPELLED = 100_000


def code_levels(array: pa.Array) -> tuple[Floats, pa.Array]:
    """Each value's place among the sorted distinct values, NaN for null; and those values."""
    levels = pc.unique(array).drop_null().sort()
    codes = pc.index_in(array, value_set=levels).to_numpy(zero_copy_only=False)
    return codes.astype(np.float64), levels


def code_labels(text: pa.Array) -> tuple[Floats, pa.Array, str]:
    """Like `code_levels`, with one level for all spellings of a label; and a remark on that."""
    codes, levels = code_levels(text)
    if len(levels) > _MOST_RESPELLED:
        return codes, levels, ""
    written = levels.to_pylist()
    labels = _respelled(written)
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(labels))
    keys = [label.casefold() for label in labels]
    if paired := is_pair(keys):
        keys = [key[0] for key in keys]
    spellings: dict[str, list[str]] = defaultdict(list)
    for index in np.argsort(-counts, kind="stable"):
        if labels[index] not in spellings[keys[index]]:
            spellings[keys[index]].append(labels[index])
    clashes = [forms for forms in spellings.values() if len(forms) > 1]
    remark = ""
    if clashes and (paired or _case_is_accidental(clashes)):
        labels = [spellings[key][0] for key in keys]
        remark = f"has one label in several spellings, read as one ({named(clashes[0])})"
    elif clashes:
        remark = f"has codes that differ only in case, kept apart ({named(clashes[0])})"
    if labels == written:
        return codes, levels.cast(pa.string()), remark
    merged, levels = code_levels(pa.array(labels, pa.string()))
    return np.append(merged, np.nan)[np.nan_to_num(codes, nan=-1).astype(np.intp)], levels, remark


def is_pair(labels: list[str]) -> bool:
    """Whether all are spellings of yes and no, true and false, or male and female."""
    return any(pair.issuperset(map(str.casefold, labels)) for pair in _PAIRS)


def _respelled(labels: list[str]) -> list[str]:
    """One way to write accents, widths and spaces; and no full stop that other rows do without."""
    labels = [" ".join(unicodedata.normalize("NFKC", label).split()) for label in labels]
    known = set(labels)
    return [label[:-1] if label[-1:] == "." and label[:-1] in known else label for label in labels]


def _case_is_accidental(clashes: list[list[str]]) -> bool:
    """Yes and YES are one word, but the letters a and A, or the genotypes Aa and aa, are two."""
    return any(
        _is_word(forms[0].casefold())
        and all(
            form in (form.lower(), form.upper(), form.title(), form.capitalize()) for form in forms
        )
        for forms in clashes
    )


def _is_word(text: str) -> bool:
    doubled = text[::2] == text[1::2]
    return text in ("no", "ok") or len(set(text)) > 2 or (len(text) > 2 and not doubled)

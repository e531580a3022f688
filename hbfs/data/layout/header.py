"""Whether a row holds the columns' names or data like the rows below it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from hbfs.data.naming import names_a_label, names_an_id
from hbfs.data.parsing.cells import NUMBER_GAPS, is_quantity, is_word
from hbfs.data.parsing.numbers import numbers_among

Row = Sequence[str]
_SAMPLED_CELLS = 30
_SAMPLED_COLUMNS = 100  # at each end


class Profile:
    """What the rows of a sample have in each column."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        ends = {*range(width)[:_SAMPLED_COLUMNS], *range(width)[-_SAMPLED_COLUMNS:]}
        self.values = {
            index: [row[index] for row in rows if row[index] not in NUMBER_GAPS]
            for index in sorted(ends)
        }
        self.quantities = {
            index
            for index, values in self.values.items()
            if 2 * sum(map(is_quantity, values[:_SAMPLED_CELLS])) > len(values[:_SAMPLED_CELLS])
        }

    def evidence(self, row: Row) -> Counter[str]:
        """Counts words above numbers, numbers above numbers, and labels known or new below."""
        counts: Counter[str] = Counter()
        for index, cell in enumerate(row):
            below = self.values.get(index)
            if not below or cell in NUMBER_GAPS:
                continue
            if index in self.quantities:
                counts["numbers" if is_quantity(cell) or cell in below else "words"] += 1
            elif cell in below:
                counts["known"] += 1
            elif 2 * len(set(below)) <= len(below) or (is_word(cell) and _all_coded(below)):
                counts["new"] += 1
            is_id = names_an_id(cell) and not names_an_id(below[0])  # id_001 is a value
            if len(cell) > 1 and (is_id or names_a_label(cell)) and cell not in below:
                counts["telling"] += 1
        return counts

    def is_header(self, row: Row) -> bool | None:
        """None where the row could be either."""
        found = self.evidence(row)
        words, numbers, known, new = (found[key] for key in ("words", "numbers", "known", "new"))
        if found["telling"] or (words and words >= numbers and words + new >= known / 2):
            return True
        if numbers and self._is_axis(row):
            return True
        if list(row) == list(map(str, range(len(row)))):  # as pandas names an array's columns
            return len(row) > 4 or None
        if words:
            return None
        if numbers:
            return None if new > known else False
        if known <= new / 2:
            return True
        return False if new <= known / 2 else None

    def is_second_header(self, row: Row, apart: bool) -> bool:
        """Whether a row under a header is more of it: units, or names under a title or groups.

        `apart` says that an empty row lies between the two.
        """
        found = self.evidence(row)
        if found["numbers"] or found["known"]:
            return False
        if found["telling"] or set(row) <= NUMBER_GAPS:
            return True
        if found["words"] == 1 == sum(cell not in NUMBER_GAPS for cell in row):
            return True  # only one column has a unit
        return found["words"] + found["new"] > 1 and (apart or found["words"] > 0)

    def _is_axis(self, row: Row) -> bool:
        """Names such as 0, 1, 2 or wavelengths run one way, and unlike the numbers below them."""
        columns = [index for index in sorted(self.quantities) if is_quantity(row[index])]
        names = numbers_among(row[index] for index in columns)
        if len(names) < len(columns) or len(names) < 3:
            return False
        steps = {after - before for before, after in pairwise(names[: max(3, len(names) - 1)])}
        if min(steps) * max(steps) <= 0 or (len(names) < 8 and len(steps) > 1):
            return False
        unlike = 0
        for index, name in zip(columns, names, strict=True):
            below = numbers_among(self.values[index][:200]) or [name]
            margin = (max(below) - min(below)) / 2
            outside = not min(below) - margin <= name <= max(below) + margin
            fractions = sum(value % 1 > 0 for value in below) > 0.7 * len(below)
            unlike += outside or (fractions and row[index].isdecimal())
        return 2 * unlike > len(names)


def _all_coded(values: Sequence[str]) -> bool:
    return all(any(map(str.isdigit, value)) for value in values[:_SAMPLED_CELLS])

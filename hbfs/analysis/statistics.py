"""Tests and intervals on plain arrays. More is better here: orient scores by their metric first.

The tests stand on scipy.special, not scipy.stats, whose own give NaN when all tie, lose exactness
with ties or refuse two groups, and which takes longer to import than a small report takes to make.
The test suite holds them to scipy.stats wherever both apply.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from hbfs.analysis.ties import TOLERANCE, differences, ranks
from hbfs.arrays import Floats
from hbfs.errors import HbfsError

LEVEL = 0.05
MOST_EXACT_PAIRS = 100


class Untestable(HbfsError):
    """The data allow no such test; the message is a sentence that says why."""


class Estimate(NamedTuple):
    """A value with its 95% interval. One observation gives no interval."""

    value: float
    low: float | None
    high: float | None


class Tally(NamedTuple):
    wins: int
    ties: int
    losses: int

    def __str__(self) -> str:
        return f"{self.wins}/{self.ties}/{self.losses}"


class SignedRanks(NamedTuple):
    plus: float
    minus: float
    p: float


@dataclass(frozen=True)
class Friedman:
    mean_ranks: Floats  # 1 is the best
    chi_square: float
    p: float
    f: float  # Iman–Davenport; infinite when every dataset gives the same order
    f_p: float
    degrees: tuple[int, int]  # of F; the first is also the chi-square's


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean with Student's interval."""
    numbers = np.asarray(values, dtype=np.float64)
    mean, count = float(numbers.mean()), len(numbers)
    if count < 2:
        return Estimate(mean, None, None)
    half = float(special.stdtrit(count - 1, 1 - LEVEL / 2) * numbers.std(ddof=1) / count**0.5)
    return Estimate(mean, mean - half, mean + half)


def bounded_mean(values: ArrayLike, least: float, most: float = math.inf) -> Estimate:
    """The mean, with its interval cut to the values that are possible."""
    mean = mean_interval(values)
    if mean.low is None or mean.high is None:
        return mean
    return Estimate(mean.value, max(mean.low, least), min(mean.high, most))


def share_interval(outcomes: ArrayLike) -> Estimate:
    """The share of true outcomes, with its Clopper–Pearson interval."""
    hits = int(np.count_nonzero(outcomes))
    return superiority(Tally(hits, 0, np.size(outcomes) - hits))


def tally(first: ArrayLike, second: ArrayLike) -> Tally:
    """How often `first` wins, ties and loses."""
    gaps = differences(first, second)
    return Tally(int((gaps > 0).sum()), int((gaps == 0).sum()), int((gaps < 0).sum()))


def superiority(record: Tally) -> Estimate:
    """The chance of a win, a tie counting half, with the Clopper–Pearson interval."""
    won, lost = record.wins + record.ties / 2, record.losses + record.ties / 2
    low = float(special.betaincinv(won, lost + 1, LEVEL / 2)) if won else 0.0
    high = float(special.betaincinv(won + 1, lost, 1 - LEVEL / 2)) if lost else 1.0
    return Estimate(won / (won + lost), low, high)


def mean_ranks(scores: ArrayLike) -> Floats:
    """Of each column over the rows; 1 is the best."""
    return _row_ranks(scores).mean(axis=0)


def friedman(scores: ArrayLike) -> Friedman:
    """A row per dataset and a column per algorithm (Demšar 2006, 3.2.2), corrected for ties."""
    n, k = np.shape(scores)
    if k < 2:
        raise Untestable("Friedman's test needs at least two algorithms.")
    if n < 2:
        raise Untestable("Friedman's test needs at least two datasets that every algorithm ran.")
    ranked = _row_ranks(scores)
    centred = ranked - (k + 1) / 2
    if not centred.any():
        raise Untestable("Friedman's test has nothing to rank: all tie on every dataset.")
    chi_square = float((k - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum())
    degrees = (k - 1, (k - 1) * (n - 1))
    if math.isclose(chi_square, n * (k - 1)):
        # F has no finite value, but the chance that all rows fall in one order is known exactly.
        tied = np.unique(ranked[0], return_counts=True)[1]
        orders = math.factorial(k) // math.prod(math.factorial(count) for count in tied)
        f, f_p = math.inf, 1 / orders ** (n - 1)
    else:
        f = (n - 1) * chi_square / (n * (k - 1) - chi_square)
        f_p = float(special.fdtrc(*degrees, f))
    p = float(special.chdtrc(k - 1, chi_square))
    return Friedman(ranked.mean(axis=0), chi_square, p, f, f_p, degrees)


def pair_friedman(record: Tally) -> tuple[float, float]:
    """Chi-square and p of Friedman's test on two algorithms, as in Liu & Ren's Table 12."""
    decided = record.wins + record.losses
    chi_square = (record.wins - record.losses) ** 2 / decided if decided else 0.0
    return chi_square, float(special.chdtrc(1, chi_square))


def sign_test(record: Tally) -> float:
    """The exact two-sided p, ties left out."""
    decided = record.wins + record.losses
    return min(1.0, 2 * float(special.bdtr(min(record.wins, record.losses), decided, 0.5)))


def wilcoxon(first: ArrayLike, second: ArrayLike) -> SignedRanks:
    """Two-sided signed ranks; those of zero differences are split, as in Demšar 2006."""
    gaps = differences(first, second)
    rank = ranks(np.abs(gaps))
    plus, minus, zero = (float(rank[side].sum()) for side in (gaps > 0, gaps < 0, gaps == 0))
    signed = rank[gaps != 0]
    if len(signed) <= MOST_EXACT_PAIRS:
        doubled = tuple(sorted((2 * signed).astype(int).tolist()))
        tail = _rank_sum_distribution(doubled)[round(2 * min(plus, minus))]
    else:
        tail = special.ndtr(-abs(plus - minus) / math.sqrt((signed**2).sum()))
    return SignedRanks(plus + zero / 2, minus + zero / 2, min(1.0, 2 * float(tail)))


def nadeau_bengio(first: ArrayLike, second: ArrayLike, test_fraction: float) -> float:
    """Two-sided p of the corrected resampled t-test, for runs that resplit the same rows."""
    gaps = differences(first, second)
    count = len(gaps)
    if count < 2:
        raise Untestable("The corrected t-test needs at least two paired runs.")
    if np.ptp(gaps) <= TOLERANCE:
        # Scores move in steps, so a few equal differences are no proof of zero variance.
        return sign_test(tally(first, second))
    variance = (1 / count + test_fraction / (1 - test_fraction)) * gaps.var(ddof=1)
    return float(2 * special.stdtr(count - 1, -abs(gaps.mean()) / math.sqrt(variance)))


def holm(p_values: ArrayLike) -> Floats:
    """Adjusted p-values, in the order given."""
    p, place = _ascending(p_values)
    return np.minimum(1, np.maximum.accumulate(p * np.arange(len(p), 0, -1)))[place]


def benjamini_hochberg(p_values: ArrayLike) -> Floats:
    """Adjusted p-values, in the order given."""
    p, place = _ascending(p_values)
    scaled = p * (len(p) / np.arange(1, len(p) + 1))
    return np.minimum.accumulate(scaled[::-1])[::-1][place]


def benjamini_hochberg_thresholds(p_values: ArrayLike) -> Floats:
    """What each raw p-value is held against; Liu & Ren's Table 12 calls these "adjusted"."""
    p, place = _ascending(p_values)
    return LEVEL * (place + 1) / len(p)


def pairs_needed(comparisons: int) -> int:
    """The fewest pairs with which a Holm-adjusted exact Wilcoxon test can be significant."""
    return math.floor(math.log2(2 * comparisons / LEVEL)) + 1


def _row_ranks(scores: ArrayLike) -> Floats:
    return np.array([ranks(-row) for row in np.asarray(scores, dtype=np.float64)])


def _ascending(p_values: ArrayLike) -> tuple[Floats, np.ndarray]:
    p = np.asarray(p_values, dtype=np.float64)
    order = np.argsort(p, kind="stable")
    return p[order], np.argsort(order)


@cache
def _rank_sum_distribution(doubled_ranks: tuple[int, ...]) -> Floats:
    """Cumulative chances of each doubled sum when every rank is in or out by a fair coin."""
    chances = np.zeros(sum(doubled_ranks) + 1)
    chances[0] = 1
    for rank in doubled_ranks:
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return chances.cumsum()

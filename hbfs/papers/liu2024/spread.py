"""How much of the spread of fitness between runs is the split's, and not the search's."""

import pandas as pd

from hbfs.analysis.ties import TOLERANCE
from hbfs.papers.paper import Paper


def split_shares(runs: pd.DataFrame) -> pd.Series:
    """For each dataset whose fitness varies, the split's share of an optimizer's variance.

    This is the intraclass correlation ICC(3,1) of Shrout & Fleiss 1979: the covariance of two
    optimizers on the same splits, over the variance of one. It is near 0 if splits do not matter.
    """
    shares = {}
    for dataset, own in runs.groupby("dataset", sort=False):
        table = own.pivot(index=["run", "fold"], columns="algorithm", values="fitness").dropna()
        if min(table.shape) < 2:
            continue
        covariances, count = table.cov().to_numpy(), table.shape[1]
        if (variances := covariances.trace()) > TOLERANCE**2:
            shares[dataset] = (covariances.sum() - variances) / (count - 1) / variances
    return pd.Series(shares, dtype=float)


def split_note(paper: Paper, runs: pd.DataFrame) -> list[str]:
    shares = split_shares(runs[runs["algorithm"].isin(paper.algorithms)])
    if shares.empty:
        return []
    share = max(0.0, shares.median())
    return [
        f"The best, worst and spread of fitness (Tables 7–9) "
        f"{'mostly reflect the split, not the search' if share > 0.5 else 'also reflect the split'}"
        f". Each run draws a new split, which accounts for {share:.0%} of the variance of an "
        "optimizer's fitness on the median dataset, and for over half of it on "
        f"{(shares > 0.5).sum()} of the {len(shares)} where fitness varies (the intraclass "
        "correlation among the paper's optimizers)."
    ]

"""The heart of `ValueChecker` in plain NumPy, a column at a time. The fast code is tested against it.

It takes positive measurements without gaps, and one-hot groups. It leaves out the rules for odd signs and
steps, for repeated values, for dates, and for judging the categories themselves.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

RUNGS = np.linspace(0, 1, 401)


def quantile(values: np.ndarray, shares: float | list[float] | np.ndarray) -> np.ndarray:
    return np.quantile(values, shares, method="nearest")


def signed_log(u: np.ndarray) -> np.ndarray:
    """`signed_log(u - 1)` is `log(u)` from 1 up, and stays finite at 0 and below."""
    return np.sign(u) * np.log1p(np.abs(u))


def three_views(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A column as it is, as a logarithm, and drawn in at both ends; and one unit of each, in units of x."""
    ladder = quantile(x, RUNGS)
    inner = ladder[4:-4]  # the outer hundredths may be errors
    median = np.median(inner)
    spread = quantile(np.abs(ladder - median)[ladder != median], 0.5)
    near_zero = quantile(ladder, 0.02) * (median / inner[-1]) ** 2

    def bend(v: np.ndarray) -> np.ndarray:
        return np.array([v, signed_log(v / near_zero - 1), signed_log((v - median) / spread)])

    mean, sd = bend(inner).mean(axis=1), bend(inner).std(axis=1)
    slopes = np.array(
        [np.ones_like(inner), near_zero + np.abs(inner - near_zero), spread + np.abs(inner - median)]
    )
    return ((bend(x).T - mean) / sd).T, sd * np.exp(np.log(slopes).mean(axis=1))


def predict(
    target: np.ndarray, others: np.ndarray, groups: np.ndarray, kept: np.ndarray, ridge: float
) -> np.ndarray:
    """Least squares on the kept rows, from the other columns and each row's groups."""
    design = np.column_stack([others, np.ones(len(target)), groups])
    fitted = design[kept]
    sizes = fitted[:, others.shape[1] :].sum(axis=0)
    penalties = np.append(np.full(others.shape[1], ridge), 1 / np.maximum(sizes, 1))
    return design @ np.linalg.solve(fitted.T @ fitted + np.diag(penalties), fitted.T @ target[kept])


def misses(seen: np.ndarray, groups: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Each value less its prediction from the rest of its row, in one view of shape (n_rows, n_columns)."""
    n_rows, n_columns = seen.shape
    ridge = (1e-6 + (n_columns / n_rows) ** 2) * kept.sum()
    predictions = [
        predict(seen[:, j], np.delete(seen, j, axis=1), groups, kept, ridge) for j in range(n_columns)
    ]
    return seen - np.column_stack(predictions)


class Tail(NamedTuple):
    usual: float  # one miss in ten is larger
    step: float  # from there to one in a hundred


def fit_tail(sizes: np.ndarray, n_rows: int | None = None) -> Tail:
    shares = [0.8, 0.9, 0.96, 0.99, 1 - 3 / (n_rows or len(sizes))]
    common, usual, large, rare, safe = quantile(sizes, shares) + 1e-3
    rare = min(rare, 2 * safe)
    step = min(rare - usual, 10 * (large - usual), 15 * (usual - common) + 0.05)
    return Tail(usual, max(step, 0.4 * (usual + step)))


def surprise(sizes: np.ndarray, tail: Tail) -> np.ndarray:
    """1 for one miss in ten, 2 for one in a hundred, and so on, with each step longer than the one before."""
    shape = np.clip(np.log10(tail.step / tail.usual), 0.15, 1)
    steps = np.maximum(sizes - tail.usual, 0) / tail.step
    return np.minimum(sizes / tail.usual, 1) + np.log10(1 + steps * (10**shape - 1)) / shape


def among_its_own(sizes: np.ndarray) -> np.ndarray:
    return surprise(sizes, fit_tail(sizes))


def widths(sizes: np.ndarray, others: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """How large a column's misses tend to be in each row, from the centred view of the other columns."""
    logarithms = np.log(sizes + 0.15 * fit_tail(sizes).usual)
    hints = np.hstack([others.clip(-4, 4), np.abs(others.clip(-4, 4))])
    ridge = 0.02 * len(sizes) + hints.shape[1] + 2
    return np.exp(predict(logarithms - logarithms.mean(), hints, groups, np.full(len(sizes), True), ridge))


def most_regular(scores: np.ndarray, least: float, most: float) -> np.ndarray:
    """Which rows to fit, from scores of shape (3, n_rows, n_columns).

    Those that score as only one right row in 30 does are left out, but at `least` and at `most` such shares.
    """
    worst = scores.max(axis=(0, 2))
    ends = np.quantile(worst, [1 - most, 1 - least], method="lower")
    return worst <= np.clip(np.log10(30 * scores.shape[2]), *ends)


def value_scores(X: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A score for each value of X, before blame."""
    seen, units = (np.stack(part, axis=-1) for part in zip(*map(three_views, X.T), strict=True))
    scores = np.apply_along_axis(
        lambda v: surprise(np.abs(v), fit_tail(np.abs(quantile(v, RUNGS)), len(X))), 1, seen
    )
    for least, most in ((0.005, 0.005), (0.025, 0.15)):
        kept = most_regular(scores, least, most)
        sizes = np.abs([misses(view, groups, kept) for view in seen])
        scores = np.apply_along_axis(among_its_own, 1, sizes)

    optimism = 1 - (X.shape[1] + 1 + groups.shape[1]) / len(X)  # fitted rows miss by less than new ones
    reaches = np.empty(units.shape)
    from_groups = np.empty(scores.shape)  # with the other numbers ignored, as they may share an error
    for view, j in np.ndindex(units.shape):
        width = widths(sizes[view, :, j], np.delete(seen[2], j, axis=1), groups)
        size = sizes[view, :, j] / width
        tail = fit_tail(size / optimism)
        scores[view, :, j] = surprise(size, tail)
        reaches[view, j] = (tail.usual + tail.step) * units[view, j]
        remainder = np.abs(seen[view, :, j] - predict(seen[view, :, j], X[:, :0], groups, kept, 0))
        from_groups[view, :, j] = surprise(remainder / np.maximum(width, 1), fit_tail(remainder))
    handicaps = np.log10(reaches / reaches.min(axis=0))
    return np.maximum(scores - handicaps[:, None], from_groups - 3).max(axis=0)


def market_sales(n_rows: int = 600, seed: int = 0) -> pd.DataFrame:
    """Fruit sold by weight, with an error in each of the first three rows. Cherries vary most in price."""
    rng = np.random.default_rng(seed)
    fruit = np.append([0, 0, 2], rng.integers(3, size=n_rows - 3))
    kilos = np.append([1.5, 4, 2], rng.lognormal(1, 0.8, n_rows - 3))
    price = np.array([2.0, 4.0, 9.0])[fruit] * rng.lognormal(0, np.array([0.02, 0.06, 0.18])[fruit])
    total = kilos * price
    total[0] *= 10
    price[1] *= 1.3
    kilos[2] *= 3
    names = np.array(["apples", "plums", "cherries"])
    return pd.DataFrame({"fruit": names[fruit], "kilos": kilos, "price": price, "total": total})

"""Merging a graph's rows into a hierarchy of groups, and cutting it into clusters."""

import heapq
from typing import NamedTuple

import numpy as np

from .._jit.lanes import load, store
from .._jit.memory import borrow
from .._jit.threads import inlined, kernel
from .graph import MUTUAL, N_WEIGHTS, STRENGTH, Graph


class Merges(NamedTuple):
    """A hierarchy, from the first merge to the last. A group goes by the name of its first row."""

    pair: np.ndarray  # (n_rows - 1, 2) the second group joins the first
    size: np.ndarray  # (n_rows - 1, 2)
    border: np.ndarray  # (n_rows - 1, N_WEIGHTS) summed over the links between the two
    section: np.ndarray  # (n_rows - 1,) the widest mutual border inside a group, in the thinner of the two
    order: np.ndarray  # (n_rows,) the rows, listed so that every group is one stretch


@inlined
def _pool_links(name: int, group: np.ndarray, graph: Graph, chain: np.ndarray, slot: np.ndarray) -> int:
    """Leave a group one link to each group that it touches, and return the last of them.

    `chain` holds each link's successor, and after those each group's first link.
    """
    target, weights = graph.target, graph.weights
    last = len(target) + name
    link = chain[last]
    while link >= 0:
        other = target[link] = group[target[link]]
        if other != name and slot[other] < 0:
            slot[other] = chain[last] = link
            last = link
        elif other != name:
            pooled = slot[other] * N_WEIGHTS
            store(
                weights, pooled, load(weights, pooled, N_WEIGHTS) + load(weights, link * N_WEIGHTS, N_WEIGHTS)
            )
        link = chain[link]
    chain[last] = -1
    return last


@kernel
def merge_groups(graph: Graph, volume: np.ndarray, smallest: int, merges: Merges) -> None:
    """Merge the two groups with the most strength between them for their volumes, until one is left.

    Groups of under `smallest` rows go first. The graph must be connected; it and `volume` are used up.
    """
    graph, volume, merges = borrow((graph, volume, merges))
    n_rows, n_links = len(volume), len(graph.target)
    group, last_row = np.arange(n_rows), np.arange(n_rows)
    next_row, slot = np.full(n_rows, -1), np.full(n_rows, -1)
    size, section, chain = np.ones(n_rows, np.int64), np.zeros(n_rows), np.arange(1, n_links + n_rows + 1)
    for row in range(n_rows):
        chain[n_links + row], chain[graph.start[row + 1] - 1] = graph.start[row], -1
    # Merging never raises a group's best score, so a score in the queue may be stale but is never too low.
    queue = list(zip(np.full(n_rows, -np.inf), range(n_rows)))  # noqa: B905 (numba's zip has no strict)
    step = 0
    while step < n_rows - 1:
        a = heapq.heappop(queue)[1]
        if group[a] != a:
            continue
        last_link = _pool_links(a, group, graph, chain, slot)
        link, best_link, best = chain[n_links + a], 0, 0.0
        while link >= 0:
            b = graph.target[link]
            score = graph.weights[link, STRENGTH] / (volume[a] * volume[b])
            score *= 1e100 if min(size[a], size[b]) < smallest else 1.0
            if score > best:
                best_link, best = link, score
            slot[b], link = -1, chain[link]
        if -best <= queue[0][0]:
            b, border = graph.target[best_link], graph.weights[best_link]
            merges.pair[step, 0], merges.pair[step, 1] = a, b
            merges.size[step, 0], merges.size[step, 1] = size[a], size[b]
            for kind in range(N_WEIGHTS):
                merges.border[step, kind] = border[kind]
            merges.section[step] = min(section[a], section[b])
            section[a] = max(section[a], section[b], border[MUTUAL])
            size[a], volume[a] = size[a] + size[b], volume[a] + volume[b]
            chain[last_link] = chain[n_links + b]
            next_row[last_row[a]], last_row[a] = b, last_row[b]
            while b >= 0:
                group[b], b = a, next_row[b]
            step += 1
        heapq.heappush(queue, (-best, a))
    for place in range(n_rows):
        merges.order[place] = next_row[merges.order[place - 1]] if place else group[0]


@kernel
def best_splits(merges: Merges, gain: np.ndarray) -> np.ndarray:
    """Which merges to undo for the largest total gain, when undoing one means undoing those above it."""
    worth, is_open = np.zeros(len(gain) + 1), np.ones(len(gain) + 1, np.bool_)
    is_split = np.empty(len(gain), np.bool_)
    for step, (a, b) in enumerate(merges.pair):
        worth[a] = max(gain[step] + worth[a] + worth[b], 0)
        is_split[step] = worth[a] > 0
    for step in range(len(gain) - 1, -1, -1):
        a, b = merges.pair[step]
        is_split[step] = is_open[a] = is_open[b] = is_open[a] and is_split[step]
    return is_split


@kernel
def cut(merges: Merges, is_split: np.ndarray) -> np.ndarray:
    """Each row's group, named after one of its rows, when the merges in `is_split` are undone."""
    labels = np.arange(len(merges.order))
    for step in range(len(is_split) - 1, -1, -1):
        if not is_split[step]:
            labels[merges.pair[step, 1]] = labels[merges.pair[step, 0]]
    return labels


def last_merges(merges: Merges, n_clusters: int) -> np.ndarray:
    """The merges to undo for a given number of clusters."""
    return np.arange(len(merges.pair), 0, -1) < n_clusters

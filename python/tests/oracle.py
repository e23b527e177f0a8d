"""Brute force in 64 bits."""

import numpy as np


def distances(points, queries, metric="l2"):
    points, queries = np.asarray(points, np.float64), np.asarray(queries, np.float64)
    if metric == "dot":
        return -queries @ points.T
    if metric == "cosine":
        return 1 - queries @ points.T / np.outer(np.linalg.norm(queries, axis=1), np.linalg.norm(points, axis=1))
    return np.linalg.norm(queries[:, None] - points[None], ord=int(metric[1]), axis=2)


def lists(table, most, *, below=np.inf, batches=None, lists_self=True):
    """For each row of a table of distances, the columns of its `most` lowest."""
    table = table.copy()
    if batches is not None:
        table[np.asarray(batches[1])[:, None] != np.asarray(batches[0])[None]] = np.inf
    if not lists_self:
        np.fill_diagonal(table, np.inf)
    return [[int(i) for i in np.argsort(row, kind="stable")[:most] if row[i] < below] for row in table]


def farthest(points, count, first=0):
    table, chosen = distances(points, points), [first]
    while len(chosen) < count:
        gaps = table[chosen].min(axis=0)
        gaps[chosen] = -1
        chosen.append(int(gaps.argmax()))
    return chosen


def grid_points(rng, count, dim):
    """Whole numbers, whose distances have no rounding and many ties."""
    return rng.integers(0, 12, (count, dim)).astype(np.float32)

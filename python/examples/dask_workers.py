"""Spreads walks and neighbour queries over Dask workers, and gets what one process does.

    python dask_workers.py [SCHEDULER]

A walk depends only on the seed and its number, and a query only on the points, so any split of the work will do.
"""

import sys
from itertools import pairwise

import numpy as np
from distributed import Client
from numpy.typing import NDArray

import nearwalk

POINTS, K, WALKS_PER_NODE, PARTS = 20_000, 8, 3, 4


def neighbours(points: NDArray[np.float32], first: int, end: int) -> NDArray[np.int64]:
    return nearwalk.Index(points).knn(K, rows=np.arange(first, end)).indices


def walks(edge_index: NDArray[np.int64], first: int, end: int) -> NDArray[np.int64]:
    graph = nearwalk.Graph(edge_index)
    return graph.walks(q=0.5, length=20, walks_per_node=WALKS_PER_NODE, seed=7, first=first, count=end - first).nodes


def ranges(count: int) -> list[tuple[int, int]]:
    return list(pairwise(count * part // PARTS for part in range(PARTS + 1)))


def main() -> None:
    points = np.random.default_rng(0).random((POINTS, 3), np.float32)
    with Client(sys.argv[1]) if sys.argv[1:] else Client(n_workers=2, dashboard_address=None) as client:
        shared = client.scatter(points, broadcast=True)
        found = np.concatenate(client.gather([client.submit(neighbours, shared, *part) for part in ranges(POINTS)]))
        edge_index = np.stack([found.ravel(), np.repeat(np.arange(POINTS), K)])

        shared, count = client.scatter(edge_index, broadcast=True), POINTS * WALKS_PER_NODE
        walked = np.concatenate(client.gather([client.submit(walks, shared, *part) for part in ranges(count)]))

    print("neighbours are the same as in one process:", np.array_equal(found, nearwalk.knn(points, K).indices))
    print("walks are the same as in one process:", np.array_equal(walked, walks(edge_index, 0, count)))


if __name__ == "__main__":
    main()

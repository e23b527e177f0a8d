"""The work that is timed, its seeded inputs, and a brute-force check of the answers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
#: The rows listed for one query, or those sampled from one cloud.
Answer = Callable[[int], Array]

SHAPES = ("uniform", "surface", "lidar")
CHECKED_QUERIES = 8
CHECKED_SAMPLES = 200
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Work:
    name: str
    command: Literal["knn", "nearest", "radius", "sample"]
    shape: str
    #: Points in each cloud.
    size: int
    #: Neighbours of a query, their cap, or samples of a cloud.
    count: int
    clouds: int = 1
    radius: float = np.inf


WORKS = [
    *(
        Work(f"knn/{millions}M/k{k}/{shape}", "knn", shape, millions * 10**6, k)
        for millions, k in ((1, 16), (10, 16), (10, 64))
        for shape in SHAPES
    ),
    *(Work(f"nearest/10M/{shape}", "nearest", shape, 10**7, 1) for shape in SHAPES),
    Work("knn/32x4096/k16", "knn", "uniform", 4096, 16, clouds=32),
    Work("radius/32x4096/r0.1/cap32", "radius", "uniform", 4096, 32, clouds=32, radius=0.1),
    Work("sample/32x4096/n1024", "sample", "uniform", 4096, 1024, clouds=32),
    Work("sample/100k/n4096", "sample", "uniform", 100_000, 4096),
]


def cloud(shape: str, size: int, seed: int) -> Array:
    """The unit cube, a noisy torus, or ground and clutter that thin out with range, as in `checks::inputs`."""
    random = np.random.default_rng(seed)
    u, v, w = random.random((3, size))
    if shape == "uniform":
        return np.stack([u, v, w], axis=1).astype(np.float32)
    if shape == "surface":
        reach, height = 1 + 0.3 * np.cos(2 * np.pi * v), 0.3 * np.sin(2 * np.pi * v)
    else:
        reach, height = 200**v, np.where(w < 0.8, random.normal(0, 0.05, size), 50 * (w - 0.8))
    points = np.stack([reach * np.cos(2 * np.pi * u), reach * np.sin(2 * np.pi * u), height], axis=1)
    if shape == "surface":
        points += random.normal(0, 0.002, points.shape)
    return points.astype(np.float32)


def input_files(work: Work, folder: Path) -> tuple[Path, Path]:
    """The points and the queries as NPY, written at first use. Only `nearest` has queries of its own."""

    def file(seed: int) -> Path:
        path = folder / f"{work.shape}-{work.size * work.clouds}-{seed}.npy"
        if not path.exists():
            np.save(path, cloud(work.shape, work.size * work.clouds, seed))
        return path

    return file(1), file(2 if work.command == "nearest" else 1)


def is_right(work: Work, points: Array, queries: Array, answer: Answer, *, lists_itself: bool) -> bool:
    """Holds a few queries, or the first samples of the first and the last cloud, against brute force."""
    if work.command == "sample":
        return all(samples_are_farthest(work, points, batch, answer(batch)) for batch in {0, work.clouds - 1})
    for query in np.linspace(0, len(queries) - 1, CHECKED_QUERIES, dtype=int).tolist():
        first = query // work.size * work.size
        distances = distances_to(points[first : first + work.size], queries[query])
        if work.command != "nearest" and not lists_itself:
            distances[query - first] = np.inf
        best = np.sort(distances[distances < work.radius])[: work.count]
        rows = answer(query).astype(np.int64) - first
        if not are_distinct_rows(rows, len(best), work.size):
            return False
        found = np.sort(distances[rows])
        # Under a cap, torch-cluster keeps the first that it meets and not the nearest.
        if not ((found < work.radius).all() if work.command == "radius" else np.allclose(found, best, TOLERANCE, 0)):
            return False
    return True


def samples_are_farthest(work: Work, points: Array, batch: int, chosen: Array) -> bool:
    first = batch * work.size
    points, rows = points[first : first + work.size], chosen - first
    if not are_distinct_rows(rows, min(work.count, work.size), work.size):
        return False
    gaps = np.full(work.size, np.inf)
    for row in rows[:CHECKED_SAMPLES]:
        if gaps[row] < gaps.max() * (1 - TOLERANCE):
            return False
        gaps = np.minimum(gaps, distances_to(points, points[row]))
    return True


def are_distinct_rows(rows: Array, count: int, size: int) -> bool:
    return len(rows) == len(np.unique(rows)) == count and bool(((rows >= 0) & (rows < size)).all())


def distances_to(points: Array, query: Array) -> Array:
    differences = points - query.astype(np.float64)
    distances: Array = np.sqrt(np.einsum("ij,ij->i", differences, differences))
    return distances

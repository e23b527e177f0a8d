"""The work that is timed, its seeded inputs, and a brute-force check of the answers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
#: The rows listed for one query, those sampled from one cloud, or one row's distance followed by its two gradients.
Answer = Callable[[int], Array]
Call = Callable[[], Answer]

WRONG = "WRONG"
SHAPES = ("uniform", "surface", "lidar")
OPS = ("half-squared-l2", "l1", "dot", "cosine-similarity")
CHECKED_QUERIES = 8
CHECKED_SAMPLES = 200
TOLERANCE = 1e-4
#: Queries behind a share of wrong sets, and how many of them are held against all points at once.
COUNTED_QUERIES, COUNTED_AT_ONCE = 1000, 50
#: Distances closer than this, relative to them, are a tie in 32 bits.
TIE = 1e-6


@dataclass(frozen=True)
class Work:
    name: str
    command: Literal["knn", "nearest", "radius", "sample", "distance"]
    shape: str
    #: Points in each cloud.
    size: int
    #: Neighbours of a query, their cap, or samples of a cloud.
    count: int
    clouds: int = 1
    radius: float = np.inf
    dim: int = 3
    #: A search's metric, or the operator of `distance`.
    metric: str = "l2"
    #: Queries of their own, for `knn`.
    queries: int = 0

    @property
    def has_queries(self) -> bool:
        return self.command in ("nearest", "distance") or self.queries > 0

    @property
    def is_feature_search(self) -> bool:
        return self.command == "knn" and not self.is_spatial

    @property
    def is_spatial(self) -> bool:
        return self.shape in SHAPES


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
    *(Work(f"features/1M/d128/k{k}", "knn", "gaussian", 10**6, k, dim=128, queries=10_000) for k in (10, 100)),
    Work("features/100k/d768/cosine/k10", "knn", "gaussian", 100_000, 10, dim=768, metric="cosine"),
    Work("features/32x4096/d64/k20", "knn", "gaussian", 4096, 20, clouds=32, dim=64),
    Work("features/100k/d128/k10", "knn", "gaussian", 100_000, 10, dim=128, queries=10_000),
    *(Work(f"features/200k/d{dim}/sheet", "knn", "sheet", 200_000, 16, dim=dim) for dim in (9, 32)),
    Work("features/100k/d128/classes", "knn", "classes", 100_000, 10, dim=128, queries=10_000),
    Work("features/1M/d128/classes", "knn", "classes", 10**6, 10, dim=128, queries=10_000),
    *(
        Work(f"distance/{millions}M/d{dim}/{op}", "distance", "gaussian", millions * 10**6, 0, dim=dim, metric=op)
        for millions, dim in ((4, 128), (100, 3))
        for op in OPS
    ),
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


def table(shape: str, size: int, dim: int, seed: int) -> Array:
    """Gaussian rows, ten tight classes, or a curved sheet with three degrees of freedom."""
    random, noise = np.random.default_rng([seed, 1]), gaussian((size, dim), seed)
    rows: Array = noise
    if shape == "classes":
        rows = gaussian((10, dim), 0)[random.integers(10, size=size)] + 0.02 * noise
    elif shape == "sheet":
        rows = np.sin(2 * random.random((size, 3), np.float32) @ gaussian((3, dim), 0)) + 0.001 * noise
    return rows


def input_files(work: Work, folder: Path) -> tuple[Path, Path]:
    """The points and the queries as NPY, written at first use. For `distance` they are its two sides."""

    def file(size: int, seed: int) -> Path:
        path = folder / f"{work.shape}-{size}x{work.dim}-{seed}.npy"
        if not path.exists():
            np.save(path, cloud(work.shape, size, seed) if work.is_spatial else table(work.shape, size, work.dim, seed))
        return path

    points = file(work.size * work.clouds, 1)
    return points, file(work.queries or work.size, 2) if work.has_queries else points


def gaussian(shape: tuple[int, ...], seed: int) -> Array:
    return np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)


def upstream_for(rows: int) -> Array:
    return gaussian((rows,), 3)


def check(work: Work, points: Array, queries: Array, answer: Answer, *, lists_itself: bool) -> dict[str, Any]:
    """What to add to a result. Searches among features get a share, since the fastest peers are inexact."""
    if work.is_feature_search:
        return {"wrong_sets": wrong_share(work, points, queries, answer, lists_itself=lists_itself)}
    return {} if is_right(work, points, queries, answer, lists_itself=lists_itself) else {"error": WRONG}


def wrong_share(work: Work, points: Array, queries: Array, answer: Answer, *, lists_itself: bool) -> float:
    """The share of evenly spaced queries that list a row beyond the k nearest in 64 bits, ties apart."""
    points, queries = points.astype(np.float64), queries.astype(np.float64)
    if work.metric == "cosine":
        points, queries = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (points, queries))
    asked = np.unique(np.linspace(0, len(queries) - 1, COUNTED_QUERIES, dtype=int))
    batches, norms, wrong = asked // (len(queries) // work.clouds), np.einsum("ij,ij->i", points, points), 0
    for batch in range(work.clouds):
        own, members = slice(batch * work.size, (batch + 1) * work.size), asked[batches == batch]
        for start in range(0, len(members), COUNTED_AT_ONCE):
            some = members[start : start + COUNTED_AT_ONCE]
            for query, products in zip(some.tolist(), queries[some] @ points[own].T, strict=True):
                squares = norms[own] - 2 * products + queries[query] @ queries[query]
                if not (work.has_queries or lists_itself):
                    squares[query - own.start] = np.inf
                bound = np.partition(squares, work.count - 1)[work.count - 1] * (1 + TIE) ** 2
                rows = answer(query).astype(np.int64) - own.start
                wrong += not (are_distinct_rows(rows, work.count, work.size) and squares[rows].max() <= bound)
    return wrong / len(asked)


def distances_are_right(work: Work, a: Array, b: Array, answer: Answer) -> bool:
    def expected(x: Array, y: Array, upstream: float) -> Array:
        nx, ny = np.linalg.norm(x), np.linalg.norm(y)
        cosine = x @ y / (nx * ny)
        value, for_x, for_y = {
            "half-squared-l2": ((x - y) @ (x - y) / 2, x - y, y - x),
            "l1": (np.abs(x - y).sum(), np.sign(x - y), np.sign(y - x)),
            "dot": (x @ y, y, x),
            "cosine-similarity": (cosine, (y / ny - cosine * x / nx) / nx, (x / nx - cosine * y / ny) / ny),
        }[work.metric]
        return np.hstack([value, upstream * for_x, upstream * for_y])

    upstream = upstream_for(len(a))
    return all(
        np.allclose(
            answer(row), expected(a[row].astype("f8"), b[row].astype("f8"), upstream[row]), TOLERANCE, TOLERANCE
        )
        for row in np.linspace(0, len(a) - 1, CHECKED_QUERIES, dtype=int).tolist()
    )


def is_right(work: Work, points: Array, queries: Array, answer: Answer, *, lists_itself: bool) -> bool:
    """Holds a few queries, or the first samples of the first and the last cloud, against brute force."""
    if work.command == "distance":
        return distances_are_right(work, points, queries, answer)
    if work.command == "sample":
        return all(samples_are_farthest(work, points, batch, answer(batch)) for batch in {0, work.clouds - 1})
    for query in np.linspace(0, len(queries) - 1, CHECKED_QUERIES, dtype=int).tolist():
        first = query // work.size * work.size
        distances = distances_to(points[first : first + work.size], queries[query])
        if not work.has_queries and not lists_itself:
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

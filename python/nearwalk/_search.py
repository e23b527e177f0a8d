"""Neighbour search and farthest-point sampling."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _integers, _native
from ._arguments import Device, Floats, Indices, Metric
from ._results import Neighbours, Sample, Within


class Index:
    """A copy of `points`, made ready for search. Each device builds its tree at first use, and the index keeps it.

    With `batch`, an integer for each row in any order, a query sees only its own batch. A row with a NaN or an
    infinity has no neighbours and is nobody's.

    The points ask unless there are `queries`, and then none lists itself. `rows` lets only some of them ask.
    """

    _copies_points = True

    def __init__(self, points: ArrayLike, batch: ArrayLike | None = None) -> None:
        given = check.rows("points", points)
        self._origin = _integers.origin_of(given)
        values = check.matrix("points", given, self._origin)
        self._count, self._dim = values.shape
        ids = check.batch_ids("batch", batch, self._count, "points")
        self._has_batches = ids is not None
        # An array that had to be converted is a copy already.
        self._native = _native.Index(values, ids, self._copies_points and np.may_share_memory(values, given))

    def __len__(self) -> int:
        return int(self._count)

    def knn(
        self,
        k: int,
        *,
        queries: ArrayLike | None = None,
        query_batch: ArrayLike | None = None,
        rows: ArrayLike | None = None,
        metric: Metric = "l2",
        device: Device = "auto",
    ) -> Neighbours:
        """The `k` nearest points of each query."""
        asking = self._asking(queries, query_batch, rows, metric)
        (indices, distances, _, _), (used, timings) = self._native.search(
            asking, check.whole("k", k), str(metric), str(device)
        )
        return Neighbours(used, dict(timings), indices.reshape(distances.shape), distances)

    def nearest(
        self,
        queries: ArrayLike,
        *,
        query_batch: ArrayLike | None = None,
        metric: Metric = "l2",
        device: Device = "auto",
    ) -> Neighbours:
        """The closest point to each query, as one index and one distance."""
        found = self.knn(1, queries=queries, query_batch=query_batch, metric=metric, device=device)
        return Neighbours(found.device, found.timings_ms, found.indices[:, 0], found.distances[:, 0])

    def radius(
        self,
        r: float,
        *,
        cap: int | None = None,
        queries: ArrayLike | None = None,
        query_batch: ArrayLike | None = None,
        rows: ArrayLike | None = None,
        metric: Metric = "l2",
        device: Device = "auto",
    ) -> Within:
        """The points closer to each query than `r`, or the nearest `cap` of them."""
        asking = self._asking(queries, query_batch, rows, metric)
        neighbourhood = (check.real("r", r), None if cap is None else check.whole("cap", cap))
        (indices, distances, offsets, dropped), (used, timings) = self._native.search(
            asking, neighbourhood, str(metric), str(device)
        )
        assert offsets is not None
        return Within(used, dict(timings), offsets, indices, distances[:, 0], dropped)

    def sample(self, n: int, *, metric: Literal["l2", "l1"] = "l2", device: Device = "auto") -> Sample:
        """Up to `n` distinct rows of each batch: its first finite one, then each time the farthest from all before."""
        indices, (used, timings) = self._native.sample(check.whole("n", n), str(metric), str(device))
        return Sample(used, dict(timings), indices)

    def _asking(
        self, queries: ArrayLike | None, query_batch: ArrayLike | None, rows: ArrayLike | None, metric: Metric
    ) -> NDArray[np.uint32] | tuple[Floats, Indices | None] | None:
        if self._origin is not None and metric in ("cosine", "dot"):
            raise _integers.rounding_error("points")
        if (query_batch is not None) != (queries is not None and self._has_batches):
            raise ValueError("query_batch must be given exactly when there are queries and the points have a batch")
        if queries is None:
            return None if rows is None else check.indices("rows", rows, self._count)
        if rows is not None:
            raise ValueError("give queries or rows, but not both")
        values = check.rows("queries", queries)
        if values.shape[1] != self._dim:
            raise ValueError(f"queries has {values.shape[1]} dimensions, but points has {self._dim}")
        values = check.matrix("queries", values, self._origin)
        return values, check.batch_ids("query_batch", query_batch, len(values), "queries")


class _IndexForOneCall(Index):
    """Reads the caller's array where it lies."""

    _copies_points = False


def knn(
    points: ArrayLike,
    k: int,
    *,
    queries: ArrayLike | None = None,
    batch: ArrayLike | None = None,
    query_batch: ArrayLike | None = None,
    metric: Metric = "l2",
    device: Device = "auto",
) -> Neighbours:
    """`Index.knn`, for one search."""
    index = _IndexForOneCall(points, batch)
    return index.knn(k, queries=queries, query_batch=query_batch, metric=metric, device=device)


def nearest(
    points: ArrayLike,
    queries: ArrayLike,
    *,
    batch: ArrayLike | None = None,
    query_batch: ArrayLike | None = None,
    metric: Metric = "l2",
    device: Device = "auto",
) -> Neighbours:
    """`Index.nearest`, for one search."""
    index = _IndexForOneCall(points, batch)
    return index.nearest(queries, query_batch=query_batch, metric=metric, device=device)


def radius(
    points: ArrayLike,
    r: float,
    *,
    cap: int | None = None,
    queries: ArrayLike | None = None,
    batch: ArrayLike | None = None,
    query_batch: ArrayLike | None = None,
    metric: Metric = "l2",
    device: Device = "auto",
) -> Within:
    """`Index.radius`, for one search."""
    index = _IndexForOneCall(points, batch)
    return index.radius(r, cap=cap, queries=queries, query_batch=query_batch, metric=metric, device=device)


def sample(
    points: ArrayLike,
    n: int,
    *,
    batch: ArrayLike | None = None,
    metric: Literal["l2", "l1"] = "l2",
    device: Device = "auto",
) -> Sample:
    """`Index.sample`, for one sample."""
    return _IndexForOneCall(points, batch).sample(n, metric=metric, device=device)

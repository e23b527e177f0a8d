"""Neighbour search and farthest-point sampling."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _integers, _native
from ._arguments import Device, Floats, Indices, Metric
from ._dataset import Dataset, Points, batch_ids, borrowing, by_titles
from ._homes import Home, at_home, home_of
from ._results import Extent, Neighbours, Sample, Within

SampleMetric = Literal["l2", "l1", "euclidean", "manhattan", "cityblock"]


@dataclass
class _Queries:
    native: NDArray[np.uint32] | tuple[Floats, Indices | None] | None
    shape: tuple[int, ...]
    """Without their columns: one query has none, and a dense batch has two numbers."""
    home: Home


class Index:
    """A copy of `points`, made ready for search. Each device builds its tree at first use, and the index keeps it.

    A query sees only its own batch. Those are given by `batch`, an integer for each row in any order; by `splits`, 0
    and then the row before which each ends; or by points of the shape B × N × D, whose indices count within each
    batch. A row with a NaN or an infinity has no neighbours and is nobody's. A dataset is measured as in a command.

    The points ask unless there are `queries`, and then none lists itself. `rows` lets only some of them ask.
    """

    _copies_points = True

    def __init__(self, points: Points, batch: ArrayLike | None = None, *, splits: ArrayLike | None = None) -> None:
        points = by_titles(points)
        self._home = home_of(points)
        self._frame = None
        given: Any = points
        if isinstance(points, Dataset):
            given = points._native.searched("points")
            self._frame = None if points.crs is None else points._native
        given = check.array("points", given, "buif", "real numbers")
        self._shape = given.shape[:-1]
        if given.ndim == 3:
            given, splits = _end_to_end("points", given, batch, splits)
        given = check.rows("points", given)
        self._origin = _integers.origin_of(given)
        values = check.matrix("points", given, self._origin)
        self._count, self._dim = values.shape
        ids = batch_ids("batch", batch, splits, points, self._count)
        self._split_count = None if splits is None else len(splits)  # type: ignore[arg-type]
        self._ids = ids.copy() if self._copies_points and ids is not None else ids
        # An array that had to be converted is a copy already, and a dataset's never changes.
        may_change = not isinstance(points, Dataset) and np.may_share_memory(values, given)
        self._native = _native.Index(values, ids, self._copies_points and may_change)

    def __len__(self) -> int:
        return int(self._count)

    def __repr__(self) -> str:
        batches = "" if self._ids is None else f", {len(np.unique(self._ids)):,} batches"
        return f"Index({self._count:,} points, {self._dim} dimensions, {self._native.points().dtype}{batches})"

    def __getstate__(self) -> dict[str, Any]:
        """The trees are left behind, and built again at first use."""
        return vars(self) | {"_native": self._native.points()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        points = check.contiguous(state["_native"], state["_native"].dtype.type)
        ids = None if state["_ids"] is None else check.contiguous(state["_ids"], np.int64)
        vars(self).update(state, _native=_native.Index(points, ids))

    def knn(
        self,
        k: int,
        *,
        queries: Points | None = None,
        query_batch: ArrayLike | None = None,
        query_splits: ArrayLike | None = None,
        rows: ArrayLike | None = None,
        metric: Metric = "l2",
        device: Device = "auto",
    ) -> Neighbours:
        """The `k` nearest points of each query."""
        asking = self._asking(queries, query_batch, query_splits, rows, metric)
        return self._knn(asking, check.whole("k", k), (*asking.shape, k), metric, device)

    def nearest(
        self,
        queries: Points,
        *,
        query_batch: ArrayLike | None = None,
        query_splits: ArrayLike | None = None,
        metric: Metric = "l2",
        device: Device = "auto",
    ) -> Neighbours:
        """The closest point to each query, as one index and one distance."""
        asking = self._asking(queries, query_batch, query_splits, None, metric)
        return self._knn(asking, 1, asking.shape, metric, device)

    def radius(
        self,
        r: float,
        *,
        cap: int | None = None,
        queries: Points | None = None,
        query_batch: ArrayLike | None = None,
        query_splits: ArrayLike | None = None,
        rows: ArrayLike | None = None,
        metric: Metric = "l2",
        device: Device = "auto",
    ) -> Within:
        """The points closer to each query than `r`, or the nearest `cap` of them."""
        asking = self._asking(queries, query_batch, query_splits, rows, metric)
        neighbourhood = (check.real("r", r), None if cap is None else check.whole("cap", cap))
        (indices, distances, offsets, dropped), (used, timings) = self._native.search(
            asking.native, neighbourhood, check.metric(metric), str(device)
        )
        assert offsets is not None
        arrays = (at_home(array, asking.home) for array in (offsets, self._in_batch(indices), distances[:, 0]))
        return Within(used, dict(timings), *arrays, dropped=dropped, _extent=self._extent(len(offsets) - 1))  # type: ignore[misc]

    def sample(self, n: int, *, metric: SampleMetric = "l2", device: Device = "auto") -> Sample:
        """Up to `n` distinct rows of each batch: its first finite one, then each time the farthest from all before."""
        indices, (used, timings) = self._native.sample(check.whole("n", n), check.metric(metric), str(device))
        if len(self._shape) == 2:
            clouds, size = self._shape
            cloud = indices // max(size, 1)
            padded = np.full((clouds, min(n, size)), -1, np.int64)
            padded[cloud, np.arange(len(cloud)) - cloud.searchsorted(cloud)] = self._in_batch(indices)
            indices = padded
        return Sample(used, dict(timings), at_home(indices, self._home))

    def _knn(self, asking: _Queries, k: int, shape: tuple[int, ...], metric: Metric, device: Device) -> Neighbours:
        (indices, distances, _, _), (used, timings) = self._native.search(
            asking.native, k, check.metric(metric), str(device)
        )
        # The empty index turns an array with no dimensions into a number.
        rows, lengths = (
            at_home(array.reshape(shape), asking.home)[()] for array in (self._in_batch(indices), distances)
        )
        return Neighbours(used, dict(timings), rows, lengths, _extent=self._extent(len(distances)))

    def _in_batch(self, indices: Indices) -> Indices:
        """In a dense batch, each counts from its own cloud's first row."""
        if len(self._shape) == 2 and self._count:
            np.remainder(indices, self._shape[1], out=indices, where=indices >= 0)
        return indices

    def _extent(self, queries: int) -> Extent:
        return Extent(queries, self._count, self._shape[0] if len(self._shape) == 2 else 1)

    def _asking(
        self,
        queries: Points | None,
        batch: ArrayLike | None,
        splits: ArrayLike | None,
        rows: ArrayLike | None,
        metric: Metric,
    ) -> _Queries:
        if self._origin is not None and metric in ("cosine", "dot"):
            raise _integers.rounding_error("points")
        is_dense = len(self._shape) == 2
        if not is_dense and (batch is not None or splits is not None) != (
            queries is not None and self._ids is not None
        ):
            raise ValueError(
                "query_batch must be given, or query_splits, exactly when there are queries and the points have batches"
            )
        if rows is not None:
            if queries is not None or is_dense:
                raise ValueError("rows cannot go with queries, or with points of the shape B × N × D")
            chosen = check.indices("rows", rows, self._count)
            return _Queries(chosen, chosen.shape, self._home)
        if queries is None:
            return _Queries(None, self._shape, self._home)

        queries = by_titles(queries)
        values = check.array("queries", self._measured(queries), "buif", "real numbers")
        shape = values.shape[:-1]
        if is_dense:
            if values.ndim != 3 or len(values) != self._shape[0]:
                expected = f"({self._shape[0]}, queries, {self._dim})"
                raise ValueError(f"queries must have the shape {expected}, but its shape is {values.shape}")
            values, splits = _end_to_end("queries", values, batch, splits)
        elif values.ndim == 1:
            values, batch = values[None], None if batch is None else np.atleast_1d(batch)
        values = check.rows("queries", values)
        if values.shape[1] != self._dim:
            raise ValueError(f"queries has {values.shape[1]} dimensions, but points has {self._dim}")
        ids = batch_ids("query_batch", batch, splits, queries, len(values))
        if splits is not None and self._split_count not in (None, count := len(splits)):  # type: ignore[arg-type]
            raise ValueError(f"query_splits has {count} values, but splits has {self._split_count}")
        home = self._home if home_of(queries) is None else home_of(queries)
        return _Queries((check.matrix("queries", values, self._origin), ids), shape, home)

    def _measured(self, queries: Points) -> ArrayLike:
        """In the frame of the points."""
        if self._frame is None:
            return queries._native.searched_among(_native.Dataset()) if isinstance(queries, Dataset) else queries
        if isinstance(queries, Dataset):
            return queries._native.searched_among(self._frame)
        values = check.array("queries", queries, "buif", "real numbers")
        measured = borrowing("queries", np.atleast_2d(values)).searched_among(self._frame)
        return measured.reshape(*values.shape[:-1], -1) if values.size else values


def _end_to_end(name: str, dense: NDArray[Any], batch: object, splits: object) -> tuple[NDArray[Any], Indices]:
    """The rows of B × N × D, and their splits."""
    if batch is not None or splits is not None:
        raise ValueError(f"{name} has the shape B × N × D, which gives its batches already")
    clouds, size, dim = dense.shape
    return dense.reshape(clouds * size, dim), np.arange(clouds + 1, dtype=np.int64) * size


class _IndexForOneCall(Index):
    """Reads the caller's array where it lies."""

    _copies_points = False


def knn(
    points: Points,
    k: int,
    *,
    queries: Points | None = None,
    batch: ArrayLike | None = None,
    query_batch: ArrayLike | None = None,
    splits: ArrayLike | None = None,
    query_splits: ArrayLike | None = None,
    metric: Metric = "l2",
    device: Device = "auto",
) -> Neighbours:
    """The `k` nearest points of each query, or of each point among the others. `Index` explains the arguments."""
    index = _IndexForOneCall(points, batch, splits=splits)
    return index.knn(
        k, queries=queries, query_batch=query_batch, query_splits=query_splits, metric=metric, device=device
    )


def nearest(
    points: Points,
    queries: Points,
    *,
    batch: ArrayLike | None = None,
    query_batch: ArrayLike | None = None,
    splits: ArrayLike | None = None,
    query_splits: ArrayLike | None = None,
    metric: Metric = "l2",
    device: Device = "auto",
) -> Neighbours:
    """The closest point to each query. `Index` explains the arguments."""
    index = _IndexForOneCall(points, batch, splits=splits)
    return index.nearest(queries, query_batch=query_batch, query_splits=query_splits, metric=metric, device=device)


def radius(
    points: Points,
    r: float,
    *,
    cap: int | None = None,
    queries: Points | None = None,
    batch: ArrayLike | None = None,
    query_batch: ArrayLike | None = None,
    splits: ArrayLike | None = None,
    query_splits: ArrayLike | None = None,
    metric: Metric = "l2",
    device: Device = "auto",
) -> Within:
    """The points closer than `r` to each query, or the nearest `cap` of them. `Index` explains the arguments."""
    index = _IndexForOneCall(points, batch, splits=splits)
    return index.radius(
        r, cap=cap, queries=queries, query_batch=query_batch, query_splits=query_splits, metric=metric, device=device
    )


def sample(
    points: Points,
    n: int,
    *,
    batch: ArrayLike | None = None,
    splits: ArrayLike | None = None,
    metric: SampleMetric = "l2",
    device: Device = "auto",
) -> Sample:
    """Up to `n` rows of each batch, by farthest-point sampling. `Index` explains the arguments."""
    return _IndexForOneCall(points, batch, splits=splits).sample(n, metric=metric, device=device)

"""Transformers that give scikit-learn's estimators an exact graph of neighbours. They need scikit-learn 1.6.

Each stands in for its namesake in `sklearn.neighbors`, before an estimator that has `metric="precomputed"`.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _arguments as check
from ._arguments import Device, Floats, Metric
from ._search import Index

__all__ = ["KNeighborsTransformer", "RadiusNeighborsTransformer"]

_FLOATS = ["float64", "float32"]


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    mode: str

    def fit(self, X: ArrayLike, y: object = None) -> Any:
        """Makes an index of a copy of the rows."""
        if self.mode not in ("distance", "connectivity"):
            raise ValueError(f"mode must be 'distance' or 'connectivity', but it is {self.mode!r}")
        self.index_ = Index(validate_data(self, X, dtype=_FLOATS))
        self.n_samples_fit_ = self._n_features_out = len(self.index_)
        return self

    def transform(self, X: ArrayLike) -> Any:
        """A sparse matrix with a row for each of `X` and a column for each that was fitted, nearest first."""
        check_is_fitted(self)
        queries = validate_data(self, X, dtype=_FLOATS, reset=False)
        graph = self._distances(queries)
        graph.data = graph.data.astype(queries.dtype, copy=False)
        if self.mode == "connectivity":
            graph.data[:] = 1
        return graph

    def _distances(self, queries: Floats) -> Any:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = _FLOATS
        return tags


class KNeighborsTransformer(_Transformer):
    """Turns rows into a graph of their nearest neighbours.

    Args:
        n_neighbors: A row that was fitted finds itself, so under `distance` each row gets one more.
        mode: Whether the entries are distances or ones.
        metric: As in `nearwalk.knn`.
        symmetric: Whether `fit_transform` adds the reverse of each entry, which umap-learn requires.
        device: As in `nearwalk.knn`.
    """

    def __init__(
        self,
        *,
        n_neighbors: int = 5,
        mode: Literal["distance", "connectivity"] = "distance",
        metric: Metric = "euclidean",
        symmetric: bool = False,
        device: Device = "auto",
    ) -> None:
        self.n_neighbors, self.mode, self.metric = n_neighbors, mode, metric
        self.symmetric, self.device = symmetric, device

    def fit_transform(self, X: ArrayLike, y: object = None) -> Any:
        """The graph of the rows among themselves."""
        graph = self.fit(X).transform(X)
        return _both_ways(graph) if self.symmetric else graph

    def _distances(self, queries: Floats) -> Any:
        k = check.whole("n_neighbors", self.n_neighbors) + (self.mode == "distance")
        if k > self.n_samples_fit_:
            raise ValueError(f"n_neighbors needs {k} rows, but n_samples = {self.n_samples_fit_} were fitted")
        return self.index_.knn(k, queries=queries, metric=self.metric, device=self.device).to_sparse()


class RadiusNeighborsTransformer(_Transformer):
    """Turns rows into a graph of their neighbours within a radius, as DBSCAN needs.

    Args:
        radius: As in scikit-learn, and unlike in `nearwalk.radius`, a row at just this distance is a neighbour.
        mode: Whether the entries are distances or ones.
        metric: As in `nearwalk.radius`.
        device: As in `nearwalk.radius`.
    """

    def __init__(
        self,
        *,
        radius: float = 1.0,
        mode: Literal["distance", "connectivity"] = "distance",
        metric: Metric = "euclidean",
        device: Device = "auto",
    ) -> None:
        self.radius, self.mode, self.metric, self.device = radius, mode, metric, device

    def _distances(self, queries: Floats) -> Any:
        radius = check.real("radius", self.radius)
        # Wider by more than 32-bit rounding, also about 0. The distances then decide.
        wider = radius + max(abs(radius) * 1e-5, 1e-18)
        graph = self.index_.radius(wider, queries=queries, metric=self.metric, device=self.device).to_sparse()
        kept = graph.data <= radius
        offsets = np.concatenate([[0], np.cumsum(kept)])[graph.indptr]
        return csr_matrix((graph.data[kept], graph.indices[kept], offsets), graph.shape)


def _both_ways(graph: Any) -> Any:
    """SciPy's own `maximum` would drop the distances of 0, and the order within a row."""
    entries, count = graph.tocoo(), graph.shape[0]
    rows, columns = np.concatenate([[entries.row, entries.col], [entries.col, entries.row]], axis=1).astype(np.int64)
    _, distinct = np.unique(rows * count + columns, return_index=True)
    rows, columns, values = rows[distinct], columns[distinct], np.tile(entries.data, 2)[distinct]
    order = np.lexsort((values, rows))
    return csr_matrix((values[order], columns[order], np.searchsorted(rows, np.arange(count + 1))), graph.shape)

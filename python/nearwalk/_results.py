"""What the operators give back. Indices count rows from 0, and -1 stands for none."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ._arguments import Floats, Indices, Names
from ._homes import on_host


@dataclass(frozen=True, eq=False)
class Result:
    device: str
    """Where the work ran: `cpu` or `cuda`."""
    timings_ms: dict[str, float] = field(repr=False)
    """By phase, such as `upload`, `build` and `query`."""


class Extent(NamedTuple):
    """How many queries and points a search had in all, and in how many clouds of a dense batch."""

    queries: int
    points: int
    clouds: int

    def matrix(self, distances: Any, indices: Any, offsets: Any) -> Any:
        from scipy.sparse import csr_matrix

        if self.clouds > 1 and len(indices):
            cloud = np.arange(self.queries) // (self.queries // self.clouds)
            indices = indices + np.repeat(cloud * (self.points // self.clouds), np.diff(offsets))
        return csr_matrix((distances, indices, offsets), (self.queries, self.points))


@dataclass(frozen=True, eq=False)
class Neighbours(Result):
    """A row for each query, ordered by distance and then by index, and padded with -1 and infinity.

    It unpacks as `distances, indices`.
    """

    indices: Indices
    distances: Floats
    _extent: Extent = field(repr=False)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.distances, self.indices))

    def __getitem__(self, place: int) -> Any:
        return (self.distances, self.indices)[place]

    def to_sparse(self) -> Any:
        """SciPy's CSR matrix of the distances, queries × points. Rows keep their order, and zeros their entries."""
        shape = (self._extent.queries, -1 if self._extent.queries else 0)
        distances, indices = (np.reshape(on_host(array), shape) for array in self)
        found = indices >= 0
        return self._extent.matrix(distances[found], indices[found], np.append(0, found.sum(axis=1).cumsum()))


@dataclass(frozen=True, eq=False)
class Within(Result):
    """Query `i` has `indices[offsets[i]:offsets[i + 1]]`, ordered by distance and then by index."""

    offsets: Indices
    indices: Indices
    distances: Floats
    dropped: int
    """Neighbours inside the radius that the cap left out."""
    _extent: Extent = field(repr=False)

    def to_sparse(self) -> Any:
        """As `Neighbours.to_sparse`."""
        return self._extent.matrix(*(on_host(array).copy() for array in (self.distances, self.indices, self.offsets)))


@dataclass(frozen=True, eq=False)
class Sample(Result):
    indices: Indices
    """By batch, in the order chosen. A dense batch gives a row for each cloud, padded with -1."""


@dataclass(frozen=True, eq=False)
class Distances(Result):
    values: Floats
    grad_a: Floats | None = None
    grad_b: Floats | None = None


@dataclass(frozen=True, eq=False)
class Walks(Result):
    nodes: Indices
    """Walks × (length + 1), with -1 after a dead end."""
    edges: Indices | None
    """Walks × length, if asked for: each step's column of the graph's `edge_index`."""
    names: Names = field(repr=False)
    """What each node of the graph is called."""

    def named(self) -> list[list[Any]]:
        """Each walk as a list of names, which ends at a dead end."""
        return [self.names[walk[walk >= 0]].tolist() for walk in on_host(self.nodes)]


@dataclass(frozen=True, eq=False)
class Layout(Result):
    pos: Floats
    """Nodes × dim, around the origin."""
    names: Names = field(repr=False)


@dataclass(frozen=True, eq=False)
class Embedding(Result):
    vectors: Floats
    loss: list[float]
    """The mean loss of a true pair and its negatives, after each slice of walks."""
    names: Names = field(repr=False)

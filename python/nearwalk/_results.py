"""What the operators give back. Indices count rows from 0, and -1 stands for none."""

from dataclasses import dataclass, field

from ._arguments import Floats, Indices


@dataclass(frozen=True, eq=False)
class Result:
    device: str
    """Where the work ran: `cpu` or `cuda`."""
    timings_ms: dict[str, float] = field(repr=False)
    """By phase: `prepare`, `upload`, `build`, `query` and `download`."""


@dataclass(frozen=True, eq=False)
class Neighbours(Result):
    """A row for each query, ordered by distance and then by index, and padded with -1 and infinity."""

    indices: Indices
    distances: Floats


@dataclass(frozen=True, eq=False)
class Within(Result):
    """Query `i` has `indices[offsets[i]:offsets[i + 1]]`, ordered by distance and then by index."""

    offsets: Indices
    indices: Indices
    distances: Floats
    dropped: int
    """Neighbours inside the radius that the cap left out."""


@dataclass(frozen=True, eq=False)
class Sample(Result):
    indices: Indices
    """By batch, in the order chosen."""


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


@dataclass(frozen=True, eq=False)
class Layout(Result):
    pos: Floats
    """Nodes × dim, around the origin."""


@dataclass(frozen=True, eq=False)
class Embedding(Result):
    vectors: Floats
    loss: list[float]
    """The mean loss of a true pair and its negatives, after each slice of walks."""

"""node2vec walks and embeddings."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native, _tools
from ._arguments import MOST_ROWS, Device, Indices
from ._results import Embedding, Layout, Walks

MOST_WALKS = 2**64 - 1


class Graph:
    """A graph made ready for walks and for the tools on graphs. `edge_index` is 2 × edges, source over target.

    As in a file, a repeated edge adds its weight, if it has one, whichever end comes first in an undirected graph. Only
    if every edge is listed both ways with equal weights, as in PyTorch Geometric, does each count once.
    """

    def __init__(
        self,
        edge_index: ArrayLike,
        *,
        weights: ArrayLike | None = None,
        num_nodes: int | None = None,
        directed: bool = False,
    ) -> None:
        num_nodes = None if num_nodes is None else check.whole("num_nodes", num_nodes, 0)
        edges = check.edge_list(edge_index, MOST_ROWS if num_nodes is None else num_nodes)
        self.num_nodes = num_nodes or (int(edges.max()) + 1 if edges.size else 0)
        if weights is not None:
            weights = check.contiguous(check.array("weights", weights, "buif", "real numbers"), np.float64)
            check.one_each("weights", weights, edges.shape[1], "edges")
        self._native = _native.Walker(list(edges), weights, self.num_nodes, bool(directed), True)

    communities = _tools.communities
    centrality = _tools.centrality
    components = _tools.components
    path = _tools.path

    @cached_property
    def edge_index(self) -> Indices:
        """The arcs that walks take, sorted by source and target. An undirected edge is two."""
        return self._native.arcs().reshape(2, -1)

    def walks(
        self,
        *,
        p: float = 1.0,
        q: float = 1.0,
        length: int = 80,
        walks_per_node: int = 10,
        starts: ArrayLike | None = None,
        seed: int = 0,
        first: int = 0,
        count: int | None = None,
        edges: bool = False,
        device: Device = "auto",
    ) -> Walks:
        """`walks_per_node` rounds, each with a walk of `length` steps from every start in turn.

        A walk depends only on the seed and its number, so the range from `first` is the same wherever it is made.
        """
        wanted = self._wanted(p, q, length, walks_per_node, starts, seed)
        total = min(len(wanted[4]) * wanted[5], MOST_WALKS)
        first = check.whole("first", first, 0, total)
        count = total - first if count is None else check.whole("count", count, 0, total - first)
        (nodes, taken), (used, timings) = self._native.walks(wanted, (first, first + count), bool(edges), str(device))
        taken = None if taken is None else taken.reshape(count, length)
        return Walks(used, dict(timings), nodes.reshape(count, length + 1), taken)

    def embed(
        self,
        *,
        p: float = 1.0,
        q: float = 1.0,
        length: int = 80,
        walks_per_node: int = 10,
        starts: ArrayLike | None = None,
        seed: int = 0,
        dim: int = 128,
        window: int = 10,
        negatives: int = 5,
        epochs: int = 3,
        device: Device = "auto",
    ) -> Embedding:
        """A vector for each node, by skip-gram with negative sampling on such walks, drawn afresh for each epoch."""
        named = {"dim": dim, "window": window, "negatives": negatives, "epochs": epochs}
        settings = [check.whole(name, value) for name, value in named.items()]
        wanted = self._wanted(p, q, length, walks_per_node, starts, seed)
        vectors, loss, (used, timings) = self._native.embed(wanted, settings, str(device))
        return Embedding(used, dict(timings), vectors, loss)

    def layout(self, *, dim: int = 2, seed: int = 0, device: Device = "auto") -> Layout:
        """A position for each node, in 2 or 3 dimensions, by forces: edges pull, and nodes push apart."""
        dim = check.whole("dim", dim, 2, 3)
        pos, (used, timings) = self._native.layout(dim, check.whole("seed", seed, 0, 2**64 - 1), str(device))
        return Layout(used, dict(timings), np.ascontiguousarray(pos[:, :dim]))

    def _wanted(
        self, p: float, q: float, length: int, walks_per_node: int, starts: ArrayLike | None, seed: int
    ) -> tuple[float, float, int, int, NDArray[np.uint32], int]:
        return (
            check.real("p", p),
            check.real("q", q),
            check.whole("length", length, 0),
            check.whole("seed", seed, 0, 2**64 - 1),
            check.indices("starts", np.arange(self.num_nodes) if starts is None else starts, self.num_nodes),
            check.whole("walks_per_node", walks_per_node, 0, MOST_WALKS),
        )

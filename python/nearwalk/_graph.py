"""Graphs, with their node2vec walks, embeddings and layouts."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cached_property
from operator import indexOf
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _edges, _native, _tools
from ._arguments import Device, Indices, Names
from ._dataset import edges_in_words
from ._homes import Home, at_home, home_of, on_host
from ._results import Embedding, Layout, Walks

MOST_WALKS = 2**64 - 1

#: A `Graph`, or whatever makes one. Most of those types belong to libraries that may not be there.
GraphLike: TypeAlias = Any


class Graph:
    """A graph made ready for walks and for the tools on graphs.

    As in a file, a repeated edge adds its weight, if it has one, whichever end comes first in an undirected graph. Only
    if every edge is listed both ways with equal weights, as in PyTorch Geometric, does each count once. Paths take the
    shortest of repeated edges, and without weights go by a column or an attribute such as `distance`.

    Args:
        data: An `edge_index` of 2 × edges, source over target; pairs of names, or triples with a weight; a data frame
            of edges, or an adjacency matrix as one; a NetworkX graph; a square SciPy sparse matrix; PyTorch
            Geometric's `Data`; or a `Dataset`.
        weights: A number for each edge, the name of a column or of an edge attribute, or `False` for none. By default,
            those that the data calls its weights.
        num_nodes: The size of a graph whose last nodes have no edges.
        names: What each node is called. For named edges, this gives the nodes and their order.
        directed: By default, as a NetworkX graph or a dataset says. A matrix or a `Data` is directed unless it is
            symmetric, and other lists of edges are undirected.
        source: A data frame's column of sources. By default, one of a usual name, or else the first.
        target: Likewise, or else the second.
        edge_index: Another name for `data`.
    """

    def __init__(
        self,
        data: GraphLike = None,
        *,
        weights: ArrayLike | str | bool | None = None,
        num_nodes: int | None = None,
        names: Iterable[Hashable] | None = None,
        directed: bool | None = None,
        source: Hashable = None,
        target: Hashable = None,
        edge_index: ArrayLike | None = None,
    ) -> None:
        if (data is None) == (edge_index is None):
            raise TypeError(f"give data, which is {_edges.ACCEPTED}")
        data = edge_index if data is None else data
        num_nodes = None if num_nodes is None else check.whole("num_nodes", num_nodes, 0)
        if not isinstance(names, Iterable | None):
            raise TypeError(f"names must have a name for each node, but it is {names!r}")
        options = _edges.Options(weights, num_nodes, None if names is None else _edges.objects(names), directed)
        options.source, options.target = source, target
        self._network = _edges.network_of(data, options)
        self._home: Home = home_of(data.edge_index if _edges.is_geometric(data) else data)
        if options.names is not None:
            self._rows = _edges.rows_by_name(options.names)

    communities = _tools.communities
    centrality = _tools.centrality
    components = _tools.components
    path = _tools.path

    @property
    def num_nodes(self) -> int:
        return self._native.node_count

    @cached_property
    def num_edges(self) -> int:
        """An undirected edge counts once."""
        return self._native.edge_count()

    @property
    def directed(self) -> bool:
        return self._native.is_directed

    @cached_property
    def names(self) -> Names:
        """What each node is called, in the order of every result's rows. Without names, that is its row."""
        if self._network.names is not None:
            return self._network.names
        rows = np.arange(self.num_nodes)
        rows.flags.writeable = False
        return rows

    @property
    def edge_weight(self) -> NDArray[np.float64] | None:
        """One for each column of `edge_index`, if there are weights."""
        weights: NDArray[np.float64] | None = at_home(self._native.weights(), self._home)
        return weights

    def __repr__(self) -> str:
        names = "" if self._network.names is None else f", names={check.listed(self.names, 3)}"
        return f"Graph({self.num_nodes:,} nodes, {edges_in_words(self._native)}{names})"

    def __getstate__(self) -> dict[str, Any]:
        return {"_network": self._network, "_home": self._home}

    @cached_property
    def edge_index(self) -> Indices:
        """The arcs that walks take, sorted by source and target. An undirected edge is two."""
        arcs: Indices = at_home(self._native.arcs().reshape(2, -1), self._home)
        return arcs

    def walks(
        self,
        *,
        p: float = 1.0,
        q: float = 1.0,
        length: int = 80,
        walks_per_node: int = 10,
        starts: Iterable[Hashable] | None = None,
        seed: int = 0,
        first: int = 0,
        count: int | None = None,
        edges: bool = False,
        device: Device = "auto",
    ) -> Walks:
        """`walks_per_node` rounds, each with a walk of `length` steps from every start in turn. Starts go by name.

        A walk depends only on the seed and its number, so the range from `first` is the same wherever it is made.
        """
        wanted = self._wanted(p, q, length, walks_per_node, starts, seed)
        total = min(len(wanted[4]) * wanted[5], MOST_WALKS)
        first = check.whole("first", first, 0, total)
        count = total - first if count is None else check.whole("count", count, 0, total - first)
        (nodes, taken), (used, timings) = self._native.walks(wanted, (first, first + count), bool(edges), str(device))
        taken = None if taken is None else at_home(taken.reshape(count, length), self._home)
        return Walks(used, dict(timings), at_home(nodes.reshape(count, length + 1), self._home), taken, self.names)

    def embed(
        self,
        *,
        p: float = 1.0,
        q: float = 1.0,
        length: int = 80,
        walks_per_node: int = 10,
        starts: Iterable[Hashable] | None = None,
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
        return Embedding(used, dict(timings), at_home(vectors, self._home), loss, self.names)

    def layout(
        self,
        *,
        dim: int = 2,
        gravity: float | None = None,
        spacing: float | None = None,
        linlog: bool | None = None,
        unweighted: bool = False,
        seed: int = 0,
        device: Device = "auto",
    ) -> Layout:
        """A position for each node, in 2 or 3 dimensions, by forces: edges pull, and nodes push apart.

        Args:
            gravity: Above 1 the nodes fill a disc more evenly, and below 1 the edges draw them tighter.
            spacing: Scales the distance that close nodes keep from each other.
            linlog: Whether a long edge pulls no harder than a short one. By default, what suits the graph.
            unweighted: Has every edge pull alike.
        """
        dim = check.whole("dim", dim, 2, 3)
        given = (
            None if gravity is None else check.real("gravity", gravity),
            None if spacing is None else check.real("spacing", spacing),
            None if linlog is None else check.flag("linlog", linlog),
            check.flag("unweighted", unweighted),
            check.whole("seed", seed, 0, 2**64 - 1),
        )
        pos, (used, timings) = self._native.layout(dim, given, str(device))
        return Layout(used, dict(timings), at_home(np.ascontiguousarray(pos[:, :dim]), self._home), self.names)

    @property
    def _native(self) -> _native.Walker:
        return self._network.walker

    @cached_property
    def _rows(self) -> dict[Hashable, int]:
        return _edges.rows_by_name(self.names)

    def _row_of(self, argument: str, node: object) -> int:
        """One look along the names is quicker than a table of them."""
        if self._network.names is not None and isinstance(node, str) and "_rows" not in vars(self):
            with suppress(ValueError):
                return indexOf(self.names, node)
        return int(self._rows_of(argument, [node])[0])

    def _rows_of(self, argument: str, nodes: Any) -> NDArray[np.uint32]:
        if isinstance(nodes, str) or not isinstance(nodes, Iterable):
            raise TypeError(f"{argument} must be a list of nodes, but it is {nodes!r}")
        if self._network.names is not None:
            return np.array(_edges.rows_called(argument, on_host(nodes), self._rows), np.uint32)
        try:
            return check.indices(argument, nodes, self.num_nodes)  # type: ignore[arg-type]
        except ValueError as error:
            raise ValueError(f"the graph has no node of that number: {error}") from None

    def _wanted(
        self, p: float, q: float, length: int, walks_per_node: int, starts: object, seed: int
    ) -> tuple[float, float, int, int, NDArray[np.uint32], int]:
        return (
            check.real("p", p),
            check.real("q", q),
            check.whole("length", length, 0),
            check.whole("seed", seed, 0, 2**64 - 1),
            np.arange(self.num_nodes, dtype=np.uint32) if starts is None else self._rows_of("starts", starts),
            check.whole("walks_per_node", walks_per_node, 0, MOST_WALKS),
        )

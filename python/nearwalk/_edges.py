"""Graphs as people hold them, in the engine's form. A library is looked for only among those already imported."""

import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _arguments as check
from . import _native
from ._arguments import MOST_ROWS, Names
from ._columns import columns, is_frame, is_missing, texts

ACCEPTED = (
    "a 2 × E array of integers, pairs of names, a table of edges, a NetworkX graph, a SciPy sparse matrix, "
    "PyTorch Geometric's Data or a Dataset"
)

#: The first columns of a table of listed edges.
_LISTED = ("vertex1", "vertex2", "weight")


class Network(NamedTuple):
    walker: _native.Walker
    names: Names | None


@dataclass
class Options:
    """What was said beside the edges, in the words of `Graph`."""

    weights: Any = None
    num_nodes: int | None = None
    names: Names | None = None
    directed: bool | None = None
    source: Hashable = None
    target: Hashable = None
    weights_keyword: str = "weights"

    def leaves_nodes_open(self) -> bool:
        return self.names is None and self.num_nodes is None


@dataclass
class _Listing:
    """Edges between rows, with what their holder says of them."""

    ends: Any
    weights: Any = None
    num_nodes: int | None = None
    names: Names | None = None
    directed: bool | None = False
    """`None` is undirected only if every edge is there both ways."""
    attributes: dict[Any, Any] = field(default_factory=dict)
    """The edges' other numbers, among which paths look for lengths."""


def is_instance(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def is_networkx(value: object) -> bool:
    return is_instance(value, "networkx", "Graph")


def is_geometric(value: object) -> bool:
    return is_instance(value, "torch_geometric.data", "Data")


def is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(value))


def objects(values: Iterable[Any]) -> Names:
    """Read-only, and one-dimensional even if the values are tuples."""
    array = np.fromiter(values.tolist() if hasattr(values, "tolist") else values, object)
    array.flags.writeable = False
    return array


def network_of(data: Any, options: Options, of_arrays: bool | None = False) -> Network:
    """`of_arrays` is whether a bare `edge_index` is directed, unless the options say."""
    own: Network | None = getattr(data, "_network", None)
    if own is not None and all(value is None for value in (options.weights, options.directed, options.names)):
        _check_count(options.num_nodes, own.walker.node_count)
        return own
    listing = _listing(data, options, of_arrays)
    names = listing.names if options.names is None else options.names
    counts = [count for count in (listing.num_nodes, None if names is None else len(names)) if count is not None]
    if len(set(counts)) > 1:
        raise ValueError(f"names must have one value for each of the {counts[0]} nodes, but it has {counts[1]}")
    count = counts[0] if counts else options.num_nodes
    _check_count(options.num_nodes, count)
    ends = check.edge_list(listing.ends, MOST_ROWS if count is None else count)
    if count is None:
        count = int(ends.max()) + 1 if ends.size else 0

    weights = listing.weights if options.weights is None or isinstance(options.weights, str) else options.weights
    if isinstance(options.weights, str) and weights is None:
        raise ValueError(f"{options.weights_keyword} is {options.weights!r}, but the edges have nothing of that name")
    if weights is not None and weights is not False:
        weights = check.contiguous(check.array(options.weights_keyword, weights, "buif", "real numbers"), np.float64)
        check.one_each(options.weights_keyword, weights, ends.shape[1], "edges")
    else:
        weights = None
    directed = listing.directed if options.directed is None else check.flag("directed", options.directed)
    # Weights that were chosen have no rivals.
    others = {key: it for key, it in listing.attributes.items() if options.weights is None and key not in _LISTED}
    walker = _native.Walker(list(ends), weights, count, directed, True, columns(others, ends.shape[1], lambda: None))
    return Network(walker.listed_as(own.walker) if own is not None and options.weights is None else walker, names)


def _check_count(given: int | None, count: int | None) -> None:
    if given is not None and given != count:
        raise ValueError(f"the graph has {count} nodes, but {given} were expected")


def _listing(data: Any, options: Options, of_arrays: bool | None) -> _Listing:
    if not is_frame(data) and (options.source is not None or options.target is not None):
        raise TypeError("source and target name the columns of a table of edges, and data is no table")
    if hasattr(data, "_network"):
        if data._network is None:
            raise ValueError("data has no edges. If its file holds some, read it with kind='graph'")
        return _of_network(data._network, options)
    if is_networkx(data):
        return _of_networkx(data, options)
    if is_sparse(data):
        return _of_sparse(data)
    if is_geometric(data):
        if data.edge_index is None:
            raise ValueError("data has no edge_index")
        keys = [options.weights] if isinstance(options.weights, str) else ["edge_weight", "weight"]
        weights = next((data[key].reshape(-1) for key in keys if key in data and data.is_edge_attr(key)), None)
        is_column = {key: getattr(data[key], "shape", None) == (data.num_edges,) for key in data.edge_attrs()}
        others = {key: data[key] for key in is_column if is_column[key] and key not in keys}
        return _Listing(data.edge_index, weights, data.num_nodes, directed=None, attributes=others)
    if is_frame(data):
        is_matrix = options.source is None and options.target is None and is_adjacency(data)
        return _of_adjacency(data) if is_matrix else _of_table(data, options)
    if is_edge_index(data):
        return _Listing(data, directed=of_arrays)
    return _of_pairs(data, options)


def _of_network(network: Network, options: Options) -> _Listing:
    walker, names = network
    listing = _Listing(walker.arcs().reshape(2, -1), walker.weights(), walker.node_count, names, walker.is_directed)
    if not isinstance(options.weights, str) or options.weights == "weight":
        return listing
    table = {title: values for _, title, values in _native.Dataset().with_graph(walker).table_columns()}
    if not {"vertex1", "vertex2", options.weights} <= table.keys():
        return replace(listing, weights=None)
    ends, weights = np.stack([table["vertex1"], table["vertex2"]]), table[options.weights]
    if options.directed and not walker.is_directed:
        # Merged first, as the listing may have some edges both ways already.
        chosen = network_of(ends, Options(weights, walker.node_count, weights_keyword=options.weights_keyword))
        return replace(listing, ends=chosen.walker.arcs().reshape(2, -1), weights=chosen.walker.weights())
    return replace(listing, ends=ends, weights=weights)


def _numbers_among(records: Sequence[Mapping[Any, Any]]) -> dict[Any, Any]:
    """The edges' attributes that are all numbers, with NaN where an edge lacks one."""
    keys = dict.fromkeys(key for record in records for key in record if key != "weight")
    found = {key: [record.get(key, np.nan) for record in records] for key in keys}
    kinds = (int, float, np.number, type(None))
    return {key: values for key, values in found.items() if all(isinstance(value, kinds) for value in values)}


def _of_networkx(graph: Any, options: Options) -> _Listing:
    key = options.weights if isinstance(options.weights, str) else "weight"
    both_ways = bool(options.directed) and not graph.is_directed()
    edges = (graph.to_directed(as_view=True) if both_ways else graph).edges(data=True)
    ends: list[Any] = []
    records: list[Any] = []
    for source, target, record in edges:
        ends += source, target
        records.append(record)
    weights = [record.get(key) for record in records]
    if options.leaves_nodes_open():
        options = replace(options, names=objects(graph))
    listing = _numbered(ends, options)
    # As in NetworkX, parallel edges count as a heavier one.
    if any(weight is not None for weight in weights) or graph.is_multigraph() and options.weights is None:
        listing.weights = [1 if weight is None else weight for weight in weights]
    return replace(listing, directed=graph.is_directed(), attributes=_numbers_among(records))


def _of_sparse(matrix: Any) -> _Listing:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"an adjacency matrix must be square, but its shape is {matrix.shape}")
    entries = matrix.tocsr().tocoo()
    # Zeros that only fill a block are no edges.
    kept = entries.data != 0 if matrix.format == "bsr" else ...
    return _of_entries(entries.row[kept], entries.col[kept], entries.data[kept], matrix.shape[0])


def _of_entries(rows: Any, targets: Any, entries: Any, count: int) -> _Listing:
    return _Listing(np.stack([rows, targets]), None if (entries == 1).all() else entries, count, directed=None)


def is_adjacency(frame: Any) -> bool:
    """Whether a data frame of numbers has the same names for its rows as for its columns."""
    index, titles = getattr(frame, "index", ()), list(frame.columns)
    if len(index) != len(titles) or len(titles) < 2 or sorted(texts(index)) != sorted(texts(titles)):
        return False
    if not all(dtype.kind in "buif" for dtype in frame.dtypes):
        return False
    # Two or three edges without titles look the same.
    if len(titles) <= 3 and has_no_titles(frame):
        if np.asarray(frame).diagonal().any():
            return False
        raise ValueError(
            "data could be an adjacency matrix or a table of edges. "
            "Name its rows and columns for the first, or give source=0 and target=1 for the second"
        )
    return True


def _of_adjacency(frame: Any) -> _Listing:
    places = rows_by_name(texts(frame.columns))
    matrix = frame.to_numpy(np.float64, na_value=0)[:, [places[name] for name in texts(frame.index)]]
    rows, targets = matrix.nonzero()
    return replace(_of_entries(rows, targets, matrix[rows, targets], len(matrix)), names=objects(frame.index))


def _of_table(table: Any, options: Options) -> _Listing:
    titles = list(table.columns)
    if len(titles) < 2:
        raise ValueError(f"a table of edges must have two columns or more, but it has {titles}")
    named = titles_by_role(table)
    if (options.source is None) != (options.target is None):
        raise TypeError("give both source and target, or neither")
    source = named.get("source", titles[0]) if options.source is None else options.source
    target = named.get("target", titles[1]) if options.target is None else options.target
    sources, targets = column_of(table, "source", source), column_of(table, "target", target)
    ends = np.stack([sources, targets], axis=1, dtype=None if sources.dtype == targets.dtype else object).ravel()
    if pandas := sys.modules.get("pandas"):
        # Several times quicker than a dictionary.
        codes, met = pandas.factorize(ends, use_na_sentinel=False)
        listing = _numbered(met.tolist(), options, codes)
    else:
        listing = _numbered(ends.tolist(), options)
    weight = options.weights if isinstance(options.weights, str) else named.get("weight")
    if weight is not None and weight not in (source, target):
        listing.weights = column_of(table, options.weights_keyword, weight)
    others = [title for title in titles if title not in (source, target, weight) and titles.count(title) == 1]
    listing.attributes = {title: table[title] for title in others if np.asarray(table[title][:1]).dtype.kind in "iuf"}
    return listing


def titles_by_role(frame: Any) -> dict[str, Any]:
    titles = list(frame.columns)
    return dict(zip(_native.roles_by_name([str(title) for title in titles]), titles, strict=True))


def has_no_titles(frame: Any) -> bool:
    return is_instance(frame.columns, "pandas", "RangeIndex")


def column_of(table: Any, keyword: str, title: Hashable) -> NDArray[Any]:
    if title not in list(table.columns):
        raise ValueError(f"{keyword} must name a column among {check.listed(table.columns)}, but it is {title!r}")
    return np.asarray(table[title])


def is_edge_index(data: Any) -> bool:
    if hasattr(data, "dtype"):
        return getattr(data.dtype, "kind", "i") not in "USOT"
    if not isinstance(data, Sequence) or isinstance(data, str) or len(data) != 2:
        return False
    if all(hasattr(row, "dtype") for row in data):
        return is_edge_index(data[0])
    try:
        rows = np.asarray(data)
    except ValueError:
        return False
    if rows.ndim != 2 or rows.dtype.kind not in "iuf":
        return False
    could_be_edges = isinstance(data, list) and all(type(row) is tuple for row in data) and rows.shape[1] in (2, 3)
    if rows.dtype.kind == "f":
        return not could_be_edges
    if could_be_edges and not np.array_equal(rows, rows.T):
        raise ValueError(
            f"{data} could be two edges, or the sources over the targets. "
            "Wrap it in iter() for the first, or in numpy.array() for the second"
        )
    return True


def _of_pairs(data: Any, options: Options) -> _Listing:
    if not isinstance(data, Iterable) or isinstance(data, str | bytes | dict):
        raise TypeError(f"a graph must be {ACCEPTED}, but it is {type(data).__name__}")
    edges = data.tolist() if isinstance(data, np.ndarray) else list(data)
    if len(edges) == 2 and all(hasattr(row, "dtype") or isinstance(row, list) and len(row) > 3 for row in edges):
        # The sources' names over the targets'.
        if len(edges[0]) != len(edges[1]):
            raise ValueError(f"there are {len(edges[0])} sources, but {len(edges[1])} targets")
        edges = list(zip(*map(objects, edges), strict=True))
    for edge in edges:
        if not isinstance(edge, tuple | list) or len(edge) not in (2, 3) or len(edge) != len(edges[0]):
            raise ValueError(f"the edges must all be pairs of names, or all have a weight too, but one is {edge!r}")
    listing = _numbered([name for edge in edges for name in edge[:2]], options)
    if edges and len(edges[0]) == 3:
        listing.weights = [edge[2].get("weight", 1) if isinstance(edge[2], Mapping) else edge[2] for edge in edges]
        if all(isinstance(edge[2], Mapping) for edge in edges):
            listing.attributes = _numbers_among([edge[2] for edge in edges])
    return listing


def _numbered(ends: list[Any], options: Options, codes: Any = ...) -> _Listing:
    """`ends[codes]` has each edge's two names in turn. Nodes that are not given come in that order, or by number."""
    try:
        met = list(dict.fromkeys(ends))
    except TypeError as error:
        raise TypeError(f"a node's name must be hashable: {error}") from None
    if any(map(is_missing, met)):
        raise ValueError("an edge lacks one of its ends. Drop such edges first")
    names = options.names
    if options.leaves_nodes_open():
        names = objects(sorted(met) if all(isinstance(name, int | np.integer) for name in met) else met)
    rows = rows_by_name(range(options.num_nodes or 0) if names is None else names)
    try:
        numbered = np.fromiter(map(rows.__getitem__, ends), np.int64, len(ends))
    except KeyError as name:
        raise ValueError(f"an edge names the node {name}, which is not among the rows. List them in names=") from None
    return _Listing(numbered[codes].reshape(-1, 2).T, num_nodes=len(rows), names=names)


def rows_by_name(names: Sequence[Any] | Names) -> dict[Hashable, int]:
    rows = dict(zip(names, range(len(names)), strict=True))
    if len(rows) < len(names):
        twice = next(name for row, name in enumerate(names) if rows[name] != row)
        raise ValueError(f"names must all differ, but it has {twice!r} twice")
    return rows


def rows_called(argument: str, wanted: Iterable[Any], rows: Mapping[Hashable, int]) -> list[int]:
    """A file's nodes are named by text, so `7` finds `"7"` too."""
    found = []
    for name in wanted:
        if not isinstance(name, Hashable) or (row := rows.get(name, rows.get(str(name)))) is None:
            raise ValueError(f"{argument}: no node or row is called {name!r}. The names are {check.listed(rows)}")
        found.append(row)
    return found

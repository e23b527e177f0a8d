"""Takes a dataset's parts out of whatever holds them, checks them against each other, and joins them."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments as check
from . import _edges, _native
from ._arguments import Names
from ._columns import columns, has_categories, in_order, is_frame, own_names, texts
from ._edges import Options, column_of, objects
from ._homes import on_host
from ._results import Embedding, Layout


@dataclass
class Parts:
    """As the keywords of `Dataset` have them."""

    positions: Any = None
    features: Any = None
    feature_names: list[str] | None = None
    names: Any = None
    edge_index: Any = None
    edge_weight: Any = None
    num_nodes: int | None = None
    directed: bool | None = None
    faces: Any = None
    attributes: dict[Any, Any] = field(default_factory=dict)
    crs: str | None = None
    axes: list[str] | None = None
    """The titles of the positions' columns."""

    def over(self, own: "Parts") -> "Parts":
        given = {part.name: value for part in fields(self) if (value := getattr(self, part.name)) is not None}
        given["attributes"] = own.attributes | self.attributes
        return replace(own, **given)


def assemble(data: Any, given: Parts, positions_keyword: str = "positions") -> _native.Dataset:
    """What is `given` takes the place of what `data` has. All of it is copied, but for a dataset's own parts."""
    base = getattr(data, "_native", None)
    if isinstance(base, _native.Dataset):
        return _joined(base, given, positions_keyword, holds_rows=False)
    parts = given if data is None else _with_parts_of(data, given, positions_keyword)
    if parts.positions is None and parts.features is None and parts.edge_index is None:
        raise TypeError(f"there must be data, {positions_keyword}, features or edge_index")
    return _joined(_native.Dataset(), parts, positions_keyword, holds_rows=parts.edge_index is data)


def cloud_of(frame: Any) -> _native.Dataset | None:
    """The cloud in a data frame whose titles name its axes."""
    roles = _edges.titles_by_role(frame)
    if not (axes := [roles[axis] for axis in "xyz" if axis in roles]):
        return None
    if axes != list(frame.columns):
        _note(f"Took {check.listed(axes)} for the coordinates. For all columns as they stand, give an array.")
    parts = Parts(positions=axes)
    if "nx" in roles:
        parts.attributes = {name: np.asarray(frame[roles[name]]) for name in ("nx", "ny", "nz")}
    return assemble(frame, parts)


def is_array(data: Any) -> bool:
    """Whether it is only rows of numbers."""
    holders = (is_frame, _edges.is_networkx, _edges.is_geometric, _edges.is_sparse, _has_named_pairs)
    return not (hasattr(data, "_native") or isinstance(data, Embedding | Layout) or any(test(data) for test in holders))


def _has_named_pairs(data: Any) -> bool:
    first = data[0] if isinstance(data, list) and data else None
    return isinstance(first, tuple | list) and len(first) in (2, 3) and isinstance(first[0], str)


def _with_parts_of(data: Any, given: Parts, positions_keyword: str) -> Parts:
    if is_array(data):
        if _edges.is_instance(data, "torch_geometric.data", "HeteroData"):
            raise TypeError("data has several kinds of node. Give data.to_homogeneous()")
        if not (hasattr(data, "__array__") or isinstance(data, list | tuple)):
            accepted = "a Dataset, an array, a data frame, a graph, an embedding or a layout"
            raise TypeError(f"data must be {accepted}, but it is {type(data).__name__}")
        rows = check.rows("data", data)
        part = "positions" if rows.shape[1] in (2, 3) else "features"
        if getattr(given, part) is not None:
            raise TypeError(f"data is the {part}, so they cannot be given again")
        return given.over(Parts(positions=rows) if part == "positions" else Parts(features=rows))
    if is_frame(data):
        return _of_frame(data, given, positions_keyword)
    if _edges.is_networkx(data):
        return given.over(_of_networkx(data))
    if _edges.is_geometric(data):
        return given.over(_of_geometric(data))
    if isinstance(data, Embedding):
        return given.over(Parts(features=data.vectors, names=data.names))
    if isinstance(data, Layout):
        return given.over(Parts(positions=data.pos, names=data.names))
    return given.over(Parts(edge_index=data))


def _of_frame(frame: Any, given: Parts, positions_keyword: str) -> Parts:
    """Positions, features and names may be given as the titles of columns."""
    titles = list(frame.columns)
    if len(set(titles)) < len(titles):
        raise ValueError(f"the columns of data must have different names, but they are {check.listed(titles)}")
    roles = _edges.titles_by_role(frame)
    positions, features = _titles(given.positions), _titles(given.features)
    if given.positions is None and given.features is None:
        # Rows that are only counted are features, even where they are as many as the columns.
        if given.edge_index is None and not _edges.has_no_titles(frame) and _edges.is_adjacency(frame):
            _note("Took it for an adjacency matrix, as its rows and columns have the same names. Or give features=.")
            return given.over(Parts(edge_index=frame))
        positions = [roles[axis] for axis in "xyz" if axis in roles] or None
        features = [title for title in titles if _holds_vectors(frame[title])][:1] or None
        if "source" in roles and features is None and given.edge_index is None:
            taken = [roles.get(role) for role in ("source", "target", "weight")]
            if others := [title for title in titles if title not in taken and title != str(given.edge_weight)]:
                _note(f"Took the rows for edges, and not {check.listed(others)} for features. Or give features=.")
            return given.over(Parts(edge_index=frame))
        if positions is None and features is None:
            features = _feature_columns(frame, titles)
    names = [given.names] if isinstance(given.names, str) else []
    used = {*(positions or ()), *(features or ()), *names}
    rest = {title: frame[title] for title in titles if title not in used}
    if vectors := [title for title, column in rest.items() if _holds_vectors(column)]:
        _note(f"Left out the columns of vectors that are not the features: {check.listed(vectors)}.")
    # The frame's own columns are in its order already, whatever the rows are called.
    own = {title: getattr(column, "array", column) for title, column in rest.items() if title not in vectors}
    parts = given.over(Parts(names=own_names(frame), attributes=own))
    if positions:
        parts.positions, parts.axes = _side_by_side(frame, positions_keyword, positions), texts(positions)
    if features:
        parts.features, parts.feature_names = _side_by_side(frame, "features", features), texts(features)
    if names:
        parts.names = column_of(frame, "names", names[0])
    return parts


def _titles(value: Any) -> list[Any] | None:
    if isinstance(value, str):
        return [value]
    is_flat = isinstance(value, list | tuple | range) or getattr(value, "ndim", None) == 1
    return list(value) if is_flat and len(value) and np.ndim(next(iter(value))) == 0 else None


def _holds_vectors(column: Any) -> bool:
    first = next(iter(column), None)
    if not (isinstance(first, list) or hasattr(first, "__array__")):
        return False
    vector = np.asarray(on_host(first))
    return vector.ndim == 1 and len(vector) > 1 and vector.dtype.kind in "iuf"


def _feature_columns(frame: Any, titles: list[Any]) -> list[Any]:
    """Beside floats, whole numbers are most often labels or ids."""
    plain = [title for title in titles if not has_categories(frame[title])]
    kinds = {title: np.asarray(frame[title][:1]).dtype.kind for title in plain}
    floats, whole = ([title for title in plain if kinds[title] in wanted] for wanted in ("f", "iu"))
    if not floats and not whole:
        raise ValueError(f"data has no columns of numbers among {check.listed(titles)}. If it lists edges, use Graph")
    if floats and whole:
        _note(f"Took the columns of floats for the features, and not {check.listed(whole)}. Choose with features=.")
    return floats or whole


def _side_by_side(frame: Any, keyword: str, titles: list[Any]) -> Any:
    if unknown := set(titles).difference(frame.columns):
        column_of(frame, keyword, unknown.pop())
    if len(titles) == 1 and _holds_vectors(frame[titles[0]]):
        return [np.asarray(on_host(vector)) for vector in frame[titles[0]]]
    return np.column_stack([np.asarray(frame[title]) for title in titles])


def _of_networkx(graph: Any) -> Parts:
    nodes = [values for _, values in graph.nodes(data=True)]
    keys = dict.fromkeys(key for values in nodes for key in values)
    attributes = {key: objects(values.get(key) for values in nodes) for key in keys}
    is_placed = "pos" in attributes and all(np.shape(place) in ((2,), (3,)) for place in attributes["pos"])
    positions = list(attributes.pop("pos")) if is_placed else None
    return Parts(positions=positions, edge_index=graph, attributes=attributes)


def _of_geometric(data: Any) -> Parts:
    parts = Parts(features=data.x, edge_index=None if data.edge_index is None else data)
    if data.x is not None and data.x.dim() == 1:
        parts.features = data.x[:, None]
    parts.positions = data.pos
    if "face" in data:
        parts.faces = data.face.T
    for key in data.node_attrs():
        shape = tuple(np.shape(data[key]))[1:]
        if key not in ("x", "pos") and (shape in ((), (1,)) or shape == (3,) and _native.triple_names(key)):
            parts.attributes[key] = data[key]
    return parts


def _note(text: str) -> None:
    logging.getLogger("nearwalk").warning("nearwalk: %s", text)


def _joined(dataset: _native.Dataset, parts: Parts, positions_keyword: str, holds_rows: bool) -> _native.Dataset:
    """`holds_rows` is whether the edges' holder decides which rows there are."""
    if parts.names is not None and (isinstance(parts.names, str) or not hasattr(parts.names, "__len__")):
        raise TypeError(f"names must have a name for each row, but it is {parts.names!r}")
    names = None if parts.names is None else objects(parts.names)
    matrices = {positions_keyword: parts.positions, "features": parts.features}
    matrices = {
        keyword: rows if isinstance(rows, Mapping) else check.matrix(keyword, rows)
        for keyword, rows in matrices.items()
        if rows is not None
    }
    is_blank = all(part is None for part in (dataset.positions(), dataset.features(), dataset.graph()))
    counts = {} if is_blank else {"data": len(dataset)}
    counts |= {keyword: len(rows) for keyword, rows in matrices.items() if not isinstance(rows, Mapping)}
    counts |= {} if names is None else {"names": len(names)}
    counts |= {} if parts.num_nodes is None else {"num_nodes": check.whole("num_nodes", parts.num_nodes, 0)}

    edges = parts.edge_index
    if edges is None and (parts.directed is not None or parts.edge_weight is not None):
        if (walker := dataset.graph()) is None:
            raise TypeError("edge_weight and directed need edge_index")
        edges = _Holder(_edges.Network(walker, None))
    if edges is not None:
        count = None if holds_rows and parts.num_nodes is None else _agreed(counts)
        if count is None and not holds_rows and _edges.is_edge_index(edges):
            count = _node_count(edges, parts.attributes)
        known = dataset.names() if names is None else names
        options = Options(parts.edge_weight, count, known, parts.directed, weights_keyword="edge_weight")
        walker, names = _edges.network_of(edges, options, of_arrays=None)
        counts["the graph"] = walker.node_count
        dataset = dataset.with_graph(walker)
    if (count := _agreed(counts)) is None:
        raise TypeError(f"{next(iter(matrices))} goes by name, so there must be names or a graph")
    # Names are what tells a graph from a cloud that has edges.
    is_graph = edges is not None and parts.positions is None and dataset.positions() is None
    if names is not None or is_graph:
        dataset = dataset.with_names(list(map(str, range(count))) if names is None else texts(names))

    for keyword, rows in matrices.items():
        values = _by_name(keyword, rows, count, dataset.names()) if isinstance(rows, Mapping) else rows
        if keyword == "features":
            titles = parts.feature_names if len(parts.feature_names or ()) == values.shape[1] else None
            dataset = dataset.with_features(values, True, titles)
        elif values.shape[1] in (2, 3):
            dataset = dataset.with_positions(values, True)
        else:
            raise ValueError(f"{keyword} must have 2 or 3 columns, but its shape is {values.shape}; use features=")
    if parts.crs is not None:
        dataset = dataset.with_crs(None if parts.crs == "none" else parts.crs)
    elif parts.axes is not None:
        dataset = dataset.with_axes([*parts.axes, "", ""][:3])
    if parts.faces is not None:
        if dataset.positions() is None:
            raise TypeError(f"faces needs {positions_keyword}")
        dataset = dataset.with_triangles(check.triangles(parts.faces, count))
    return dataset.with_attributes(columns(parts.attributes, count, dataset.names))


@dataclass
class _Holder:
    _network: _edges.Network


def _agreed(counts: dict[str, int]) -> int | None:
    first = next(iter(counts), None)
    for keyword, count in counts.items():
        if first is not None and count != counts[first]:
            raise ValueError(f"{keyword} has {count} rows, but {first} has {counts[first]}")
    return None if first is None else counts[first]


def _by_name(keyword: str, rows: Mapping[Any, Any], count: int, names: Names | None) -> NDArray[Any]:
    if len(rows) != count:
        raise ValueError(f"{keyword} must have each of the {count} nodes, but it has {len(rows)}")
    return check.matrix(keyword, in_order(keyword, rows, count, names))


def _node_count(edge_index: Any, attributes: dict[Any, Any]) -> int:
    """A graph by itself may end in nodes that have no edges, which only its attributes show."""
    ends = check.edge_list(edge_index, check.MOST_ROWS)
    joined = int(ends.max()) + 1 if ends.size else 0
    lengths = {key: len(values) for key, values in attributes.items() if hasattr(values, "__len__")}
    for key, length in lengths.items():
        if length == ends.shape[1] and length > joined:
            raise ValueError(
                f"{key} has a value for each of the {length} edges, but attributes belong to nodes. "
                f"Weights go in edge_weight=; if there are {length} nodes too, give num_nodes="
            )
    return max([joined, *lengths.values()])

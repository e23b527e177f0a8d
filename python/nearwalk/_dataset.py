"""What one file holds."""

import copyreg
from collections.abc import Iterator, Mapping, MutableMapping
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _arguments as check
from . import _native
from ._arguments import Floats, Indices, Names
from ._columns import ColumnLike, columns, is_frame
from ._edges import Network
from ._parts import Parts, assemble, cloud_of


class Dataset:
    """Rows with any of positions, features, names, attributes, edges and faces, and their file's header.

    Its arrays are read-only, since copies of a dataset share them. Assign to `positions`, `features`, `crs` or
    `attributes[name]` to change it. `data[rows]` has the rows of a mask, a slice or a list of indices, with the edges
    and faces among them.

    Args:
        data: An array of positions, or of features unless it has 2 or 3 columns; a data frame; PyTorch Geometric's
            `Data`; a NetworkX graph, a sparse matrix or a `Graph`; an embedding or a layout; or another dataset. The
            keywords take the place of its parts.
        positions: N × 2 or N × 3, the titles of a data frame's columns, or a mapping from names.
        features: N × D, or likewise.
        names: What each row is called, or the title of a column.
        edge_index: 2 × E rows, or whatever else makes a `Graph`.
        edge_weight: A number for each edge.
        num_nodes: The size of a graph whose last nodes have no edges.
        directed: Without it, an `edge_index` is undirected only if it has every edge both ways.
        faces: Triangles, F × 3.
        crs: A code such as `EPSG:32632`, WKT, or `none`. Columns called `lon` and `lat` are otherwise degrees.
        attributes: Columns of numbers, text or categories, each by row or as a mapping from names. `normals` and
            `colors` may have three columns.
    """

    def __init__(
        self,
        data: object = None,
        /,
        *,
        positions: object = None,
        features: object = None,
        names: object = None,
        edge_index: object = None,
        edge_weight: ArrayLike | str | None = None,
        num_nodes: int | None = None,
        directed: bool | None = None,
        faces: ArrayLike | None = None,
        crs: str | None = None,
        attributes: Mapping[str, ColumnLike] | None = None,
    ) -> None:
        parts = Parts(positions, features, None, names, edge_index, edge_weight, num_nodes, directed, faces)
        parts.attributes = check.mapping("attributes", attributes)
        parts.crs = check.text("crs", crs)
        self._native = assemble(data, parts)

    @classmethod
    def _of(cls, native: _native.Dataset) -> "Dataset":
        dataset = cls.__new__(cls)
        dataset._native = native
        return dataset

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self)._of, (self._native,)

    def __len__(self) -> int:
        return len(self._native)

    @property
    def kind(self) -> str:
        """What it mainly is: `cloud`, `graph` or `features`."""
        return self._native.kind()

    @property
    def positions(self) -> Floats | None:
        """N × 2 or N × 3, in the file's own coordinates and precision."""
        return self._native.positions()

    @positions.setter
    def positions(self, value: ArrayLike) -> None:
        self._native = assemble(self, Parts(positions=check.rows("positions", value)))

    @property
    def features(self) -> Floats | None:
        """N × D."""
        return self._native.features()

    @features.setter
    def features(self, value: ArrayLike) -> None:
        self._native = assemble(self, Parts(features=check.rows("features", value)))

    @property
    def feature_names(self) -> list[str] | None:
        """What each column of the features is called."""
        return self._native.feature_names()

    @property
    def names(self) -> Names | None:
        """What each row is called, as text."""
        return self._names

    @property
    def attributes(self) -> "Attributes":
        """Every other column, by name and in the file's order."""
        return Attributes(self)

    @property
    def edge_index(self) -> Indices | None:
        """2 × arcs, sorted by source and target. An undirected edge is two."""
        return self._arcs

    @property
    def edge_weight(self) -> NDArray[np.float64] | None:
        """One for each column of `edge_index`."""
        return None if self._network is None else self._network.walker.weights()

    @property
    def directed(self) -> bool:
        return self._network is not None and self._network.walker.is_directed

    @property
    def faces(self) -> Indices | None:
        """A mesh's faces as triangles, F × 3."""
        corners = self._native.triangles()
        return None if corners is None else corners.reshape(-1, 3)

    @property
    def tables(self) -> dict[str, dict[str, NDArray[Any]]]:
        """The columns of what the file listed beside its rows, such as `face` and `edge`."""
        tables: dict[str, dict[str, NDArray[Any]]] = {}
        for table, title, values in self._native.table_columns():
            tables.setdefault(table, {})[title] = values
        return tables

    @property
    def crs(self) -> str | None:
        """The coordinate system, as a code or as WKT. Setting it moves no point; `to_crs` does."""
        return self._native.crs()

    @crs.setter
    def crs(self, value: str | None) -> None:
        self._native = self._native.with_crs(check.text("crs", value))

    def to_crs(self, crs: str) -> "Dataset":
        """The cloud reprojected into another system on the same datum."""
        return self._of(self._native.reprojected(str(crs)))

    def __getitem__(self, rows: ArrayLike | slice) -> "Dataset":
        if isinstance(rows, str):
            raise TypeError(f"a dataset is indexed by rows. For a column, use .attributes[{rows!r}]")
        chosen = check.selection(
            "rows", np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows, len(self)
        )
        has_links = self._native.graph() is not None or self._native.has_tables()
        if has_links and np.bincount(chosen).max(initial=0) > 1:
            raise ValueError("rows must all differ, since the dataset has edges or faces")
        return self._of(self._native.select(chosen))

    def __iter__(self) -> Iterator[Any]:
        raise TypeError("a dataset is not iterable. Use its positions, features, names or attributes")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """The features of a table of features, and otherwise the positions."""
        rows = self.features if self.kind == "features" or self.positions is None else self.positions
        if rows is None:
            raise TypeError("the dataset is a graph, with neither positions nor features")
        return np.array(rows, dtype) if copy else np.asarray(rows, dtype)

    def __repr__(self) -> str:
        matrices = {"positions": self.positions, "features": self.features}
        parts = [self.kind, f"{len(self):,} rows"]
        parts += [f"{title}={rows.shape[1]}×{rows.dtype}" for title, rows in matrices.items() if rows is not None]
        if walker := self._native.graph():
            parts.append(edges_in_words(walker))
        if crs := self.crs:
            parts.append(f"crs={crs if len(crs) <= 40 else crs[:39] + '…'!r}")
        if self.attributes:
            parts.append(f"attributes={check.listed(self.attributes)}")
        return f"Dataset({', '.join(parts)})"

    # Names and edges are never assigned, so these stay true.
    @cached_property
    def _names(self) -> Names | None:
        return self._native.names()

    @cached_property
    def _network(self) -> Network | None:
        walker = self._native.graph()
        return None if walker is None else Network(walker, self.names)

    @cached_property
    def _arcs(self) -> Indices | None:
        if (walker := self._native.graph()) is None:
            return None
        arcs = walker.arcs()
        arcs.flags.writeable = False
        return arcs.reshape(2, -1)


class Attributes(MutableMapping[str, NDArray[Any]]):
    """A dataset's columns. Text, and a list for each row, come as arrays of objects."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    def __getitem__(self, name: str) -> NDArray[Any]:
        if (values := self._dataset._native.attribute(str(name))) is None:
            raise no_attribute(name, self)
        return values

    def __setitem__(self, name: str, value: ColumnLike) -> None:
        dataset = self._dataset
        dataset._native = dataset._native.with_attributes(columns({name: value}, len(dataset), lambda: dataset.names))

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise no_attribute(name, self)
        self._dataset._native = self._dataset._native.without_attribute(name)

    def __contains__(self, name: object) -> bool:
        return name in self._dataset._native.attribute_names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._dataset._native.attribute_names())

    def __len__(self) -> int:
        return len(self._dataset._native.attribute_names())

    def __repr__(self) -> str:
        return f"Attributes({list(self)})"


Points: TypeAlias = ArrayLike | Dataset


def no_attribute(name: str, known: Mapping[str, Any]) -> KeyError:
    return KeyError(f"there is no attribute called {name!r}, only {list(known)}")


def edges_in_words(walker: _native.Walker) -> str:
    weighted = "" if walker.weights() is None else " weighted"
    return f"{walker.edge_count():,} {'directed' if walker.is_directed else 'undirected'}{weighted} edges"


def by_titles(points: Points) -> Points:
    """A data frame that names its axes is a dataset. Anything else stays as it is."""
    cloud = cloud_of(points) if is_frame(points) else None
    return points if cloud is None else Dataset._of(cloud)


def borrowing(argument: str, points: Points) -> _native.Dataset:
    """For the length of one call: an array is read where it lies."""
    if isinstance(points := by_titles(points), Dataset):
        return points._native
    rows, empty = check.matrix(argument, points), _native.Dataset()
    return empty.with_positions(rows, False) if rows.shape[1] in (2, 3) else empty.with_features(rows, False, None)


def batch_ids(argument: str, batch: ArrayLike | None, splits: ArrayLike | None, points: object, count: int) -> Any:
    """From an integer for each row, the name of one of a dataset's attributes, or row splits."""
    prefix = argument.removesuffix("batch")
    if splits is not None:
        if batch is not None:
            raise ValueError(f"give {argument} or {prefix}splits, but not both")
        return check.ids_of_splits(f"{prefix}splits", splits, count)
    if isinstance(batch, str):
        known = points.attributes if isinstance(points, Dataset) else {}
        if batch not in known:
            raise ValueError(f"{argument} must name an attribute among {check.listed(known)}, but it is {batch!r}")
        batch = known[batch]
        if batch.dtype.kind == "f" and (batch == np.floor(batch)).all():
            batch = batch.astype(np.int64)
    return check.batch_ids(argument, batch, count, "queries" if prefix else "points")


def _unpack(packed: bytes) -> _native.Dataset:
    return _native.Dataset.unpack(packed)


def _graph_of(dataset: _native.Dataset) -> Any:
    return dataset.graph()


copyreg.pickle(_native.Dataset, lambda dataset: (_unpack, (dataset.pack(),)))
copyreg.pickle(_native.Walker, lambda walker: (_graph_of, (_native.Dataset().with_graph(walker),)))

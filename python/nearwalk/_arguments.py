"""Checks arguments, names them in its errors, and puts arrays in the form that the engine takes."""

import numbers
import operator
import os
from collections.abc import Iterable
from itertools import islice
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _integers
from ._homes import on_host

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.int64]
Names: TypeAlias = NDArray[Any]
Device: TypeAlias = Literal["auto", "cpu", "cuda"]
Metric: TypeAlias = Literal["l2", "l1", "cosine", "dot", "euclidean", "manhattan", "cityblock"]

MOST_ROWS = 2**31 - 1
#: As SciPy and scikit-learn call them.
_METRICS = {"euclidean": "l2", "manhattan": "l1", "cityblock": "l1"}


def array(name: str, value: ArrayLike, kinds: str, holding: str) -> NDArray[Any]:
    """`kinds` are NumPy's letters for the types that will do."""
    try:
        values = np.asarray(on_host(value))
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(f"{name} must be an array of {holding}: {error}") from error
    # An empty list has no type of its own.
    if values.dtype.kind not in kinds and values.size > 0:
        raise TypeError(f"{name} must hold {holding}, but its type is {values.dtype}")
    return values


def rows(name: str, value: ArrayLike) -> NDArray[Any]:
    values = array(name, value, "buif", "real numbers")
    if values.ndim != 2 or values.shape[1] == 0:
        raise ValueError(f"{name} must have the shape (rows, dimensions), but its shape is {values.shape}")
    return values


def matrix(name: str, value: ArrayLike, origin: NDArray[np.float64] | None = None) -> Floats:
    """Rows of floats, less `origin`: in 32 bits where those hold every value of the type, and otherwise in 64."""
    values = _integers.moved(name, rows(name, value), origin)
    return contiguous(values, np.float32 if np.can_cast(values.dtype, np.float32) else np.float64)


def contiguous(values: NDArray[Any], dtype: type[np.generic]) -> NDArray[Any]:
    return np.require(values, dtype, ["C_CONTIGUOUS", "ALIGNED"])


def one_each(name: str, values: NDArray[Any], count: int, of: str) -> None:
    if values.shape != (count,):
        raise ValueError(f"{name} must have one value for each of the {count} {of}, but its shape is {values.shape}")


def batch_ids(name: str, value: ArrayLike | None, count: int, of: str) -> Indices | None:
    if value is None:
        return None
    values = array(name, value, "bui", "integers")
    one_each(name, values, count, of)
    return contiguous(values, np.int64)


def ids_of_splits(name: str, value: ArrayLike, count: int) -> Indices:
    """Each row's batch, from 0."""
    splits = array(name, value, "ui", "integers").astype(np.int64)
    if splits.ndim != 1 or len(splits) == 0 or splits[0] != 0 or splits[-1] != count or (np.diff(splits) < 0).any():
        raise ValueError(f"{name} must ascend from 0 to the {count} rows, but it is {splits}")
    return np.repeat(np.arange(len(splits) - 1, dtype=np.int64), np.diff(splits))


def selection(name: str, value: ArrayLike, count: int) -> NDArray[np.uint32]:
    """The rows that a mask or some indices pick."""
    values = array(name, value, "bui", "indices or a mask")
    if values.dtype == bool:
        one_each(name, values, count, "rows")
        return np.flatnonzero(values).astype(np.uint32)
    return indices(name, values, count)


def indices(name: str, value: ArrayLike, limit: int, dimensions: int = 1) -> NDArray[np.uint32]:
    """Whole numbers from 0 to below `limit`."""
    values = array(name, value, "ui", "integers")
    if values.ndim != dimensions:
        raise ValueError(f"{name} must be {dimensions}-dimensional, but its shape is {values.shape}")
    for extreme in (values.min(), values.max()) if values.size else ():
        if not 0 <= extreme < limit:
            raise ValueError(f"{name} must be from 0 to below {limit}, but it holds {extreme}")
    return contiguous(values, np.uint32)


def edge_list(value: ArrayLike, limit: int) -> NDArray[np.uint32]:
    edges = indices("edge_index", value, limit, 2)
    if len(edges) != 2:
        raise ValueError(f"edge_index must have the shape (2, edges), but its shape is {edges.shape}")
    return edges


def triangles(faces: ArrayLike, vertices: int) -> NDArray[np.uint32]:
    """Their corners, end to end."""
    corners = np.asarray(on_host(faces))
    if corners.ndim != 2 or corners.shape[1] != 3 or len(corners) == 0 or corners.dtype.kind not in "iu":
        found = f"{corners.dtype} of shape {corners.shape}"
        raise ValueError(f"faces must be one or more rows of 3 integers, but it is {found}")
    if corners.min() < 0 or corners.max() >= vertices:
        raise ValueError(f"faces must name rows of the mesh, from 0 to {vertices - 1}")
    return contiguous(corners, np.uint32).ravel()


def whole(name: str, value: int, least: int = 1, most: int = MOST_ROWS) -> int:
    try:
        value = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, but it is {value!r}") from None
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, but it is {value}")
    return value


def real(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, but it is {value!r}")
    return float(value)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, but it is {value!r}")
    return bool(value)


def text(name: str, value: object) -> str | None:
    if not isinstance(value, str | None):
        raise TypeError(f"{name} must be a string, but it is {value!r}")
    return value


def metric(value: object) -> str:
    return _METRICS.get(str(value), str(value))


def path(name: str, value: Any) -> str:
    try:
        return os.fsdecode(value)
    except TypeError:
        raise TypeError(f"{name} must be a string or a Path, but it is {type(value).__name__}") from None


def mapping(name: str, value: Any) -> dict[Any, Any]:
    if value is not None and not hasattr(value, "items"):
        raise TypeError(f"{name} must map names to columns, but it is {type(value).__name__}")
    return {} if value is None else dict(value.items())


def listed(values: Iterable[Any], most: int = 8) -> str:
    """The first few, for a message."""
    first = [repr(value) for value in islice(values, most + 1)]
    return f"[{', '.join(first[:most] + ['…'] * (len(first) > most))}]"

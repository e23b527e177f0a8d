"""Checks arguments, names them in its errors, and puts arrays in the form that the engine takes."""

import numbers
import operator
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _integers

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.int64]
Device: TypeAlias = Literal["auto", "cpu", "cuda"]
Metric: TypeAlias = Literal["l2", "l1", "cosine", "dot"]

MOST_ROWS = 2**31 - 1


def array(name: str, value: ArrayLike, kinds: str, holding: str) -> NDArray[Any]:
    """`kinds` are NumPy's letters for the types that will do."""
    try:
        values = np.asarray(value)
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

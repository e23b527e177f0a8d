"""Columns as people hold them, in the form of attributes: numbers that keep their type, or text."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._arguments import Names

#: A value for each row, or values by the rows' names.
ColumnLike: TypeAlias = ArrayLike | Mapping[Any, Any]
Column: TypeAlias = tuple[str, NDArray[Any] | list[str]]


def is_frame(value: object) -> bool:
    """A data frame of pandas, or of any library that has its ways."""
    return hasattr(value, "columns") and hasattr(value, "__getitem__")


def has_categories(column: object) -> bool:
    return hasattr(getattr(column, "dtype", None), "categories") and hasattr(getattr(column, "cat", column), "codes")


def is_missing(value: Any) -> bool:
    try:
        return value is None or not isinstance(value, np.ndarray) and bool(value != value)
    except TypeError:
        # pandas' NA is neither true nor false.
        return True


def texts(values: Iterable[Any]) -> list[str]:
    """A missing value is the empty text."""
    return [value if isinstance(value, str) else _text(value) for value in values]


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if is_missing(value) else str(value)


def own_names(table: Any) -> Any:
    """The index of a data frame or a series, unless that only counts its rows."""
    index: Any = getattr(table, "index", None)
    return index if hasattr(index, "dtype") and np.asarray(index[:1]).dtype.kind not in "iu" else None


def columns(given: Mapping[Any, ColumnLike], count: int, names: Callable[[], Names | None]) -> list[Column]:
    """For `count` rows. Their `names` are asked for only if a column goes by them."""
    return [part for title, value in given.items() for part in _parts(str(title), value, count, names)]


def _parts(title: str, value: Any, count: int, names: Callable[[], Names | None]) -> list[Column]:
    if hasattr(value, "dtype") and hasattr(value, "to_dict") and (known := names()) is not None:
        value = _of_series(title, value, known)
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        value = value.tolist()
    if isinstance(value, Mapping):
        value = in_order(title, value, count, names())
    if has_categories(value):
        codes = np.asarray(getattr(value, "cat", value).codes)
        # The code of a missing value is -1.
        value = np.array([*texts(value.dtype.categories), ""], object)[codes]
    values = check.array(title, value, "buifUSOMmT", "numbers or text")
    if values.shape == (count, 3) and (triple := _native.triple_names(title)):
        return [(name, _plain(values[:, axis])) for axis, name in enumerate(triple)]
    if values.shape == (count, 1):
        values = values[:, 0]
    if values.ndim == 2 and len(values) == count:
        raise ValueError(f"{title} has {values.shape[1]} values for each row, and an attribute has one; use features=")
    check.one_each(title, values, count, "rows")
    return [(title, _plain(values))]


def _of_series(title: str, series: Any, names: Names) -> Any:
    """As a mapping, if its index has the rows' names in another order."""
    labels, known = texts(series.index), list(names)
    if labels == known or own_names(series) is None and set(labels) != set(known):
        return series
    if labels == list(map(str, range(len(labels)))):
        raise ValueError(f"{title} could go by row or by name. Give its .to_numpy() or its .to_dict()")
    return series.to_dict()


def in_order(title: str, by_name: Mapping[Any, Any], count: int, names: Names | None) -> list[Any]:
    """A value for each row, with `None` where there is none."""
    rows = {str(name): row for row, name in enumerate(range(count) if names is None else names)}
    values = [None] * count
    for name, value in by_name.items():
        if (row := rows.get(str(name))) is None:
            raise ValueError(f"{title} has a value for {name!r}, but no row is called that")
        values[row] = value
    return values


def _plain(values: NDArray[Any]) -> NDArray[Any] | list[str]:
    kind, size = values.dtype.kind, values.dtype.itemsize
    if kind == "O" and _are_numbers(values):
        return _plain(np.array([np.nan if is_missing(value) else value for value in values]))
    if kind not in "buif":
        return texts(values if kind in "Mm" else values.tolist())
    if kind == "f":
        return check.contiguous(values, np.float32 if size <= 4 else np.float64)
    return check.contiguous(values, np.uint8 if kind == "b" else values.dtype.type)


def _are_numbers(objects: NDArray[Any]) -> bool:
    """Integers that floats would round, as ids may be, are safer as text."""

    def is_number(value: object) -> bool:
        return (
            isinstance(value, float | np.floating) or isinstance(value, int | np.integer) and abs(int(value)) <= 2**53
        )

    return all(is_number(value) or is_missing(value) for value in objects) and not all(map(is_missing, objects))

"""Points in batches, from a batch vector or from row splits."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .. import _native
from .._arguments import Indices
from ._tensors import check_device, float_type, floats, integers, on_gpu, on_host, origin_of, place, slice_of


@dataclass
class Batching:
    """An optional argument that says which rows belong together."""

    name: str
    tensor: Tensor | None
    is_splits: bool = False


@dataclass(eq=False)
class Cloud:
    """Batch `ids[i]` is the rows from `splits[i]` up to `splits[i + 1]`. Ids ascend, and there is at least one."""

    values: Tensor
    ids: Indices
    splits: Indices
    origin: NDArray[np.float64] | None
    """What was subtracted from integers too large for floats."""

    def sizes(self) -> Indices:
        return self.splits[1:] - self.splits[:-1]

    def with_ids(self, ids: Indices) -> "Cloud":
        """The same, with an empty batch for each further id."""
        return Cloud(self.values, ids, self.splits[np.append(self.ids.searchsorted(ids), -1)], self.origin)

    def batch_of_rows(self) -> Indices | None:
        return np.repeat(np.arange(len(self.ids), dtype=np.int64), self.sizes()) if len(self.ids) > 1 else None

    def as_native(self) -> tuple[tuple[int, int], bool, int, Indices]:
        return slice_of(self.values), self.values.dtype == torch.float64, self.values.shape[1], self.splits


def cloud(
    name: str, points: Tensor, batching: Batching, dtype: torch.dtype | None = None, x: Cloud | None = None
) -> Cloud:
    """`x` is the cloud that this one will be measured against, if that is already made."""
    check_device(name, points, name, points)
    dtype = dtype or float_type(**{name: points})
    values = points[:, None] if points.dim() == 1 else points
    if values.dim() != 2 or values.shape[1] == 0:
        raise ValueError(f"{name} must have the shape (rows, dimensions), but its shape is {tuple(points.shape)}")
    if x is not None and x.values.shape[1] != values.shape[1] and x.values.numel() > 0 and values.numel() > 0:
        raise ValueError(f"{name} has {values.shape[1]} dimensions, but x has {x.values.shape[1]}")
    origin = origin_of(values) if x is None or x.values.numel() == 0 else x.origin
    values = floats(name, values, dtype, origin)
    if batching.tensor is not None:
        read = _from_splits if batching.is_splits else _from_ids
        ids, splits = read(batching.name, integers(batching.name, batching.tensor), name, values)
        if len(ids) > 0:
            return Cloud(values, ids, splits, origin)
    return Cloud(values, np.zeros(1, np.int64), np.array([0, values.shape[0]], np.int64), origin)


def _from_splits(name: str, given: Tensor, points_name: str, points: Tensor) -> tuple[Indices, Indices]:
    splits, count = np.array(on_host(given.cpu())), points.shape[0]
    if len(splits) == 0 or splits[0] != 0 or splits[-1] != count or not _ascends(splits):
        raise ValueError(f"{name} must ascend from 0 to the {count} rows of {points_name}")
    return np.arange(len(splits) - 1, dtype=np.int64), splits


def _from_ids(name: str, given: Tensor, points_name: str, points: Tensor) -> tuple[Indices, Indices]:
    check_device(name, given, points_name, points)
    if given.shape[0] != points.shape[0]:
        raise ValueError(f"{name} has {given.shape[0]} values, but {points_name} has {points.shape[0]} rows")
    ids, splits = _runs(given)
    if not _ascends(ids):
        raise ValueError(f"{name} is not sorted")
    return ids, splits


def _runs(ids: Tensor) -> tuple[Indices, Indices]:
    """The id of each run of equal ids, and their row splits."""
    if ids.is_cuda:
        return on_gpu(_native.cuda_runs, place(ids), slice_of(ids))
    values = on_host(ids)
    starts = np.flatnonzero(np.diff(values, prepend=values[:1] - 1))
    return values[starts], np.append(starts, len(values))


def _ascends(values: Indices) -> bool:
    return not np.count_nonzero(values[1:] < values[:-1])


def _is_same(a: Tensor | None, b: Tensor | None) -> bool:
    if a is None or b is None or a is b:
        return a is b
    return (a.data_ptr(), a.dtype, a.shape, a.stride()) == (b.data_ptr(), b.dtype, b.shape, b.stride())


def clouds(x: Tensor, y: Tensor, of_x: Batching, of_y: Batching) -> tuple[Cloud, Cloud]:
    """Two clouds of one precision and one list of batches: one object twice, if they are the same."""
    check_device("y", y, "x", x)
    dtype = float_type(x=x, y=y)
    first = cloud("x", x, of_x, dtype)
    if _is_same(x, y) and _is_same(of_x.tensor, of_y.tensor):
        return first, first
    second = cloud("y", y, of_y, dtype, first)
    if np.array_equal(first.ids, second.ids):
        return first, first if _is_same(x, y) and np.array_equal(first.splits, second.splits) else second
    ids = np.union1d(first.ids, second.ids)
    return first.with_ids(ids), second.with_ids(ids)

"""Points in batches, from a batch vector or from row splits."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from .. import _native
from .._arguments import Indices
from ._tensors import check_device, dense, float_type, integers, lent, on_card, on_host, place


@dataclass
class Batching:
    """An optional argument that says which rows belong together."""

    name: str
    tensor: Tensor | None
    is_splits: bool = False


@dataclass
class Cloud:
    """Batch `ids[i]` is the rows from `splits[i]` up to `splits[i + 1]`. Ids ascend, and there is at least one."""

    values: Tensor
    ids: list[int]
    splits: list[int]

    def sizes(self) -> list[int]:
        return [end - start for start, end in pairwise(self.splits)]

    def with_ids(self, ids: list[int]) -> "Cloud":
        """The same, with an empty batch for each further id."""
        return Cloud(self.values, ids, [self.splits[bisect_left(self.ids, id)] for id in ids] + self.splits[-1:])

    def batch_of_rows(self) -> Indices | None:
        return np.repeat(np.arange(len(self.ids), dtype=np.int64), self.sizes()) if len(self.ids) > 1 else None

    def lent(self) -> tuple[tuple[int, int], bool, int, list[int]]:
        return lent(self.values), self.values.dtype == torch.float64, self.values.shape[1], self.splits


def cloud(name: str, points: Tensor, batching: Batching, dtype: torch.dtype | None = None) -> Cloud:
    check_device(name, points, name, points)
    values = dense(points, dtype or float_type(**{name: points}))
    values = values[:, None] if values.dim() == 1 else values
    if values.dim() != 2 or values.shape[1] == 0:
        raise ValueError(f"{name} must have the shape (rows, dimensions), but its shape is {tuple(points.shape)}")
    count = values.shape[0]
    if batching.tensor is None:
        return Cloud(values, [0], [0, count])

    given = integers(batching.name, batching.tensor)
    if batching.is_splits:
        splits = given.tolist()
        if splits[:1] != [0] or splits[-1] != count or splits != sorted(splits):
            raise ValueError(f"{batching.name} must ascend from 0 to the {count} rows of {name}")
        ids, starts = list(range(len(splits) - 1)), splits[:-1]
    else:
        check_device(batching.name, given, name, points)
        if given.shape[0] != count:
            raise ValueError(f"{batching.name} has {given.shape[0]} values, but {name} has {count} rows")
        ids, starts = _runs(given)
        if ids != sorted(ids):
            raise ValueError(f"{batching.name} is not sorted")
    return Cloud(values, ids or [0], [*(starts or [0]), count])


def _runs(ids: Tensor) -> tuple[list[int], list[int]]:
    """The id and the first row of each run of equal ids."""
    if ids.is_cuda:
        return on_card(_native.card_runs, place(ids), lent(ids))
    values = on_host(ids)
    starts = np.flatnonzero(np.diff(values, prepend=values[:1] - 1))
    return values[starts].tolist(), starts.tolist()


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
    second = cloud("y", y, of_y, dtype)
    if first.values.shape[1] != second.values.shape[1] and x.numel() > 0 and y.numel() > 0:
        raise ValueError(f"y has {second.values.shape[1]} dimensions, but x has {first.values.shape[1]}")
    if first.ids == second.ids:
        return first, first if _is_same(x, y) and first.splits == second.splits else second
    ids = sorted({*first.ids, *second.ids})
    return first.with_ids(ids), second.with_ids(ids)

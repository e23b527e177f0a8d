"""node2vec walks on lists of arcs, on either device."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from .. import _arguments as check
from .. import _native
from .._arguments import MOST_ROWS, Indices
from ._tensors import check_device, integers, on_gpu, on_host, place, slice_of


@dataclass
class _Kept:
    """A graph, with a copy of the arrays that it was made from."""

    arrays: tuple[Indices, ...]
    key: tuple[Callable[..., _native.Walker], int]
    walker: _native.Walker


# Training asks for a few walks at a time, and comparing two graphs is far cheaper than building one.
_latest: _Kept | None = None


def _walker(build: Callable[..., _native.Walker], first: Tensor, second: Tensor, nodes: int) -> _native.Walker:
    global _latest
    arrays, kept = (on_host(first), on_host(second)), _latest
    if kept is None or kept.key != (build, nodes) or not all(map(np.array_equal, kept.arrays, arrays)):
        kept = _latest = _Kept(tuple(array.copy() for array in arrays), (build, nodes), build(*arrays, nodes))
    return kept.walker


def _from_arcs(row: Indices, col: Indices, nodes: int) -> _native.Walker:
    return _native.Walker(
        [check.indices("row", row, nodes), check.indices("col", col, nodes)], None, nodes, True, False
    )


def _from_rows(rowptr: Indices, col: Indices, nodes: int) -> _native.Walker:
    if len(rowptr) == 0 or rowptr[0] != 0 or rowptr[-1] != len(col) or (np.diff(rowptr) < 0).any():
        raise ValueError(f"rowptr must ascend from 0 to the {len(col)} entries of col")
    return _from_arcs(np.repeat(np.arange(nodes), np.diff(rowptr)), col, nodes)


def _seed() -> int:
    """From PyTorch's generator, so that `torch.manual_seed` decides the walks, alike on every device."""
    return int(torch.randint(2**63 - 1, (), device="cpu"))


def _on_cpu(
    walker: _native.Walker, nodes: int, start: Tensor, length: int, bias: tuple[float, float], with_arcs: bool
) -> tuple[Tensor, Indices | None]:
    starts = check.indices("start", on_host(start), nodes)
    (flat, arcs), _ = walker.walks((*bias, length, _seed(), starts, 1), (0, len(starts)), with_arcs, "cpu")
    walks = flat.reshape(len(starts), length + 1)
    if (walks[:, -1] < 0).any():
        last = np.take_along_axis(walks, (walks >= 0).sum(axis=1, keepdims=True) - 1, axis=1)
        np.copyto(walks, last, where=walks < 0)
    return torch.from_numpy(walks), arcs


def along_arcs(
    row: Tensor,
    col: Tensor,
    start: Tensor,
    length: int,
    p: float,
    q: float,
    coalesced: bool,
    nodes: int | None,
    with_arcs: bool,
) -> tuple[Tensor, Tensor]:
    """The walks' nodes, and their arcs, of which there are none unless asked for."""
    row, col, start = integers("row", row), integers("col", col), integers("start", start)
    check_device("col", col, "row", row)
    check_device("start", start, "row", row)
    if col.shape != row.shape:
        raise ValueError(f"col has {col.shape[0]} values, but row has {row.shape[0]}")
    length = check.whole("walk_length", length, 0)
    nodes = None if nodes is None else check.whole("num_nodes", nodes, 0)
    shape = (start.shape[0], length if with_arcs else 0)
    if row.is_cuda:
        walks, arcs = row.new_empty((shape[0], length + 1)), row.new_empty(shape)
        tensors = [slice_of(row), slice_of(col), slice_of(start), slice_of(walks)]
        wanted = (slice_of(arcs), not coalesced)
        on_gpu(_native.cuda_walks, place(row), tensors, wanted if with_arcs else None, nodes, (p, q), (length, _seed()))
        return walks, arcs

    if nodes is None:
        nodes = min(max(int(on_host(ids).max(initial=0)) for ids in (row, col, start)) + 1, MOST_ROWS)
    walks, taken = _on_cpu(_walker(_from_arcs, row, col, nodes), nodes, start, length, (p, q), with_arcs)
    if taken is None:
        return walks, row.new_empty(shape)
    if not coalesced:
        taken = np.append(np.lexsort((on_host(col), on_host(row))), -1)[taken]
    return walks, torch.from_numpy(taken.reshape(shape))


def along_rows(rowptr: Tensor, col: Tensor, start: Tensor, length: int, p: float, q: float) -> Tensor:
    """The same on compressed rows."""
    rowptr, col, nodes = integers("rowptr", rowptr), integers("col", col), rowptr.shape[0] - 1
    check_device("col", col, "rowptr", rowptr)
    if rowptr.is_cuda:
        row = torch.searchsorted(rowptr[1:], torch.arange(col.shape[0], device=col.device), right=True)
        return along_arcs(row, col, start, length, p, q, True, nodes, False)[0]
    check_device("start", start, "rowptr", rowptr)
    walker, length = _walker(_from_rows, rowptr, col, nodes), check.whole("walk_length", length, 0)
    return _on_cpu(walker, nodes, integers("start", start), length, (p, q), False)[0]

"""torch_cluster's functions. They are written in the part of Python that TorchScript can compile."""

# ruff: noqa: UP007, UP045

from typing import Optional, Union

import torch
from torch import Tensor

from . import _operators as _operators


def knn(
    x: Tensor,
    y: Tensor,
    k: int,
    batch_x: Optional[Tensor] = None,
    batch_y: Optional[Tensor] = None,
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: Optional[int] = None,
) -> Tensor:
    """Joins each row of `y` to its `k` nearest in `x`. Row 0 of the result indexes `y`, and row 1 `x`."""
    edges: Tensor = torch.ops.nearwalk.knn(x, y, k, batch_x, batch_y, cosine)
    return edges


def knn_graph(
    x: Tensor,
    k: int,
    batch: Optional[Tensor] = None,
    loop: bool = False,
    flow: str = "source_to_target",
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: Optional[int] = None,
) -> Tensor:
    """Joins each row to its `k` nearest. Row 0 of the result is the neighbour and row 1 the centre, or the reverse."""
    edges: Tensor = torch.ops.nearwalk.knn_graph(x, k, batch, loop, flow, cosine)
    return edges


def radius(
    x: Tensor,
    y: Tensor,
    r: float,
    batch_x: Optional[Tensor] = None,
    batch_y: Optional[Tensor] = None,
    max_num_neighbors: int = 32,
    num_workers: int = 1,
    batch_size: Optional[int] = None,
) -> Tensor:
    """As `knn`, for the nearest `max_num_neighbors` of the rows that are closer than `r`."""
    edges: Tensor = torch.ops.nearwalk.radius(x, y, r, batch_x, batch_y, max_num_neighbors)
    return edges


def radius_graph(
    x: Tensor,
    r: float,
    batch: Optional[Tensor] = None,
    loop: bool = False,
    max_num_neighbors: int = 32,
    flow: str = "source_to_target",
    num_workers: int = 1,
    batch_size: Optional[int] = None,
) -> Tensor:
    """As `knn_graph`, for the nearest `max_num_neighbors` of the rows that are closer than `r`."""
    edges: Tensor = torch.ops.nearwalk.radius_graph(x, r, batch, loop, max_num_neighbors, flow)
    return edges


def nearest(x: Tensor, y: Tensor, batch_x: Optional[Tensor] = None, batch_y: Optional[Tensor] = None) -> Tensor:
    """For each row of `x`, the closest row of `y`."""
    rows: Tensor = torch.ops.nearwalk.nearest(x, y, batch_x, batch_y)
    return rows


def fps(
    src: Tensor,
    batch: Optional[Tensor] = None,
    ratio: Union[Tensor, float, None] = None,
    random_start: bool = True,
    batch_size: Optional[int] = None,
    ptr: Union[Tensor, list[int], None] = None,
) -> Tensor:
    """Farthest-point sampling of a share of each batch: half, or `ratio`, which may have a value for each."""
    share = 0.5
    shares: Optional[Tensor] = None
    if isinstance(ratio, Tensor):
        shares = ratio
    elif ratio is not None:
        share = ratio
    splits: Optional[Tensor] = None
    if isinstance(ptr, Tensor):
        splits = ptr
    elif ptr is not None:
        splits = torch.tensor(ptr)
    rows: Tensor = torch.ops.nearwalk.fps(src, batch, splits, shares, share, random_start)
    return rows


def random_walk(
    row: Tensor,
    col: Tensor,
    start: Tensor,
    walk_length: int,
    p: float = 1.0,
    q: float = 1.0,
    coalesced: bool = True,
    num_nodes: Optional[int] = None,
    return_edge_indices: bool = False,
) -> Union[Tensor, tuple[Tensor, Tensor]]:
    """A node2vec walk from each start, along the arcs from `row` to `col`.

    A dead end repeats its node, with the edge index -1. Edge indices count the arcs sorted by row and column, or as
    they are listed if `coalesced` is false.
    """
    both: tuple[Tensor, Tensor] = torch.ops.nearwalk.random_walk(
        row, col, start, walk_length, p, q, coalesced, num_nodes, return_edge_indices
    )
    if return_edge_indices:
        return both
    return both[0]

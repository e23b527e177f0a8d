"""Search and sampling on checked clouds, on either device."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .. import _integers, _native
from ._clouds import Cloud
from ._tensors import Room, on_gpu, on_host, place


def edges(
    points: Cloud,
    queries: Cloud | None,
    neighbourhood: int | tuple[float, int],
    cosine: bool = False,
    queries_first: bool = True,
) -> Tensor:
    """2 × edges. `neighbourhood` is k, or a radius and a cap.

    Without `queries` the points are the queries, and none lists itself.
    """
    metric, values = "cosine" if cosine else "l2", points.values
    if values.shape[0] == 0 or (queries or points).values.shape[0] == 0:
        return torch.empty((2, 0), dtype=torch.int64, device=values.device)
    if cosine and points.origin is not None:
        raise _integers.rounding_error("x")
    if values.is_cuda:
        room = Room(values.device, (0, 1) if queries_first else (1, 0))
        asking = queries is points if queries is None or queries is points else queries.as_native()
        on_gpu(_native.cuda_edges, place(values), points.as_native(), asking, neighbourhood, metric, room)
        return room.tensor

    if isinstance(neighbourhood, int):
        # The lists are padded to k, so a batch that nobody asks in must not lengthen them.
        neighbourhood = min(neighbourhood, int(points.sizes().max(where=(queries or points).sizes() > 0, initial=1)))
    index = _native.Index(on_host(values), points.batch_of_rows())
    separate = None if queries is None else (on_host(queries.values), queries.batch_of_rows())
    return torch.from_numpy(index.edges(separate, neighbourhood, metric, queries_first).reshape(2, -1))


def nearest(queries: Cloud, points: Cloud) -> Tensor:
    """Each query's closest point, or -1 if either side has nothing finite."""
    if len(unserved := queries.ids[(queries.sizes() > 0) & (points.sizes() == 0)]) > 0:
        raise ValueError(f"batch {unserved[0]} has rows in x and none in y")
    of_query, of_point = edges(points, queries, 1).unbind()
    count = queries.values.shape[0]
    return of_point if of_point.shape[0] == count else of_point.new_full((count,), -1).scatter_(0, of_query, of_point)


def farthest(points: Cloud, ratios: Sequence[float], random_start: bool) -> Tensor:
    """`ratios` has one entry, or one for each batch id from 0."""
    if not all(0 < ratio <= 1 for ratio in ratios):
        raise ValueError(f"ratio must be above 0 and at most 1, but it is {ratios[0] if len(ratios) == 1 else ratios}")
    if len(ratios) != 1 and not 0 <= points.ids[0] <= points.ids[-1] < len(ratios):
        raise ValueError(
            f"ratio has {len(ratios)} values, but the batches run from {points.ids[0]} to {points.ids[-1]}"
        )
    values = points.values
    draws = torch.rand(len(points.ids), dtype=torch.float64, device="cpu").tolist() if random_start else None
    if values.shape[0] == 0:
        return values.new_empty(0, dtype=torch.int64)
    shares = ratios if len(ratios) == 1 else [ratios[id] for id in points.ids], draws
    if values.is_cuda:
        room = Room(values.device, (0,))
        on_gpu(_native.cuda_farthest, place(values), points.as_native(), shares, room)
        return room.tensor[0]
    return torch.from_numpy(_native.Index(on_host(values), points.batch_of_rows()).sample_shares(points.splits, shares))

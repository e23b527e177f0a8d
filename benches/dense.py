"""Adapters for search in many dimensions and for row distances. They follow the rules in `adapters`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workloads import Answer, Array, Call, Work, upstream_for

#: Scores in one tile of PyTorch's matrix product: 4 GB.
TILE = 2**30
#: Points whose best score stands for them in the first selection.
GROUP = 32


def on_gpu(work: Work, points: Array, queries: Array) -> Callable[[], tuple[Any, Any]]:
    """Uploads both, and gives what makes them batches × rows × dimensions, of unit length under cosine."""
    import torch

    sources, targets = (torch.from_numpy(rows).cuda().view(work.clouds, -1, work.dim) for rows in (points, queries))

    def ready() -> tuple[Any, Any]:
        if work.metric == "l2":
            return sources, targets
        unit = torch.nn.functional.normalize(sources, dim=2)
        return unit, torch.nn.functional.normalize(targets, dim=2) if work.has_queries else unit

    return ready


def batched_answer(work: Work, indices: Any) -> Answer:
    """From batches × queries × k, counted within each batch."""

    def answer(query: int) -> Array:
        cloud, row = divmod(query, indices.shape[1])
        return np.asarray(indices[cloud, row].cpu() + cloud * work.size)

    return answer


def best_columns(scores: Any, k: int) -> Any:
    """The k best lie in the k groups with the best maxima, which spares `topk` most of a long row."""
    import torch

    if scores.shape[2] % GROUP or scores.shape[2] < 4 * k * GROUP:
        return scores.topk(k).indices
    groups = scores.unflatten(2, (-1, GROUP)).amax(3).topk(k, sorted=False).indices
    columns = (groups[..., None] * GROUP + torch.arange(GROUP, device=scores.device)).flatten(2)
    return columns.gather(2, scores.gather(2, columns).topk(k).indices)


def torch_search(work: Work, points: Array, queries: Array) -> Call:
    import torch

    torch.set_float32_matmul_precision("highest")
    ready = on_gpu(work, points, queries)

    def call() -> Answer:
        sources, targets = ready()
        if work.metric == "l2":
            # One more column folds the norms into the product, and three of zeros keep the rows aligned.
            pad = torch.nn.functional.pad
            sources = pad(torch.cat([sources, sources.square().sum(2, keepdim=True) / -2], 2), (0, 3))
            targets = pad(pad(targets, (0, 1), value=1), (0, 3))
        tiles = targets.split(max(1, TILE // len(points)), dim=1)
        indices = torch.cat([best_columns(tile @ sources.mT, work.count) for tile in tiles], 1)
        torch.cuda.synchronize()
        return batched_answer(work, indices)

    return call


def torch_distance(work: Work, points: Array, queries: Array) -> Call:
    import torch

    a, b = (torch.from_numpy(rows).cuda().requires_grad_() for rows in (points, queries))
    upstream = torch.from_numpy(upstream_for(len(points))).cuda()
    forms: dict[str, Callable[[], Any]] = {
        "half-squared-l2": lambda: (a - b).square().sum(1) / 2,
        "l1": lambda: (a - b).abs().sum(1),
        "dot": lambda: (a * b).sum(1),
        "cosine-similarity": lambda: torch.nn.functional.cosine_similarity(a, b),
    }

    def call() -> Answer:
        values = forms[work.metric]()
        parts = values.detach(), *torch.autograd.grad(values, (a, b), upstream)
        torch.cuda.synchronize()
        return lambda row: np.hstack([np.asarray(part[row].cpu()) for part in parts])

    return call


def torch(work: Work, points: Array, queries: Array) -> Call:
    return (torch_distance if work.command == "distance" else torch_search)(work, points, queries)


def flashlib(work: Work, points: Array, queries: Array) -> Call:
    import torch
    from flashlib import flash_knn

    ready = on_gpu(work, points, queries)

    def call() -> Answer:
        sources, targets = ready()
        _, indices = flash_knn(targets, sources, work.count)
        torch.cuda.synchronize()
        return batched_answer(work, indices)

    return call


def faiss(work: Work, points: Array, queries: Array) -> Call:
    from faiss import IndexFlatIP, IndexFlatL2, normalize_L2

    def search(sources: Array, targets: Array) -> Array:
        if work.metric == "cosine":
            sources, targets = sources.copy(), targets.copy()
            normalize_L2(sources)
            normalize_L2(targets)
        index = (IndexFlatL2 if work.metric == "l2" else IndexFlatIP)(work.dim)
        index.add(sources)
        return np.asarray(index.search(targets, work.count)[1])

    def call() -> Answer:
        clouds = zip(np.split(points, work.clouds), np.split(queries, work.clouds), strict=True)
        return np.vstack([search(*pair) + cloud * work.size for cloud, pair in enumerate(clouds)]).__getitem__

    return call

"""How each peer is called.

An adapter moves the input to its device and returns the call to time, which builds the index, searches, and waits for
the device. Peers list a point as its own neighbour and are still asked for only k, which favours them a little.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import dense
from workloads import Answer, Array, Call, Work


@dataclass(frozen=True)
class Peer:
    device: str
    can_do: Callable[[Work], bool]
    prepare: Callable[[Work, Array, Array], Call]


def jztree(work: Work, points: Array, queries: Array) -> Call:
    import jax
    from jztree.knn import knn

    gpu = jax.devices("gpu")[0]
    sources = jax.device_put(points, gpu)
    targets = jax.device_put(queries, gpu) if work.command == "nearest" else None

    def call() -> Answer:
        _, indices = jax.block_until_ready(knn.jit(sources, k=work.count, part_query=targets))
        return lambda query: np.asarray(indices[query]).ravel()

    return call


def cupy(work: Work, points: Array, queries: Array) -> Call:
    import cupy as cp
    from cupyx.scipy.spatial import KDTree

    sources, targets = cp.asarray(points), cp.asarray(queries)

    def call() -> Answer:
        _, indices = KDTree(sources).query(targets, k=work.count)
        cp.cuda.runtime.deviceSynchronize()
        return lambda query: np.ravel(indices[query].get())

    return call


def torch_cluster(work: Work, points: Array, queries: Array) -> Call:
    import torch
    from torch_cluster import fps, knn, radius

    sources, targets = torch.from_numpy(points).cuda(), torch.from_numpy(queries).cuda()
    batch = torch.arange(work.clouds).repeat_interleave(work.size).cuda()
    splits = (torch.arange(work.clouds + 1) * work.size).cuda()

    def call() -> Answer:
        if work.command == "sample":
            # It rounds the ratio times the size up.
            ratio = (min(work.count, work.size) - 0.5) / work.size
            chosen = fps(sources, ratio=ratio, random_start=False, ptr=splits)
            torch.cuda.synchronize()
            return lambda cloud: np.asarray(chosen.view(work.clouds, -1)[cloud].cpu())
        if work.command == "radius":
            pairs = radius(sources, targets, work.radius, batch, batch, work.count, batch_size=work.clouds)
        else:
            pairs = knn(sources, targets, work.count, batch, batch, batch_size=work.clouds)
        torch.cuda.synchronize()
        return lambda query: np.asarray(pairs[1, pairs[0] == query].cpu())

    return call


def torch_fps(work: Work, points: Array, queries: Array) -> Call:
    import torch
    from torch_fps import farthest_point_sampling

    clouds = torch.from_numpy(points).cuda().view(work.clouds, work.size, work.dim)
    present = torch.ones(clouds.shape[:2], dtype=torch.bool, device=clouds.device)

    def call() -> Answer:
        chosen = farthest_point_sampling(clouds, present, work.count, random_start=False, validate=False)
        torch.cuda.synchronize()
        return lambda cloud: np.asarray(chosen[cloud].cpu()) + cloud * work.size

    return call


def scipy(work: Work, points: Array, queries: Array) -> Call:
    from scipy.spatial import KDTree

    return tree_by_tree(work, points, queries, KDTree, workers=-1)


def pykdtree(work: Work, points: Array, queries: Array) -> Call:
    os.environ.pop("OMP_NUM_THREADS", None)
    from pykdtree.kdtree import KDTree

    return tree_by_tree(work, points, queries, KDTree)


def tree_by_tree(work: Work, points: Array, queries: Array, tree: Any, **options: float) -> Call:
    """For k-d trees, which know no batches. Both mark a missing neighbour with an index past the end."""
    if work.command == "radius":
        options["distance_upper_bound"] = work.radius
    clouds = list(zip(np.split(points, work.clouds), np.split(queries, work.clouds), strict=True))

    def call() -> Answer:
        found = [tree(sources).query(targets, k=work.count, **options)[1] for sources, targets in clouds]

        def answer(query: int) -> Array:
            cloud, row = divmod(query, work.size)
            rows: Array = np.ravel(found[cloud][row])
            return rows[rows < work.size] + cloud * work.size

        return answer

    return call


def is_one_search(work: Work) -> bool:
    return work.is_spatial and work.command in ("knn", "nearest") and work.clouds == 1


def suits_a_tree(work: Work) -> bool:
    return (work.is_spatial or work.shape == "sheet") and work.command != "sample"


#: By the name of the module to import.
PEERS = {
    "jztree": Peer("cuda", is_one_search, jztree),
    "cupy": Peer("cuda", is_one_search, cupy),
    "torch_cluster": Peer("cuda", lambda work: work.is_spatial or work.clouds > 1, torch_cluster),
    "torch_fps": Peer("cuda", lambda work: work.command == "sample", torch_fps),
    "torch": Peer("cuda", lambda work: not work.is_spatial, dense.torch),
    "flashlib": Peer("cuda", lambda work: work.is_feature_search, dense.flashlib),
    "faiss": Peer("cpu", lambda work: work.is_feature_search, dense.faiss),
    "scipy": Peer("cpu", suits_a_tree, scipy),
    "pykdtree": Peer("cpu", suits_a_tree, pykdtree),
}

#!/usr/bin/env python3
"""Times `nearwalk.torch` on CUDA tensors: each call beside the engine's own time, small calls beside `cdist` and
`topk`, and a DGCNN training step.

A call's time runs from Python until the GPU has written the 64-bit result. The engine's is the build and query time
that the NumPy function reports for the same data. The step is also timed with torch_cluster's `knn_graph`, if that is
installed.
"""

import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

import nearwalk
import nearwalk.torch as ours

CLOUDS, K, CLASSES = 32, 20, 40
WIDTHS = (3, 64, 64, 128, 256)
WARM_UPS, REPEATS, ROUNDS = 3, 15, 5

Result = nearwalk.Neighbours | nearwalk.Within | nearwalk.Sample | nearwalk.Distances | nearwalk.Walks


class Case(NamedTuple):
    name: str
    call: Callable[[], object]
    engine: Callable[..., Result]


def wall_ms(call: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e3


def engine_ms(operator: Callable[[], Result]) -> float:
    timings = operator().timings_ms
    return timings["build"] + timings["query"]


def median_ms(measure: Callable[[], float], repeats: int = REPEATS) -> float:
    return statistics.median([measure() for _ in range(WARM_UPS + repeats)][WARM_UPS:])


def searches() -> Iterator[Case]:
    ids = torch.arange(CLOUDS).repeat_interleave(4096)
    small_ids = torch.arange(512).repeat_interleave(torch.randint(10, 31, (512,)))
    clouds, small, million = (torch.rand(count, 3) for count in (len(ids), len(small_ids), 10**6))
    for name, points, batch, k in (
        ("knn_graph, 32 × 4,096, k 16", clouds, ids, 16),
        ("knn_graph, 32 × 4,096 × 64, k 20", torch.randn(len(ids), 64), ids, 20),
        ("knn_graph, 512 of 10 to 30, k 16", small, small_ids, 16),
    ):
        call = partial(ours.knn_graph, points.cuda(), k, batch.cuda())
        yield Case(name, call, partial(nearwalk.knn, points, k, batch=batch))
    for name, points, batch, r in (
        ("radius_graph, 32 × 4,096, r 0.1", clouds, ids, 0.1),
        ("radius_graph, 512 of 10 to 30, r 0.5", small, small_ids, 0.5),
    ):
        call = partial(ours.radius_graph, points.cuda(), r, batch.cuda())
        yield Case(name, call, partial(nearwalk.radius, points, r, cap=32, batch=batch))
    yield Case(
        "fps, 32 × 4,096, a quarter",
        partial(ours.fps, clouds.cuda(), ids.cuda(), 0.25),
        partial(nearwalk.sample, clouds, 1024, batch=ids),
    )
    yield Case("knn_graph, 1M, k 16", partial(ours.knn_graph, million.cuda(), 16), partial(nearwalk.knn, million, 16))
    queries = torch.rand_like(million)
    yield Case(
        "nearest, 1M against 1M",
        partial(ours.nearest, queries.cuda(), million.cuda()),
        partial(nearwalk.nearest, million, queries),
    )


def others() -> Iterator[Case]:
    a, b = torch.randn(2, 10**5, 128)
    yield Case("dot, 100,000 × 128", partial(ours.dot, a.cuda(), b.cuda()), partial(nearwalk.distance, a, b, "dot"))
    for name, nodes in (("10,000", 10**4), ("1M", 10**6)):
        graph = nearwalk.Graph(ours.knn_graph(torch.rand(nodes, 3).cuda(), 16).cpu())
        row, col = torch.tensor(graph.edge_index).cuda()
        yield Case(
            f"random_walk, {name} nodes, 80 steps",
            partial(ours.random_walk, row, col, torch.arange(nodes).cuda(), 80, 0.5, 2),
            partial(graph.walks, p=0.5, q=2, walks_per_node=1),
        )


def time_calls() -> None:
    torch.manual_seed(0)
    print(f"{'ms':<38}{'call':>8}{'engine':>8}{'added':>8}{'in the worst round':>20}")
    for case in (*searches(), *others()):
        # The two take turns, so that a change in the machine's pace falls on both.
        measures = (partial(wall_ms, case.call), partial(engine_ms, partial(case.engine, device="cuda")))
        rounds = [[median_ms(measure) for measure in measures] for _ in range(ROUNDS)]
        call, engine = (statistics.median(times) for times in zip(*rounds, strict=True))
        worst = max(call - engine for call, engine in rounds)
        print(f"{case.name:<38}{call:8.3f}{engine:8.3f}{call - engine:8.3f}{worst:20.3f}")


def by_cdist(clouds: Tensor, k: int) -> Tensor:
    return torch.cdist(clouds, clouds).topk(k, largest=False).indices


def time_small_calls() -> None:
    torch.manual_seed(0)
    print(f"{'ms':<38}{'call':>8}{'cdist and topk':>16}")
    for count, size, dim in ((1, 1024, 3), (CLOUDS, 1024, 3), (CLOUDS, 4096, 3), (CLOUDS, 1024, 64), (10_000, 50, 64)):
        clouds, shape = torch.rand(count, size, dim).cuda(), f"{count:,} × {size:,} × {dim}"
        x, batch = clouds.flatten(0, 1), torch.arange(count).repeat_interleave(size).cuda() if count > 1 else None
        call = median_ms(partial(wall_ms, partial(ours.knn_graph, x, 16, batch, loop=True)))
        peer = median_ms(partial(wall_ms, partial(by_cdist, clouds, 16)))
        print(f"{f'knn_graph, {shape}, k 16':<38}{call:8.3f}{peer:16.3f}")
        if dim == 3:
            for name, other in (
                (f"radius_graph, {shape}, r 0.1", partial(ours.radius_graph, x, 0.1, batch)),
                (f"fps, {shape}, half", partial(ours.fps, x, batch)),
            ):
                print(f"{name:<38}{median_ms(partial(wall_ms, other)):8.3f}")


class Dgcnn(nn.Module):
    """The classifier of Wang et al., "Dynamic Graph CNN for Learning on Point Clouds"."""

    def __init__(self, knn_graph: Callable[..., Tensor]) -> None:
        super().__init__()
        self.knn_graph = knn_graph
        self.edges = nn.ModuleList(self.block(2 * before, after) for before, after in pairwise(WIDTHS))
        self.points = self.block(sum(WIDTHS[1:]), 1024)
        self.head = nn.Sequential(self.block(1024, 512), self.block(512, 256), nn.Linear(256, CLASSES))

    @staticmethod
    def block(before: int, after: int) -> nn.Module:
        return nn.Sequential(nn.Linear(before, after), nn.BatchNorm1d(after), nn.LeakyReLU(0.2))

    def forward(self, x: Tensor, batch: Tensor) -> Tensor:
        layers = []
        for block in self.edges:
            neighbours, centres = (x.index_select(0, ends) for ends in self.knn_graph(x, K, batch, loop=True))
            x = block(torch.cat([centres, neighbours - centres], dim=1)).view(len(batch), K, -1).amax(dim=1)
            layers.append(x)
        scores: Tensor = self.head(self.points(torch.cat(layers, dim=1)).view(CLOUDS, -1, 1024).amax(dim=1))
        return scores


def step_ms(module: str, size: int) -> float:
    torch.manual_seed(0)
    model = Dgcnn(importlib.import_module(module).knn_graph).cuda()
    batch, labels = torch.arange(CLOUDS).repeat_interleave(size).cuda(), torch.randint(CLASSES, (CLOUDS,)).cuda()
    points, optimiser = torch.rand(len(batch), 3).cuda(), torch.optim.Adam(model.parameters())

    def step() -> None:
        optimiser.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(model(points, batch), labels))
        optimiser.step()

    return median_ms(partial(wall_ms, step), 5)


def main() -> None:
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
    time_calls()
    time_small_calls()
    for module in filter(importlib.util.find_spec, ["torch_cluster", "nearwalk.torch"]):
        for size in (1024, 4096):
            print(f"DGCNN step, {CLOUDS} × {size}, {module}: {step_ms(module, size):.1f} ms")


if __name__ == "__main__":
    main()

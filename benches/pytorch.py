#!/usr/bin/env python3
"""Times `nearwalk.torch` on CUDA tensors: each call beside the engine's own time, and a DGCNN training step.

A call's time runs from Python until the card has written the 64-bit result. The engine's is that of `nearwalk bench`
on another draw of the same data. The step is also timed with torch_cluster's `knn_graph`, if that is installed.
"""

import importlib
import importlib.util
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn

import nearwalk.torch as ours

CLOUDS, K, CLASSES = 32, 20, 40
WIDTHS = (3, 64, 64, 128, 256)


def median_ms(call: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(3 + repeats):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e3)
    return statistics.median(times[3:])


def time_calls() -> None:
    batch = torch.arange(CLOUDS).repeat_interleave(4096).cuda()
    clouds, features = torch.rand(len(batch), 3).cuda(), torch.randn(len(batch), 64).cuda()
    million = torch.rand(10**6, 3).cuda()
    calls: dict[str, Callable[[], Tensor]] = {
        "knn/32x4096/k16": lambda: ours.knn_graph(clouds, 16, batch),
        "radius/32x4096/r0.1/cap32": lambda: ours.radius_graph(clouds, 0.1, batch),
        "sample/32x4096/n1024": lambda: ours.fps(clouds, batch, 0.25),
        "features/32x4096/d64/k20": lambda: ours.knn_graph(features, 20, batch),
        "knn/1M/k16/uniform": lambda: ours.knn_graph(million, 16),
    }
    command = [sys.executable, "-m", "nearwalk", "bench", *calls, "--device", "cuda", "--json", "--repeats", "25"]
    engine = {row["name"]: row["device_ms"] for row in json.loads(subprocess.check_output(command))["benchmarks"]}
    print(f"{'ms':<28}{'call':>9}{'engine':>9}{'added':>9}")
    for name, call in calls.items():
        taken = median_ms(call, 100)
        print(f"{name:<28}{taken:9.3f}{engine[name]:9.3f}{taken - engine[name]:9.3f}")
    row = clouds[:1]
    print(f"{'dot, of one row':<28}{median_ms(lambda: ours.dot(row, row), 100):9.3f}")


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

    return median_ms(step, 5)


def main() -> None:
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
    time_calls()
    for module in filter(importlib.util.find_spec, ["torch_cluster", "nearwalk.torch"]):
        for size in (1024, 4096):
            print(f"DGCNN step, {CLOUDS} × {size}, {module}: {step_ms(module, size):.1f} ms")


if __name__ == "__main__":
    main()

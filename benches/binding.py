#!/usr/bin/env python3
"""Times each Python function against its command, on a small and a large input.

Usage: binding.py BINARY [--rows SMALL,LARGE] [--device cpu] [--only NAME,...]. Build the package as the binary is.

A function's whole call is held against the phase of its command that does the same work: `compute`, or for files
`read` and `write`. Both start with no index, and each figure is the best of several runs. `layer` is the part of the
call that the result's `timings_ms` do not cover, which is what Python's side adds.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import nearwalk

#: Short work is repeated for this long, and at most this often.
SECONDS, MOST_RUNS = 1.0, 50


class Case(NamedTuple):
    name: str
    call: Callable[[], object]
    command: str
    phase: str = "compute"


def survey(rows: int, seed: int) -> Any:
    """Hills with ten points to a square metre."""
    random = np.random.default_rng(seed)
    side = np.sqrt(rows / 10)
    x, y = random.uniform(0, side, (2, rows))
    u, v = 7 * x / side, 9 * y / side
    return np.column_stack(
        [x, y, side / 12 * (np.sin(u) + np.cos(v) + np.sin(u * v / 9)) + random.normal(0, 0.02, rows)]
    )


def cases(rows: int, folder: Path, device: Any) -> Iterator[Case]:
    """Graphs and features have a tenth of the rows. The commands' files are written into `folder`."""
    random, few = np.random.default_rng(0), max(rows // 10, 50)
    scan, reference = survey(rows, 1) + [0.1, 0, 0.2], survey(rows, 2)
    features = random.normal(size=(few, 32)).astype(np.float32)
    edge_index = np.stack([nearwalk.knn(scan, 4).indices.ravel(), np.arange(rows).repeat(4)])
    ring = np.arange(few).repeat(5)
    edges = np.stack([ring, (ring + np.tile([1, 2, 5, 17, 40], few)) % few])
    for name, array in {"scan": scan, "reference": reference, "features": features}.items():
        np.save(folder / f"{name}.npy", array)
    np.savez(folder / "listed.npz", pos=scan, edge_index=edge_index)
    nearwalk.write(folder / "graph.npz", nearwalk.Graph(edges))
    nearwalk.write(folder / "scan.laz", nearwalk.Dataset(scan + [500_000, 5_400_000, 0], crs="EPSG:32633"))
    cloud, network = nearwalk.read(folder / "scan.laz"), nearwalk.read(folder / "graph.npz")
    on: dict[str, Any] = {"device": device}

    def graph() -> nearwalk.Graph:
        """Its tables are made afresh, as a command's are."""
        return nearwalk.Graph(nearwalk.Dataset(network))

    everything = "crop scan.laz --box 0,0,1e9,1e9 -o out.laz"
    yield Case("read", lambda: nearwalk.read(folder / "scan.laz"), everything, "read")
    yield Case("write", lambda: nearwalk.write(folder / "out.laz", cloud), everything, "write")
    yield Case("knn", lambda: nearwalk.knn(scan, 16, **on), "knn scan.npy -k 16 -o out.npz")
    yield Case(
        "nearest",
        lambda: nearwalk.nearest(reference, scan, **on),
        "knn reference.npy --queries scan.npy -k 1 -o out.npz",
    )
    yield Case("radius", lambda: nearwalk.radius(scan, 0.5, **on), "radius scan.npy -r 0.5 -o out.npz")
    yield Case("sample", lambda: nearwalk.sample(scan, 100, **on), "sample scan.npy -n 100 -o out.npz")
    yield Case(
        "distance",
        lambda: nearwalk.distance(scan, reference, "l1", **on),
        "distance scan.npy reference.npy --op l1 -o out.npz",
    )
    yield Case("outliers", lambda: nearwalk.outliers(scan, **on), "outliers scan.npy")
    yield Case("outliers of a file", lambda: nearwalk.outliers(cloud, **on), "outliers scan.laz")
    yield Case("normals", lambda: nearwalk.normals(scan, **on), "normals scan.npy")
    yield Case("cluster", lambda: nearwalk.cluster(scan, **on), "cluster scan.npy")
    yield Case("voxel", lambda: nearwalk.voxel(scan, **on), "voxel scan.npy")
    yield Case("crop", lambda: nearwalk.crop(cloud, where="z > 0", **on), "crop scan.laz --where z>0")
    yield Case("compare", lambda: nearwalk.compare(scan, reference, **on), "compare scan.npy reference.npy")
    yield Case("align", lambda: nearwalk.align(scan, reference, **on), "align scan.npy reference.npy")
    yield Case("volume", lambda: nearwalk.volume(scan, reference, **on), "volume scan.npy reference.npy")
    yield Case("audit", lambda: nearwalk.audit(scan, edge_index, k=4, **on), "audit listed.npz -k 4")
    yield Case("project", lambda: nearwalk.project(features, epochs=20, **on), "project features.npy --epochs 20")
    yield Case("communities", lambda: graph().communities(), "communities graph.npz")
    yield Case("centrality", lambda: graph().centrality("pagerank"), "centrality graph.npz --measure pagerank")
    yield Case("components", lambda: graph().components(), "components graph.npz")
    yield Case("path", lambda: graph().path("0", "25"), "path graph.npz 0 25")
    yield Case("layout", lambda: graph().layout(**on), "layout graph.npz -o out.npz")
    yield Case("walks", lambda: graph().walks(length=20, **on), "walk graph.npz --length 20 -o out.npz")
    yield Case(
        "embed",
        lambda: graph().embed(length=10, dim=32, epochs=1, **on),
        "embed graph.npz --length 10 --dim 32 --epochs 1 -o out.npz",
    )


def best(measure: Callable[[], tuple[float, ...]]) -> tuple[float, ...]:
    start, runs = time.perf_counter(), [measure(), measure()]
    while time.perf_counter() - start < SECONDS and len(runs) < MOST_RUNS:
        runs.append(measure())
    return min(runs)


def of_function(case: Case) -> tuple[float, ...]:
    """The milliseconds of the call, and of those the ones outside the engine."""
    start = time.perf_counter()
    result = case.call()
    whole = 1e3 * (time.perf_counter() - start)
    return whole, whole - sum(getattr(result, "timings_ms", {"all": np.nan}).values())


def of_command(case: Case, binary: str, folder: Path, device: str) -> tuple[float, ...]:
    command = [binary, *case.command.split(), "--device", device, "--json"]
    done = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    return (json.loads(done.stdout)["timings_ms"][case.phase],)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--rows", default="1e3,1e6")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only")
    arguments = parser.parse_args()
    print(f"{'ms':<20}{'rows':>10}{'function':>11}{'command':>11}{'ratio':>7}{'layer':>9}")
    for rows in (int(float(count)) for count in arguments.rows.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            for case in cases(rows, Path(folder), arguments.device):
                if arguments.only and case.name not in arguments.only.split(","):
                    continue
                whole, layer = best(partial(of_function, case))
                (command,) = best(partial(of_command, case, arguments.binary, Path(folder), arguments.device))
                print(
                    f"{case.name:<20}{rows:>10}{whole:>11.2f}{command:>11.2f}{whole / command:>7.2f}{layer:>9.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()

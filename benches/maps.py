#!/usr/bin/env python3
"""Times `nearwalk project` beside umap-learn, and `nearwalk layout` beside igraph's DrL, and scores each map.

A projection gets its trustworthiness at 15 neighbours, from a sample of the rows ranked against all of them. A layout
gets the share of nodes whose label wins among their 10 nearest. Without files, the inputs are seeded: 50 curved
classes in 128 columns, and planted groups of 1,000 nodes with ten edges a node, a fifth of them between any two nodes.
Reading and writing files are left out, and so is Numba's compiling. Needs scikit-learn, and umap-learn or igraph.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

Array = NDArray[Any]
Score = Callable[[Array], str]

SCORED_ROWS = 1000


def curved_classes(rows: int) -> Array:
    """Each class has 6 degrees of freedom, and a little noise."""
    rng = np.random.default_rng(0)
    features = 0.05 * rng.standard_normal((rows, 128), np.float32)
    classes = rng.integers(50, size=rows)
    for members in (np.flatnonzero(classes == number) for number in range(50)):
        hidden = rng.standard_normal((len(members), 6)) / np.arange(1, 7) ** 0.5
        features[members] += 0.5 * rng.standard_normal(128) + np.sin(0.5 * hidden @ rng.standard_normal((6, 128)))
    return features


def planted_groups(nodes: int) -> tuple[Array, Array]:
    """The edges, and each node's group."""
    rng = np.random.default_rng(0)
    groups = max(nodes // 1000, 1)
    sources, anywhere = rng.integers(nodes, size=(2, 10 * nodes))
    at_home = rng.integers(nodes // groups, size=len(sources)) * groups + sources % groups
    targets = np.where(rng.random(len(sources)) < 0.2, anywhere, at_home)
    shuffled = rng.permutation(nodes)
    return shuffled[np.column_stack([sources, targets])], np.argsort(shuffled) % groups


def labelled_graph(edges: Path, labels: Path) -> tuple[Array, Array]:
    label_of = dict(np.loadtxt(labels, str))
    names, ends = np.unique(np.loadtxt(edges, str), return_inverse=True)
    return ends.reshape(-1, 2), np.unique([label_of[name] for name in names], return_inverse=True)[1]


def trustworthiness(features: Array, positions: Array, k: int = 15) -> str:
    count = len(features)
    rows = np.random.default_rng(0).permutation(count)[:SCORED_ROWS]
    shown = NearestNeighbors(n_neighbors=k + 1).fit(positions).kneighbors(positions[rows])[1]
    squares = np.einsum("ij,ij->i", features, features)
    excess = 0
    for block in np.array_split(np.arange(len(rows)), 20):
        for distances, neighbours in zip(squares - 2 * features[rows[block]] @ features.T, shown[block], strict=True):
            excess += sum(max(int((distances < distances[other]).sum()) - k, 0) for other in neighbours)
    return f"trustworthiness {1 - 2 * excess / (len(rows) * k * (2 * count - 3 * k - 1)):.5f}"


def label_accuracy(labels: Array, positions: Array) -> str:
    votes = labels[NearestNeighbors(n_neighbors=10).fit(positions).kneighbors()[1]]
    winners = [np.bincount(row).argmax() for row in votes]
    return f"labels from the 10 nearest {np.mean(winners == labels):.3f}"


def report(label: str, seconds: float, cpu_seconds: float, score: str) -> None:
    print(f"{label:<12}{seconds:9.3f} s{cpu_seconds:9.1f} s of CPU   {score}", flush=True)


def time_nearwalk(options: argparse.Namespace, command: list[str], data: Array, score: Score) -> None:
    """Its CPU time is the whole process's, files included."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/in.npy", data)
        words = [options.binary, *command, f"{folder}/in.npy", "-o", f"{folder}/out.npz", "--device", options.device]
        done = subprocess.run([*words, "--json"], check=True, stdout=subprocess.PIPE)
        timings = json.loads(done.stdout)["timings_ms"]
        seconds = (timings["compute"] - timings.get("prepare", 0)) / 1e3
        cpu_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        report("Nearwalk", seconds, cpu_seconds, score(np.load(f"{folder}/out.npz")["pos"][:, :2]))


def time_peer(label: str, work: Callable[[], Any], score: Score) -> None:
    start, cpu_start = time.perf_counter(), time.process_time()
    positions = np.array(work())
    report(label, time.perf_counter() - start, time.process_time() - cpu_start, score(positions))


def project(options: argparse.Namespace) -> None:
    features = np.load(options.files[0]) if options.files else curved_classes(options.size)

    def score(positions: Array) -> str:
        return trustworthiness(features, positions)

    if options.only != "peer":
        time_nearwalk(options, ["project", "--method", "umap"], features, score)
    if options.only != "nearwalk":
        import umap

        # Below 4,096 rows it takes other code, which would leave its search uncompiled.
        umap.UMAP(n_epochs=11).fit(features[:4200])
        time_peer("umap-learn", lambda: umap.UMAP().fit_transform(features), score)


def layout(options: argparse.Namespace) -> None:
    edges, labels = labelled_graph(*options.files) if options.files else planted_groups(options.size)

    def score(positions: Array) -> str:
        return label_accuracy(labels, positions)

    if options.only != "peer":
        time_nearwalk(options, ["layout", "--as", "graph", "--undirected"], edges, score)
    if options.only != "nearwalk":
        import igraph

        graph = igraph.Graph(len(labels), edges).simplify()
        time_peer("igraph, DrL", lambda: graph.layout_drl().coords, score)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the nearwalk program")
    parser.add_argument("job", choices=["project", "layout"])
    parser.add_argument("files", type=Path, nargs="*", help="an .npy of features, or text files of edges and labels")
    parser.add_argument("--size", type=int, default=100_000, help="the rows or nodes of the seeded input")
    parser.add_argument("--only", choices=["nearwalk", "peer"])
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="Nearwalk's")
    options = parser.parse_args()
    {"project": project, "layout": layout}[options.job](options)


if __name__ == "__main__":
    main()

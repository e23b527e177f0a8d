#!/usr/bin/env python3
"""Times Nearwalk's tools on graphs beside igraph's, on graphs of several shapes and the same cores.

Reading files and building graphs are left out. igraph's Leiden runs its default two iterations, and each side's
modularity is shown. Exact betweenness runs on graphs a twentieth of the size. Needs igraph.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import igraph
import numpy as np

GROUP_SIZE = 1000


def planted(nodes: int, rng: np.random.Generator) -> Any:
    groups = max(nodes // GROUP_SIZE, 1)
    sources, strangers = rng.integers(nodes, size=(2, 10 * nodes))
    mates = rng.integers(nodes // groups, size=len(sources)) * groups + sources % groups
    return rng.permutation(nodes)[np.c_[sources, np.where(rng.random(len(sources)) < 0.8, mates, strangers)]]


def power_law(nodes: int, rng: np.random.Generator) -> Any:
    return rng.permutation(nodes)[(nodes * rng.random((10 * nodes, 2)) ** 3).astype(int)]


def star(nodes: int, _: np.random.Generator) -> Any:
    return np.c_[np.zeros(nodes - 1, int), np.arange(1, nodes)]


def path(nodes: int, _: np.random.Generator) -> Any:
    return np.c_[np.arange(nodes - 1), np.arange(1, nodes)]


def grid(nodes: int, _: np.random.Generator) -> Any:
    side = round(nodes**0.5)
    cells = np.arange(side * side).reshape(side, side)
    return np.r_[np.c_[cells[:-1].ravel(), cells[1:].ravel()], np.c_[cells[:, :-1].ravel(), cells[:, 1:].ravel()]]


def islands(nodes: int, rng: np.random.Generator) -> Any:
    sources = rng.integers(nodes, size=2 * nodes)
    return np.c_[sources, sources // 6 * 6 + rng.integers(6, size=len(sources))]


SHAPES = {shape.__name__: shape for shape in (planted, power_law, star, path, grid, islands)}


class Pair:
    """One graph without self-loops, as a file for Nearwalk and in memory for igraph."""

    def __init__(self, binary: str, edges: Any, directed: bool, folder: Path) -> None:
        edges = edges[edges[:, 0] != edges[:, 1]]
        self.graph = igraph.Graph(int(edges.max()) + 1, edges.tolist(), directed=directed).simplify()
        self.binary, self.folder = binary, folder
        np.savez(folder / "graph.npz", edge_index=edges.T)
        self.direction = "--directed" if directed else "--undirected"

    def ours(self, command: str, *options: str) -> tuple[float, dict[str, Any]]:
        """The time in milliseconds, and the figures with the arrays."""
        words = [self.binary, command, "graph.npz", self.direction, *options, "-o", "out.npz", "--json"]
        facts = json.loads(subprocess.run(words, cwd=self.folder, capture_output=True, check=True).stdout)
        return facts["timings_ms"]["compute"], facts | dict(np.load(self.folder / "out.npz"))


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    value = work()
    return 1e3 * (time.perf_counter() - start), value


def communities(pair: Pair) -> tuple[float, float, str]:
    ours, found = pair.ours("communities")
    theirs, split = timed(partial(pair.graph.community_leiden, "modularity"))
    return ours, theirs, f"modularity {found['modularity']:.4f}, igraph {pair.graph.modularity(split.membership):.4f}"


def centrality(measure: str, pair: Pair) -> tuple[float, float, str]:
    ours, found = pair.ours("centrality", "--measure", measure)
    theirs, values = timed(getattr(pair.graph, measure))
    shares = [np.asarray(side) / np.sum(side) for side in (found[measure], values)]
    return ours, theirs, f"they differ by {np.abs(shares[0] - shares[1]).sum():.0e} of the sum"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--nodes", type=int, default=100_000)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    arguments = parser.parse_args()
    jobs: list[tuple[str, Callable[[Pair], tuple[float, float, str]], int, bool]] = [
        ("leiden", communities, arguments.nodes, False),
        ("pagerank", partial(centrality, "pagerank"), arguments.nodes, False),
        ("pagerank, directed", partial(centrality, "pagerank"), arguments.nodes, True),
        ("betweenness", partial(centrality, "betweenness"), arguments.nodes // 20, False),
    ]
    print(f"{'ms':<32}{'nearwalk':>10}{'igraph':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for shape in arguments.shapes:
            for name, job, nodes, directed in jobs:
                edges = SHAPES[shape](nodes, np.random.default_rng(1))
                ours, theirs, remark = job(Pair(str(arguments.binary.resolve()), edges, directed, Path(folder)))
                print(
                    f"{shape + ', ' + name:<32}{ours:>10.1f}{theirs:>10.1f}{theirs / ours:>8.1f}  {remark}", flush=True
                )


if __name__ == "__main__":
    main()

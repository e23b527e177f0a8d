#!/usr/bin/env python3
"""Times `nearwalk walk` and `nearwalk embed` beside PecanPy with gensim, on one graph and the same cores.

EDGES is a CSV file of an undirected graph under a header. LABELS has a node and its classes on each line. With it,
each embedding gets its Macro-F1 as in the node2vec paper: one-vs-rest logistic regression, half the nodes labelled.
Reading and writing files are left out, and so is Numba's compiling. Needs pecanpy, gensim and scikit-learn.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import Word2Vec
from pecanpy.pecanpy import SparseOTF
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier

SPLITS = 5


def macro_f1(vectors: Any, labels: Path) -> float:
    """Each node is given as many classes as it truly has."""
    classes_of = defaultdict(set)
    for node, *classes in map(str.split, labels.read_text().replace(",", " ").strip().splitlines()):
        if classes and node in vectors:
            classes_of[node].update(classes)
    classes = sorted(set().union(*classes_of.values()))
    features = np.array([vectors[node] for node in classes_of], float)
    truth = np.array([[name in own for name in classes] for own in classes_of.values()])
    scores = []
    for seed in range(SPLITS):
        known, hidden = np.array_split(np.random.default_rng(seed).permutation(len(truth)), 2)
        model = OneVsRestClassifier(LogisticRegression(solver="liblinear")).fit(features[known], truth[known])
        places = np.argsort(np.argsort(-model.decision_function(features[hidden])))
        scores.append(f1_score(truth[hidden], places < truth[hidden].sum(1, keepdims=True), average="macro"))
    return float(np.mean(scores))


def report(label: str, seconds: float, vectors: Any = None, labels: Path | None = None) -> None:
    score = f"   Macro-F1 {macro_f1(vectors, labels):.4f}" if labels else ""
    print(f"{label:<36}{seconds:9.3f} s{score}", flush=True)


def time_nearwalk(options: argparse.Namespace, folder: Path) -> None:
    def seconds(command: str, output: Path) -> float:
        words = [options.binary, command, options.edges, "-p", options.p, "-q", options.q, "-o", output]
        done = subprocess.run(
            [*map(str, words), "--device", options.device, "--json"], check=True, stdout=subprocess.PIPE
        )
        return float(json.loads(done.stdout)["timings_ms"]["compute"]) / 1e3

    report("Nearwalk, walks", seconds("walk", folder / "walks.txt"))
    taken = seconds("embed", folder / "nodes.npz")
    with np.load(folder / "nodes.npz") as arrays:
        report("Nearwalk, defaults", taken, dict(zip(arrays["names"], arrays["vectors"], strict=True)), options.labels)


def time_peers(options: argparse.Namespace, folder: Path) -> None:
    cores, edges = len(os.sched_getaffinity(0)), folder / "edges.csv"
    edges.write_text(options.edges.read_text().partition("\n")[2])
    graph = SparseOTF(p=options.p, q=options.q, workers=cores)
    graph.read_edg(str(edges), weighted=False, directed=False, delimiter=",")
    # PecanPy compiles at every call, so a call with next to no work measures that.
    times = []
    for count, length in ((1, 1), (1, 1), (10, 80)):
        start = time.perf_counter()
        walks = graph.simulate_walks(count, length)
        times.append(time.perf_counter() - start)
    walking = times[2] - times[1]
    report("PecanPy, walks", walking)
    for epochs in options.epochs:
        start = time.perf_counter()
        model = Word2Vec(walks, vector_size=128, window=10, min_count=0, sg=1, workers=cores, epochs=epochs)
        report(f"PecanPy with gensim, epochs {epochs}", walking + time.perf_counter() - start, model.wv, options.labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the nearwalk program")
    parser.add_argument("edges", type=Path)
    parser.add_argument("labels", type=Path, nargs="?")
    parser.add_argument("-p", type=float, default=0.25)
    parser.add_argument("-q", type=float, default=0.25)
    parser.add_argument("--epochs", type=int, nargs="*", default=[1, 3], help="gensim's, a run for each")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="Nearwalk's")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        time_nearwalk(options, Path(folder))
        time_peers(options, Path(folder))


if __name__ == "__main__":
    main()

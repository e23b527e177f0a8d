#!/usr/bin/env python3
"""Times `normals`, `outliers`, `cluster` and `voxel` as whole jobs on the CPU, beside Open3D.

Usage: tools.py BINARY [POINTS]. Needs NumPy and Open3D. Both sides start from a survey in memory, build their own
indexes, and end with the result in memory. Open3D's normals are only turned up, which is far less work than orienting
them. Its voxels give means, where Nearwalk's keep one of the points. Each job runs once; for one core, set
RAYON_NUM_THREADS and OMP_NUM_THREADS to 1.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import open3d

from workloads import Array

K = 16
GAP = 0.5
VOXEL = 1.0
#: Points to a square metre.
DENSITY = 10

Cloud = Any


def survey(count: int) -> Array:
    """Rolling ground with 3 cm of noise. It lies near the origin, since Open3D's normals need that."""
    random = np.random.default_rng(0)
    x, y = random.uniform(0, np.sqrt(count / DENSITY), (2, count))
    return np.column_stack([x, y, 12 * np.sin(x / 90) * np.cos(y / 70) + random.normal(0, 0.03, count)])


def normals(cloud: Cloud) -> Array:
    # Open3D counts a point among its own neighbours.
    cloud.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(K + 1))
    cloud.orient_normals_to_align_with_direction()
    return np.asarray(cloud.normals)


def outliers(cloud: Cloud) -> Array:
    return np.asarray(cloud.remove_statistical_outlier(K + 1, 2.0)[0].points)


def cluster(cloud: Cloud) -> Array:
    return np.asarray(cloud.cluster_dbscan(GAP, 1))


def voxel(cloud: Cloud) -> Array:
    return np.asarray(cloud.voxel_down_sample(VOXEL).points)


def agreement(tool: str, ours: dict[str, Array], theirs: Array) -> str:
    if tool == "normals":
        return f"{((ours['normals'] * theirs).sum(1) > 0.9999).mean():.2%} of the normals agree"
    if tool == "outliers":
        return f"{(ours['outlier'] == 0).sum()} and {len(theirs)} points kept"
    if tool == "cluster":
        return f"{ours['cluster'].max() + 1} and {theirs.max() + 1} clusters"
    return f"{len(ours['indices'])} and {len(theirs)} voxels"


JOBS: dict[str, tuple[list[str], Callable[[Cloud], Array]]] = {
    "normals": (["-k", str(K)], normals),
    "outliers": (["-k", str(K), "--sigma", "2"], outliers),
    "cluster": (["-r", str(GAP)], cluster),
    "voxel": (["--size", str(VOXEL)], voxel),
}


def processor_seconds_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main(binary: str, count: str = "1e6") -> None:
    points = survey(int(float(count)))
    print(f"{len(points)} points. Seconds, and in brackets the processor's, which for Nearwalk include its files")
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "survey.npy"), Path(folder, "result.npz")
        np.save(source, points)
        for tool, (options, peer) in JOBS.items():
            before = processor_seconds_of_children()
            command = [binary, tool, str(source), *options, "-o", str(result), "--device", "cpu", "--json"]
            report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
            own, own_busy = report["timings_ms"]["compute"] / 1e3, processor_seconds_of_children() - before

            cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
            start, start_busy = time.perf_counter(), time.process_time()
            theirs = peer(cloud)
            seconds, busy = time.perf_counter() - start, time.process_time() - start_busy
            print(
                f"{tool:<9} Nearwalk {own:.2f} ({own_busy:.2f}), Open3D {seconds:.2f} ({busy:.2f}), "
                f"{seconds / own:.1f}x ({busy / own_busy:.1f}x); {agreement(tool, dict(np.load(result)), theirs)}",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])

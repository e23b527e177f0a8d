#!/usr/bin/env python3
"""Times `align` from random poses, beside Open3D's FPFH, RANSAC and point-to-plane ICP.

Usage: align.py BINARY PAIRS.json [POSES]. The JSON is a list of objects with `scan` and `reference`, which are files
beside it; `transform`, the true pose; and `tolerance`, the RMS error under which a pose counts as right. Needs NumPy,
SciPy and Open3D.

Both get the same arrays, and are timed from there. Only Nearwalk's CPU time includes its start and its reading. Open3D
has its tutorial's settings, and voxels that leave as many points as Nearwalk's do. Finding that size is not timed.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import open3d as o3d
from scipy.spatial.transform import Rotation

from workloads import Array

VOXELS = 2500
registration = o3d.pipelines.registration


def read(binary: str, path: Path, folder: Path) -> Array:
    subprocess.run([binary, "convert", path, folder / "read.npz"], check=True, capture_output=True)
    points: Array = np.load(folder / "read.npz")["pos"].astype("f8")
    return points[np.isfinite(points).all(1)]


def cloud(points: Array) -> o3d.geometry.PointCloud:
    return o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))


def voxel_size(points: Array) -> float:
    size = float(np.ptp(points, axis=0).max()) / 50
    for _ in range(6):
        size *= (len(cloud(points).voxel_down_sample(size).points) / VOXELS) ** 0.5
    return size


def with_open3d(scan: Array, reference: Array, voxel: float) -> Array:
    near = o3d.geometry.KDTreeSearchParamHybrid
    whole = [cloud(scan), cloud(reference)]
    thinned = [points.voxel_down_sample(voxel) for points in whole]
    for points in thinned:
        points.estimate_normals(near(2 * voxel, 30))
    features = [registration.compute_fpfh_feature(points, near(5 * voxel, 100)) for points in thinned]
    checkers = [
        registration.CorrespondenceCheckerBasedOnEdgeLength(0.9),
        registration.CorrespondenceCheckerBasedOnDistance(1.5 * voxel),
    ]
    rough = registration.registration_ransac_based_on_feature_matching(
        *thinned, *features, True, 1.5 * voxel, registration.TransformationEstimationPointToPoint(False), 3, checkers,
        registration.RANSACConvergenceCriteria(100_000, 0.999),
    )  # fmt: skip
    whole[1].estimate_normals(near(2 * voxel, 30))
    to_planes = registration.TransformationEstimationPointToPlane()
    return np.array(registration.registration_icp(*whole, 0.4 * voxel, rough.transformation, to_planes).transformation)


def with_nearwalk(binary: str, folder: Path) -> tuple[Array | None, float]:
    """The pose, and the seconds that the process spent on other things than finding it."""
    command = [binary, "align", "scan.npy", "reference.npy", "--device", "cpu", "--json"]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if done.returncode:
        return None, 0
    report = json.loads(done.stdout)
    return np.array(report["transform"]), time.perf_counter() - start - report["timings_ms"]["compute"] / 1e3


def clocks() -> Array:
    """The wall's time, and the CPU's for this process and its children."""
    return np.array([time.perf_counter(), sum(os.times()[:4])])


def moved(points: Array, transform: Array) -> Array:
    result: Array = points @ transform[:3, :3].T + transform[:3, 3]
    return result


def main(binary: str, listing: str, poses: str = "5") -> None:
    binary, random = str(Path(binary).resolve()), np.random.default_rng(0)
    o3d.utility.set_verbosity_level(o3d.utility.VerbosityLevel.Error)
    for pair in json.loads(Path(listing).read_text()):
        times: dict[str, list[Array]] = {"Nearwalk": [], "Open3D": []}
        outcomes: dict[str, list[str]] = {name: [] for name in times}
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            points, reference = (
                read(binary, Path(listing).parent / pair[key], folder) for key in ("scan", "reference")
            )
            truth, voxel = moved(points, np.array(pair["transform"])), voxel_size(points)
            np.save(folder / "reference.npy", reference)
            for _ in range(int(poses)):
                scan = Rotation.from_quat(random.normal(size=4)).apply(points) + random.normal(size=3) * np.ptp(points)
                np.save(folder / "scan.npy", scan)
                for name, spent in times.items():
                    start = clocks()
                    found, besides = (
                        (with_open3d(scan, reference, voxel), 0.0)
                        if name == "Open3D"
                        else with_nearwalk(binary, folder)
                    )
                    spent.append(clocks() - start - [besides, 0])
                    if found is None:
                        outcomes[name].append("refused")
                    else:
                        error = np.sqrt(((moved(scan, found) - truth) ** 2).sum(1).mean())
                        outcomes[name].append("right" if error < pair["tolerance"] else "wrong")
        for name, spent in times.items():
            wall, cpu = (statistics.median(column) for column in np.transpose(spent))
            tally = ", ".join(f"{outcomes[name].count(word)} {word}" for word in ("right", "refused", "wrong"))
            print(f"{pair['scan']:<22}{name:<10}{wall:7.3f} s{cpu:7.2f} s of CPU   {tally}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

#!/usr/bin/env python3
"""Times whole commands on generated clouds and graphs.

By default: reading, `compare` and `outliers`, beside CloudCompare if it is installed, which is spared writing its
results. With --jobs: every command at a small size and at the given ones, against the time of its engine, worst ratio
first. Needs NumPy, and 6 GB in the temporary folder to read 100 million points.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from workloads import Array

BLOCK = 1_000_000
RUNS = 3
RECORD = np.dtype([(axis, "<f4") for axis in "xyz"] + [(name, "u1") for name in ("red", "green", "blue")])

SMALL = 10_000
#: Run in a folder with two scans of one surface, a graph with an edge for each of their points, and features.
JOBS = [
    "info scan.npy",
    "convert scan.npy out.laz",
    "convert scan.npy out.csv",
    "knn scan.npy -k 16 -o out.npz",
    "knn scan.npy -k 4 -o out.csv",
    "knn features.npy -k 10 --queries query.npy -o out.npz",
    "nearest scan.npy --queries reference.npy -o out.npz",
    "radius scan.npy -r {radius} --max 8 -o out.npz",
    "sample scan.npy -n 1000 -o out.ply",
    "distance scan.npy reference.npy --op l1 -o out.npz",
    "graph scan.npy -k 8 -o out.ply",
    "outliers scan.npy -k 16 -o out.las",
    "normals scan.npy -k 16 -o out.ply",
    "cluster scan.npy -r {radius} -o out.npz",
    "voxel scan.npy -o out.ply",
    "compare scan.npy reference.npy -o out.npz",
    "align scan.npy reference.npy -o out.ply",
    "walk edges.npy --as graph --walks-per-node 1 -o out.txt",
    "walk edges.npy --as graph --walks-per-node 1 -o out.npz",
    "embed edges.npy --as graph --walks-per-node 1 --length 20 --dim 32 -o out.emb",
    "layout edges.npy --as graph -o out.npz",
]
PARTS = ("read", "prepare", "check", "upload", "download", "other", "write", "finish")


def write_ply(path: Path, points: Array, colours: Array, copies: int = 1) -> None:
    records = np.rec.fromarrays([*points.T, *colours.T], dtype=RECORD)
    properties = [f"property {'float' if name in 'xyz' else 'uchar'} {name}\n" for name in RECORD.names or ()]
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {copies * BLOCK}\n{''.join(properties)}end_header\n"
    with path.open("wb") as file:
        file.writelines([header.encode()] + [records.tobytes()] * copies)


def write_inputs(folder: Path, millions: int) -> list[Path]:
    """A binary PLY and a text file in survey coordinates, each one random block over and over."""
    random = np.random.default_rng(0)
    points, colours = random.random((BLOCK, 3)) * 1000, random.integers(0, 256, (BLOCK, 3))
    ply, text = folder / "cloud.ply", folder / "cloud.xyz"
    np.savetxt(text, np.c_[points + [500_000, 5_000_000, 0], colours], "%.3f %.3f %.3f %d %d %d")
    write_ply(ply, points, colours, millions)
    block = text.read_bytes()
    with text.open("wb") as file:
        file.writelines([block] * millions)
    return [ply, text]


def report(label: str, command: list[str], path: Path) -> None:
    """Prints the whole process's median time, and its peak memory."""
    times, peak = [], 0
    for _ in range(RUNS):
        start = time.perf_counter()
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{' '.join(command)} failed")
        times.append(time.perf_counter() - start)
        peak = max(peak, usage.ru_maxrss)
    seconds, megabytes = statistics.median(times), path.stat().st_size / 1e6
    print(
        f"{label:<28}{megabytes:7.0f} MB{seconds:8.2f} s{megabytes / seconds:7.0f} MB/s   peak {peak / 1e3:.0f} MB",
        flush=True,
    )


def time_tools(binary: str, folder: Path) -> None:
    """On two scans of one rolling surface, of a million points each."""
    random, scans = np.random.default_rng(1), [folder / "scan.ply", folder / "reference.ply"]
    for path in scans:
        x, y = random.uniform(-10, 10, (2, BLOCK))
        write_ply(path, np.c_[x, y, np.sin(x) + np.cos(y) + random.normal(0, 0.005, BLOCK)], np.zeros((BLOCK, 3)))
    scan, reference = map(str, scans)
    tools = {
        "compare": ([scan, reference], ["-O", scan, "-O", reference, "-C2C_DIST"]),
        "outliers": ([scan, "-k", "16", "--sigma", "2"], ["-O", scan, "-SOR", "16", "2"]),
    }
    for name, (ours, theirs) in tools.items():
        report(f"{name} Nearwalk", [binary, name, *ours, "--device", "cpu", "-o", str(folder / "out.ply")], scans[0])
        if shutil.which("CloudCompare"):
            report(f"{name} CloudCompare", ["CloudCompare", "-SILENT", "-AUTO_SAVE", "OFF", *theirs], scans[0])


def write_job_inputs(folder: Path, points: int) -> None:
    random = np.random.default_rng(2)
    for name in ("scan", "reference"):
        x, y = random.random((2, points), np.float32) * 20
        np.save(folder / name, np.c_[x, y, np.sin(x) + np.cos(y)])
    nodes = points // 10
    sources = random.integers(0, nodes, points)
    np.save(folder / "edges", np.c_[sources, (sources + random.integers(1, 100, points)) % nodes])
    np.save(folder / "features", random.random((nodes, 128), np.float32))
    np.save(folder / "query", random.random((1, 128), np.float32))


def run_job(command: list[str], folder: Path) -> dict[str, float]:
    """The command's own timings in ms, and as `wall` the whole process's."""
    start = time.perf_counter()
    printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    wall = 1e3 * (time.perf_counter() - start)
    if printed.returncode:
        sys.exit(f"{' '.join(command)} failed: {printed.stderr}")
    for output in folder.glob("out.*"):
        output.unlink()
    return {"wall": wall, **json.loads(printed.stdout).get("timings_ms", {})}


def time_jobs(binary: str, points: int, device: str, runs: int, names: list[str]) -> None:
    """The engine's time is building and querying. `outside` is loading the program and ending its process."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        write_job_inputs(Path(folder), points)
        for job in JOBS:
            words = job.format(radius=30 / points**0.5).split()
            if names and words[0] not in names:
                continue
            command = [str(Path(binary).resolve()), *words, "--device", device, "--json"]
            all_runs = sorted((run_job(command, Path(folder)) for _ in range(runs)), key=lambda times: times["wall"])
            times = all_runs[runs // 2]
            wall, engine = times["wall"], times.get("build", 0) + times.get("query", 0)
            ratio = wall / engine if engine else float("nan")
            figures = [wall, engine, ratio, *(times.get(part, 0) for part in PARTS), wall - times.get("total", wall)]
            rows.append((ratio if engine else 0, f"{words[0]} {words[1]} {Path(words[-1]).suffix}", figures))
    titles = ("wall", "engine", "ratio", *PARTS, "outside")
    print(f"{f'{points:,} points, {device}, ms':<32}" + "".join(f"{title:>9}" for title in titles))
    for _, label, figures in sorted(rows, reverse=True):
        print(f"{label:<32}" + "".join(f"{figure:9.1f}" for figure in figures), flush=True)


def time_reading(binary: str, millions: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for path in write_inputs(Path(folder), millions):
            report(f"{millions}M {path.suffix} Nearwalk", [binary, "info", str(path)], path)
            if path.suffix == ".ply" and shutil.which("CloudCompare"):
                report(f"{millions}M .ply CloudCompare", ["CloudCompare", "-SILENT", "-O", str(path)], path)


def time_wide_table(binary: str, folder: Path) -> None:
    """100 rows of 100,000 named columns."""
    path, values = folder / "wide.csv", np.random.default_rng(3).normal(size=(100, 100_000))
    np.savetxt(path, values, "%.5f", ",", header=",".join(f"g{column}" for column in range(100_000)), comments="")
    report("wide .csv Nearwalk", [binary, "info", str(path)], path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("millions", type=int, nargs="*", default=[10], help="the numbers of points")
    parser.add_argument("--jobs", nargs="*", metavar="COMMAND", help="time these commands, or all of them")
    parser.add_argument("--device", default="auto", help="for --jobs")
    parser.add_argument("--runs", type=int, default=RUNS, help="for --jobs")
    options = parser.parse_args()
    if options.jobs is not None:
        for points in [SMALL, *(millions * BLOCK for millions in options.millions)]:
            time_jobs(options.binary, points, options.device, options.runs, options.jobs)
        return
    with tempfile.TemporaryDirectory() as folder:
        time_tools(options.binary, Path(folder))
        time_wide_table(options.binary, Path(folder))
    for millions in options.millions:
        time_reading(options.binary, millions)


if __name__ == "__main__":
    main()

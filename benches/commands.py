#!/usr/bin/env python3
"""Times whole commands on generated clouds, beside CloudCompare if it is installed: reading, `compare` and `outliers`.

Usage: commands.py BINARY [MILLIONS...], the sizes to read. Needs NumPy, and 6 GB in the temporary folder for 100
million points. CloudCompare is spared writing its results.
"""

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


def main(binary: str, *sizes: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        time_tools(binary, Path(folder))
    for millions in map(int, sizes or ["10"]):
        with tempfile.TemporaryDirectory() as folder:
            for path in write_inputs(Path(folder), millions):
                report(f"{millions}M {path.suffix} Nearwalk", [binary, "info", str(path)], path)
                if path.suffix == ".ply" and shutil.which("CloudCompare"):
                    report(f"{millions}M .ply CloudCompare", ["CloudCompare", "-SILENT", "-O", str(path)], path)


if __name__ == "__main__":
    main(*sys.argv[1:])

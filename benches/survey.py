"""Writes a survey of LAZ tiles that is larger than memory.

    python benches/survey.py FOLDER [--tiles 250] [--points 4000000] [--distinct 5]

Only a few tiles are generated and compressed. The others are copies whose headers have other offsets and bounds, so
they cost as much to read as any. A tile is a square kilometre of airborne LiDAR in scan order: hills that join across
the seams, woods, houses, and one stray point in 20,000. It needs laspy and lazrs.
"""

import argparse
import io
import math
import struct
from pathlib import Path

import laspy
import numpy as np

SIDE = 1000.0
ORIGIN = (500_000.0, 5_400_000.0)
# In a LAS header: the offsets of x and y, and then their greatest and least values.
OFFSETS, BOUNDS = 155, 179
GROUND, TREES, BUILDING, NOISE = 2, 5, 6, 7


def tile(points: int, seed: int) -> bytes:
    rng = np.random.default_rng(seed)
    per_line = math.isqrt(points)
    line, along = np.divmod(np.arange(points), per_line)
    along = np.where(line % 2, per_line - 1 - along, along)
    x = (along + rng.uniform(0.2, 0.8, points)) * SIDE / per_line
    y = (line + rng.uniform(0.2, 0.8, points)) * SIDE / (line[-1] + 1)

    u, v = x * (2 * np.pi / SIDE), y * (2 * np.pi / SIDE)
    phase = rng.uniform(0, 2 * np.pi, 4)
    inside = np.sin(u / 2) * np.sin(v / 2)
    z = 300 + 15 * np.sin(u) * np.cos(v) + inside * rng.uniform(-60, 140) * (1 + 0.3 * np.sin(3 * u + phase[0]))
    z += rng.normal(0, 0.02, points)
    woods = np.sin(2 * u + phase[1]) + np.sin(3 * v + phase[2]) + 0.5 * np.sin(7 * u + 5 * v + phase[3])
    crown = np.cos(x * 0.7) * np.cos(y * 0.6)
    classes = np.full(points, GROUND, np.uint8)
    classes[(woods > 0.7) & (crown > -0.3) & (rng.random(points) < 0.8)] = TREES
    classes[(woods < -1.2) & (x % 40 < 16) & (y % 30 < 12)] = BUILDING
    classes[rng.random(points) < 5e-5] = NOISE
    z += np.select(
        [classes == TREES, classes == BUILDING, classes == NOISE],
        [12 + 6 * crown - rng.exponential(1.0, points), 9 - 0.5 * np.abs(y % 30 - 6), rng.uniform(20, 120, points)],
    )

    header = laspy.LasHeader(version="1.4", point_format=6)
    header.scales, header.offsets = [0.01] * 3, [0.0] * 3
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = x, y, z
    cloud.classification = classes
    cloud.intensity = (np.where(classes == TREES, 600, 1500) + rng.normal(0, 120, points)).clip(0).astype(np.uint16)
    cloud.return_number = np.ones(points, np.uint8)
    cloud.number_of_returns = np.where(classes == TREES, 2, 1).astype(np.uint8)
    cloud.scan_angle = ((x / SIDE - 0.5) * 6000).astype(np.int16)
    cloud.gps_time = 3e8 + np.arange(points) * 2e-6
    file = io.BytesIO()
    cloud.write(file, do_compress=True)
    return file.getvalue()


def placed(content: bytes, east: float, north: float) -> bytearray:
    copy = bytearray(content)
    struct.pack_into("<2d", copy, OFFSETS, east, north)
    bounds = struct.unpack_from("<4d", copy, BOUNDS)
    struct.pack_into("<4d", copy, BOUNDS, *np.add(bounds, [east, east, north, north]))
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tiles", type=int, default=250)
    parser.add_argument("--points", type=int, default=4_000_000, help="in each tile")
    parser.add_argument("--distinct", type=int, default=5)
    arguments = parser.parse_args()

    arguments.folder.mkdir(parents=True)
    distinct = [tile(arguments.points, seed) for seed in range(min(arguments.distinct, arguments.tiles))]
    rng = np.random.default_rng(0)
    columns = math.ceil(math.sqrt(arguments.tiles))
    for number in range(arguments.tiles):
        row, column = divmod(number, columns)
        content = placed(distinct[rng.integers(len(distinct))], ORIGIN[0] + column * SIDE, ORIGIN[1] + row * SIDE)
        (arguments.folder / f"tile_{row:02}_{column:02}.laz").write_bytes(content)


if __name__ == "__main__":
    main()

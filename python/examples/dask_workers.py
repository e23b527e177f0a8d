"""Spreads walks, neighbour queries and a survey's tiles over Dask workers, and gets what one process does.

    python dask_workers.py [SCHEDULER]

A walk depends only on the seed and its number, and a query only on the points, so any split of the work will do.
A survey stays in its files. Workers must see those, and the folder for the parts' results, under the same paths.
"""

import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from distributed import Client
from numpy.typing import NDArray

import nearwalk

POINTS, K, WALKS_PER_NODE, PARTS = 20_000, 8, 3, 4


def neighbours(points: NDArray[np.float32], first: int, end: int) -> NDArray[np.int64]:
    return nearwalk.Index(points).knn(K, rows=np.arange(first, end)).indices


def walks(edge_index: NDArray[np.int64], first: int, end: int) -> NDArray[np.int64]:
    graph = nearwalk.Graph(edge_index)
    return graph.walks(q=0.5, length=20, walks_per_node=WALKS_PER_NODE, seed=7, first=first, count=end - first).nodes


def ranges(count: int) -> list[tuple[int, int]]:
    return list(pairwise(count * part // PARTS for part in range(PARTS + 1)))


def command(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "nearwalk", *arguments], check=True, capture_output=True)


def write_tiles(folder: Path, points: NDArray[np.float32]) -> None:
    """Strips along x, as binary PLY."""
    folder.mkdir()
    for strip in range(2 * PARTS):
        own = points[(points[:, 0] * 2 * PARTS).astype(int) == strip].astype("<f4")
        axes = "".join(f"property float {axis}\n" for axis in "xyz")
        header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(own)}\n{axes}end_header\n"
        (folder / f"{strip}.ply").write_bytes(header.encode() + own.tobytes())


def clean_survey(client: Client, tiles: Path, work: Path, output: Path) -> None:
    """Workers measure their shares of the tiles and then search them. One process joins the parts."""
    streamed: list[str | Path] = [tiles, "--memory", "1G", "--parts", work]
    for step in ["info", "outliers"]:
        shares = [f"{share + 1}/{PARTS}" for share in range(PARTS)]
        client.gather([client.submit(command, step, *streamed, "--share", share, pure=False) for share in shares])
    command("outliers", *streamed, "--remove", "-o", output)


def main() -> None:
    points = np.random.default_rng(0).random((POINTS, 3), np.float32)
    with Client(sys.argv[1]) if sys.argv[1:] else Client(n_workers=2, dashboard_address=None) as client:
        shared = client.scatter(points, broadcast=True)
        found = np.concatenate(client.gather([client.submit(neighbours, shared, *part) for part in ranges(POINTS)]))
        edge_index = np.stack([found.ravel(), np.repeat(np.arange(POINTS), K)])

        shared, count = client.scatter(edge_index, broadcast=True), POINTS * WALKS_PER_NODE
        walked = np.concatenate(client.gather([client.submit(walks, shared, *part) for part in ranges(count)]))

        with tempfile.TemporaryDirectory() as name:
            tiles, work, joined, whole = (Path(name, it) for it in ["tiles", "work", "joined.laz", "whole.laz"])
            write_tiles(tiles, points)
            clean_survey(client, tiles, work, joined)
            command("outliers", tiles, "--remove", "-o", whole)
            print("the cleaned survey is the same as in one process:", joined.read_bytes() == whole.read_bytes())

    print("neighbours are the same as in one process:", np.array_equal(found, nearwalk.knn(points, K).indices))
    print("walks are the same as in one process:", np.array_equal(walked, walks(edge_index, 0, count)))


if __name__ == "__main__":
    main()

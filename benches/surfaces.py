#!/usr/bin/env python3
"""Times M3C2 beside py4dgeo, and distances to a mesh beside Open3D and libigl, on the CPU.

Usage: surfaces.py BINARY [POINTS]. Needs NumPy and those three. Each side starts from arrays in memory, builds its own
indexes, and runs once. The ground lies near the origin, since Open3D measures in 32 bits.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import igl
import numpy as np
import open3d
import py4dgeo

from workloads import Array

#: Points to a square metre.
DENSITY = 10
# py4dgeo cuts a cylinder into pieces, and may miscount a point on a cut. With three, none passes the core point.
NORMAL_RADIUS, CYLINDER_RADIUS, MAX_DISTANCE = 1.5, 0.75, 2.25
#: Vertices along a side of the mesh, which makes half a million triangles.
MESH_SIDE = 501


def height(x: Array, y: Array) -> Array:
    heights: Array = 12 * np.sin(x / 90) * np.cos(y / 70)
    return heights


def survey(count: int, seed: int) -> Array:
    random = np.random.default_rng(seed)
    x, y = random.uniform(0, np.sqrt(count / DENSITY), (2, count))
    return np.column_stack([x, y, height(x, y) + random.normal(0, 0.03, count)])


def design(side: float) -> tuple[Array, Array]:
    """The vertices and triangles of the same ground."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, side, MESH_SIDE)] * 2))
    corners = np.arange(MESH_SIDE**2).reshape(MESH_SIDE, MESH_SIDE)[:-1, :-1].reshape(-1, 1)
    faces = np.r_[corners + [0, 1, MESH_SIDE + 1], corners + [0, MESH_SIDE + 1, MESH_SIDE]]
    return np.column_stack([x, y, height(x, y)]), faces


def by_py4dgeo(scan: Array, reference: Array) -> Array:
    # It fits normals to the first epoch, and measures from there to the second.
    method = py4dgeo.M3C2(
        epochs=(py4dgeo.Epoch(scan), py4dgeo.Epoch(reference)),
        corepoints=scan,
        normal_radii=(NORMAL_RADIUS,),
        cyl_radius=CYLINDER_RADIUS,
        max_distance=MAX_DISTANCE,
    )
    return -np.asarray(method.run()[0])


def by_open3d(scan: Array, vertices: Array, faces: Array) -> Array:
    scene, tensor = open3d.t.geometry.RaycastingScene(), open3d.core.Tensor
    scene.add_triangles(tensor(vertices.astype("f4")), tensor(faces.astype("u4")))
    return np.asarray(scene.compute_distance(tensor(scan.astype("f4"))).numpy())


def race(binary: str, folder: Path, words: list[str], peers: dict[str, Callable[[], Array]]) -> None:
    command = [binary, "compare", "scan.npy", *words, "-o", "out.npz", "--device", "cpu", "--json"]
    report = json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)
    own, ours = report["timings_ms"]["compute"] / 1e3, np.load(folder / "out.npz")["distances"]
    for name, peer in peers.items():
        start = time.perf_counter()
        theirs = peer()
        seconds = time.perf_counter() - start
        agreement = f"{(abs(ours - theirs) < 1e-4).mean():.2%} agree to 0.1 mm"
        print(f"Nearwalk {own:.2f} s, {name} {seconds:.2f} s, {seconds / own:.1f}x; {agreement}", flush=True)


def main(binary: str, count: str = "1e6") -> None:
    binary, points = str(Path(binary).resolve()), int(float(count))
    scan, reference = survey(points, 1), survey(points, 2)
    vertices, faces = design(float(np.sqrt(points / DENSITY)))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        py4dgeo.set_py4dgeo_logfile(str(folder / "py4dgeo.log"))
        np.save(folder / "scan.npy", scan)
        np.save(folder / "reference.npy", reference)
        mesh = open3d.geometry.TriangleMesh(
            open3d.utility.Vector3dVector(vertices), open3d.utility.Vector3iVector(faces)
        )
        open3d.io.write_triangle_mesh(str(folder / "design.ply"), mesh)
        scales = f"--normal-radius {NORMAL_RADIUS} --cylinder-radius {CYLINDER_RADIUS} --max-distance {MAX_DISTANCE}"
        m3c2 = ["reference.npy", "--signed", *scales.split()]
        race(binary, folder, m3c2, {"py4dgeo": lambda: by_py4dgeo(scan, reference)})
        to_mesh: dict[str, Callable[[], Array]] = {
            "Open3D": lambda: by_open3d(scan, vertices, faces),
            "libigl": lambda: np.sqrt(igl.point_mesh_squared_distance(scan, vertices, faces)[0]),
        }
        race(binary, folder, ["design.ply"], to_mesh)


if __name__ == "__main__":
    main(*sys.argv[1:])

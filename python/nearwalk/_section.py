"""A vertical section along a line."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._arguments import Indices
from ._run_tool import triangles


@dataclass(frozen=True, eq=False)
class Section:
    """The points near a line, in the order of their distances along it."""

    indices: Indices
    distance: NDArray[np.float64]
    """Along the line from its start, seen from above."""
    offset: NDArray[np.float64]
    """From the line: positive on its right."""
    height: NDArray[np.float64]
    segments: NDArray[np.float64]
    """S × 2 × 2: the distance and the height of both ends of each cut through a face."""
    width: float
    length: float


def section(
    points: ArrayLike, line: ArrayLike, *, width: float | None = None, faces: ArrayLike | None = None
) -> Section:
    """Cut a vertical section through a cloud or a mesh.

    Args:
        points: N × 3, with z up.
        line: The x and y of two or more corners, C × 2.
        width: Of the whole strip, half on each side of the line. By default, the cloud's spacing.
        faces: Triangles, F × 3. A mesh is cut exactly along the line, and gives segments in place of points.
    """
    matrix = check.matrix("points", points)
    if matrix.shape[1] != 3:
        raise ValueError(f"points must have 3 columns, but its shape is {matrix.shape}")
    corners = np.asarray(line, dtype=np.float64)
    if corners.ndim != 2 or corners.shape[1] != 2:
        raise ValueError(f"line must be rows of x and y, but its shape is {corners.shape}")
    rows = None if faces is None else triangles(faces, len(matrix))
    indices, stations, ends, used_width, length = _native.section(matrix, rows, corners.tolist(), width)
    distance, offset, height = stations.reshape(-1, 3).T.copy()
    return Section(indices, distance, offset, height, ends.reshape(-1, 2, 3)[:, :, ::2].copy(), used_width, length)

"""A vertical section along a line."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._arguments import Indices
from ._dataset import Points, borrowing
from ._homes import at_home, home_of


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


def section(points: Points, line: ArrayLike, *, width: float | None = None, faces: ArrayLike | None = None) -> Section:
    """Cut a vertical section through a cloud or a mesh.

    Args:
        points: N × 3 with z up, or a dataset.
        line: The x and y of two or more corners, C × 2, in the points' own coordinates.
        width: Of the whole strip, half on each side of the line. By default, the cloud's spacing.
        faces: Triangles, F × 3. A mesh is cut exactly along the line, and gives segments in place of points.
    """
    dataset = borrowing("points", points)
    corners = check.array("line", line, "uif", "real numbers")
    if corners.ndim != 2 or corners.shape[1] != 2:
        raise ValueError(f"line must be rows of x and y, but its shape is {corners.shape}")
    if faces is not None:
        dataset = dataset.with_triangles(check.triangles(faces, len(dataset)))
    width = None if width is None else check.real("width", width)
    indices, stations, ends, width, length = _native.section(dataset, corners.tolist(), width)
    arrays = indices, *stations.reshape(-1, 3).T.copy(), ends.reshape(-1, 2, 3)[:, :, ::2].copy()
    indices, distance, offset, height, segments = (at_home(array, home_of(points)) for array in arrays)
    return Section(indices, distance, offset, height, segments, width, length)

"""What the functions in `_tools.py` share: their arrays and parameters go in, and their results' fields come out."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._arguments import Device

if TYPE_CHECKING:
    from ._walks import Graph


def run_tool(
    name: str,
    clouds: dict[str, ArrayLike],
    params: dict[str, object],
    device: Device,
    *,
    batch: ArrayLike | None = None,
    edge_index: ArrayLike | None = None,
    faces: ArrayLike | None = None,
    core: ArrayLike | None = None,
    attributes: Mapping[str, ArrayLike] | None = None,
) -> dict[str, Any]:
    matrices = [check.matrix(argument, cloud) for argument, cloud in clouds.items()]
    rows = len(matrices[0])
    ids = check.batch_ids("batch", batch, rows, "points")
    edges = None if edge_index is None else list(check.edge_list(edge_index, rows))
    if faces is not None and len(matrices) < 2:
        raise ValueError("faces needs a reference")
    corners = None if faces is None else triangles(faces, len(matrices[1]))
    if core is not None:
        matrices.append(check.matrix("core", core))
    named = {} if attributes is None else attributes
    columns = [(str(title), _column(str(title), values, rows)) for title, values in named.items()]
    return _fields(_native.run_tool(name, matrices, columns, ids, edges, corners, _all_as_json(params), str(device)))


def run_graph_tool(name: str, graph: "Graph | ArrayLike", params: dict[str, object]) -> dict[str, Any]:
    # The tools are methods of the class, so it cannot be imported before them.
    from ._walks import Graph

    built = graph if isinstance(graph, Graph) else Graph(graph)
    return _fields(_native.run_graph_tool(name, built._native, _all_as_json(params)))


def _fields(found: tuple[dict[str, Any], str, tuple[str, list[tuple[str, float]]]]) -> dict[str, Any]:
    fields, used_params, (used_device, timings) = found
    return {**json.loads(used_params), **fields, "device": used_device, "timings_ms": dict(timings)}


def _all_as_json(params: dict[str, object]) -> dict[str, str]:
    return {param: _as_json(param, value) for param, value in params.items()}


def _column(name: str, value: ArrayLike, rows: int) -> NDArray[Any] | list[str]:
    values = np.asarray(value)
    check.one_each(name, values, rows, "points")
    if values.dtype.kind not in "buif":
        return [str(item) for item in values.astype(str)]
    if values.dtype == np.float32:
        return check.contiguous(values, np.float32)
    widest: dict[str, type[np.generic]] = {"f": np.float64, "u": np.uint64}
    return check.contiguous(values, widest.get(values.dtype.kind, np.int64))


def triangles(faces: ArrayLike, vertices: int) -> NDArray[np.uint32]:
    rows = np.asarray(faces)
    if rows.ndim != 2 or rows.shape[1] != 3 or len(rows) == 0 or rows.dtype.kind not in "iu":
        raise ValueError(f"faces must be one or more rows of 3 integers, but it is {rows.dtype} of shape {rows.shape}")
    if rows.min() < 0 or rows.max() >= vertices:
        raise ValueError(f"faces must name rows of the reference, from 0 to {vertices - 1}")
    return np.ascontiguousarray(rows, dtype=np.uint32).ravel()


def _as_json(name: str, value: object) -> str:
    try:
        return json.dumps(np.asarray(value).tolist(), allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError(f"{name} cannot be {value!r}") from None

"""What the functions in `_tools.py` share: their arrays and parameters go in, and their results' fields come out."""

import json
from collections.abc import Mapping
from types import EllipsisType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as check
from . import _native
from ._arguments import Device
from ._columns import columns
from ._dataset import Dataset, Points, batch_ids, borrowing, by_titles
from ._homes import at_home, home_of, on_host

if TYPE_CHECKING:
    from ._graph import GraphLike


def run_tool(
    name: str,
    clouds: dict[str, Points],
    params: dict[str, object],
    device: Device,
    *,
    batch: ArrayLike | None = None,
    splits: ArrayLike | None = None,
    edge_index: ArrayLike | EllipsisType = ...,
    faces: ArrayLike | None = None,
    core: Points | None = None,
    attributes: Mapping[str, ArrayLike] | None = None,
) -> dict[str, Any]:
    datasets = {argument: borrowing(argument, cloud) for argument, cloud in clouds.items()}
    argument, points = next(iter(clouds.items()))
    first = datasets[argument]
    if attributes is not None:
        datasets[argument] = first.with_attributes(
            columns(check.mapping("attributes", attributes), len(first), first.names)
        )
    if faces is not None:
        if (mesh := datasets.get("reference")) is None:
            raise ValueError("faces needs a reference")
        datasets["reference"] = mesh.with_triangles(check.triangles(faces, len(mesh)))
    if core is not None:
        datasets["core"] = _core_points(core)
    edges = None if edge_index is ... else list(check.edge_list(edge_index, len(first)))
    if edges is not None and batch is None and splits is None and "batch" in first.attribute_names():
        # Edges that came with a file keep to its batches.
        batch = "batch"
    ids = batch_ids("batch", batch, splits, points, len(first))
    moves = isinstance(points, Dataset)
    found = _native.run_tool(name, list(datasets.items()), ids, edges, _all_as_json(params), moves, str(device))
    fields: dict[str, Any] = at_home(_fields(found), home_of(points))
    return fields


def run_graph_tool(name: str, graph: "GraphLike", params: dict[str, object], *nodes: str) -> dict[str, Any]:
    """`nodes` are the parameters that name one."""
    # The tools are methods of the class, so it cannot be imported before them.
    from ._graph import Graph

    built = graph if isinstance(graph, Graph) else Graph(graph)
    rows = {param: built._row_of(param, params[param]) for param in nodes}
    found = _native.run_graph_tool(name, built._native, built.names, _all_as_json(params | rows))
    fields: dict[str, Any] = at_home(_fields(found) | {"names": None}, built._home)
    return fields | {param: params[param] for param in nodes} | {"names": built.names}


def _core_points(core: Points) -> _native.Dataset:
    """Rows of six are positions and then normals."""
    if isinstance(core := by_titles(core), Dataset) or (rows := check.matrix("core", core)).shape[1] != 6:
        return borrowing("core", core)
    return borrowing("core", rows[:, :3]).with_attributes(columns({"normals": rows[:, 3:]}, len(rows), lambda: None))


def _fields(found: tuple[dict[str, Any], str, tuple[str, list[tuple[str, float]]]]) -> dict[str, Any]:
    fields, used_params, (used_device, timings) = found
    fields = {key: Dataset._of(value) if isinstance(value, _native.Dataset) else value for key, value in fields.items()}
    return {**json.loads(used_params), **fields, "device": used_device, "timings_ms": dict(timings)}


def _all_as_json(params: dict[str, object]) -> dict[str, str]:
    return {name: _as_json(name, check.metric(value) if name == "metric" else value) for name, value in params.items()}


def _as_json(name: str, value: object) -> str:
    try:
        plain = value if isinstance(value, str | int | float | None) else np.asarray(on_host(value)).tolist()
        return _encode(plain)
    except (TypeError, ValueError):
        raise ValueError(f"{name} cannot be {value!r}") from None


_encode = json.JSONEncoder(allow_nan=False).encode

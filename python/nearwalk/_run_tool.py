"""What the functions in `_tools.py` share: their arrays and parameters go in, and their results' fields come out."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as check
from . import _native
from ._arguments import Device


def run_tool(
    name: str,
    clouds: dict[str, ArrayLike],
    params: dict[str, object],
    device: Device,
    *,
    batch: ArrayLike | None = None,
    edge_index: ArrayLike | None = None,
) -> dict[str, Any]:
    matrices = [check.matrix(argument, cloud) for argument, cloud in clouds.items()]
    rows = len(matrices[0])
    ids = check.batch_ids("batch", batch, rows, "points")
    edges = None if edge_index is None else list(check.edge_list(edge_index, rows))
    given = {param: _as_json(param, value) for param, value in params.items()}
    fields, used_params, (used_device, timings) = _native.run_tool(name, matrices, ids, edges, given, str(device))
    return {**json.loads(used_params), **fields, "device": used_device, "timings_ms": dict(timings)}


def _as_json(name: str, value: object) -> str:
    try:
        return json.dumps(np.asarray(value).tolist(), allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError(f"{name} cannot be {value!r}") from None

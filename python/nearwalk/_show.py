"""Opens the explorer on arrays, in a process of its own."""

import os
import subprocess
import sys
import tempfile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check

_EXPLORER = "import sys, nearwalk._native as native; native.show(*sys.argv[1:])"


def show(
    pos: ArrayLike | None = None,
    *,
    edge_index: ArrayLike | None = None,
    edge_weight: ArrayLike | None = None,
    num_nodes: int | None = None,
    features: ArrayLike | None = None,
    batch: ArrayLike | None = None,
    name: str = "arrays",
    **attributes: ArrayLike,
) -> "subprocess.Popen[bytes]":
    """Opens the explorer on a copy of some arrays or tensors, and returns its process at once.

    `pos` has 2 or 3 columns. Without it, features are projected and a graph is laid out. `edge_weight` has a value
    for each edge, and every further keyword is an attribute with one for each row. The window outlives the
    interpreter; `.wait()` waits for it to be closed.
    """
    arrays = _checked(pos, edge_index, edge_weight, num_nodes, features, batch, attributes)
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"))):
        raise RuntimeError("the explorer needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set")
    with tempfile.NamedTemporaryFile(prefix="nearwalk-", suffix=".npz", delete=False) as file:
        np.savez(file, **arrays)
    # In its own session, a Ctrl-C that is meant for the interpreter does not close it.
    command = [sys.executable, "-c", _EXPLORER, file.name, name]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)


def _on_host(value: Any) -> Any:
    """A PyTorch tensor may be on a GPU, need gradients, or have a type that NumPy lacks."""
    if not hasattr(value, "detach"):
        return value
    value = value.detach().cpu()
    return value.float() if value.is_floating_point() and value.element_size() < 4 else value


def _checked(
    pos: ArrayLike | None,
    edge_index: ArrayLike | None,
    edge_weight: ArrayLike | None,
    num_nodes: int | None,
    features: ArrayLike | None,
    batch: ArrayLike | None,
    attributes: dict[str, ArrayLike],
) -> dict[str, Any]:
    """The arrays under the names that an NPZ file gives them."""
    arrays: dict[str, NDArray[Any]] = {}
    if pos is not None:
        arrays["pos"] = check.matrix("pos", _on_host(pos))
        if arrays["pos"].shape[1] not in (2, 3):
            raise ValueError(f"pos must have 2 or 3 columns, but its shape is {arrays['pos'].shape}; use features=")
    if features is not None:
        arrays["x"] = check.matrix("features", _on_host(features))
    counts = [len(matrix) for matrix in arrays.values()]
    if len(set(counts)) > 1:
        raise ValueError(f"features has {counts[1]} rows, but pos has {counts[0]}")
    if num_nodes is not None:
        counts.append(check.whole("num_nodes", num_nodes))
        if counts[0] != num_nodes:
            raise ValueError(f"num_nodes is {num_nodes}, but there are {counts[0]} rows")
    if edge_index is not None:
        arrays["edge_index"] = check.edge_list(_on_host(edge_index), counts[0] if counts else check.MOST_ROWS)
    if not arrays:
        raise TypeError("show needs pos, features or edge_index")
    if edge_weight is not None:
        if edge_index is None:
            raise TypeError("edge_weight needs edge_index")
        arrays["edge_weight"] = check.array("edge_weight", _on_host(edge_weight), "buif", "real numbers")
        check.one_each("edge_weight", arrays["edge_weight"], arrays["edge_index"].shape[1], "edges")

    columns = {key: check.array(key, _on_host(value), "buifU", "numbers or text") for key, value in attributes.items()}
    if batch is not None:
        columns["batch"] = check.array("batch", _on_host(batch), "bui", "integers")
    count = counts[0] if counts else _node_count(arrays["edge_index"], columns)
    for key, values in columns.items():
        if key in ("x", "file", "allow_pickle"):
            raise ValueError(f"an attribute cannot be called {key}" + "; features go in features=" * (key == "x"))
        check.one_each(key, values, count, "rows")
    if pos is None and features is None:
        arrays["names"] = np.arange(count).astype(str)
    return arrays | columns


def _node_count(edge_index: NDArray[Any], columns: dict[str, NDArray[Any]]) -> int:
    """A graph by itself may end in nodes that have no edges, which only its attributes show."""
    joined = int(edge_index.max(initial=0)) + 1
    for key, values in columns.items():
        if values.shape[:1] == edge_index.shape[1:] and len(values) > joined:
            raise ValueError(
                f"{key} has a value for each of the {len(values)} edges, but attributes belong to nodes. "
                f"Weights go in edge_weight=; if there are {len(values)} nodes too, give num_nodes="
            )
    return max([joined, *map(np.size, columns.values())])

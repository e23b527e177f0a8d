"""The operators as PyTorch knows them, under `torch.ops.nearwalk`, which lets TorchScript and `compile` call them."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor

from .. import _arguments as check
from . import _search, _walks
from ._clouds import Batching, cloud, clouds
from ._tensors import opaque

Function = TypeVar("Function", bound=Callable[..., Any])

_library = torch.library.Library("nearwalk", "DEF")


def _operator(schema: str, shapes: Callable[..., Any]) -> Callable[[Function], Function]:
    """`shapes` makes empty results from the same arguments, for tracing."""

    def register(function: Function) -> Function:
        name = _library.define(schema)
        _library.impl(name, opaque(function), "CompositeExplicitAutograd")
        # PyTorch has had this since 2.4.
        if hasattr(torch.library, "register_fake"):
            torch.library.register_fake(f"nearwalk::{name}", shapes, lib=_library)
        return function

    return register


def _some_rows(x: Tensor, *_: object) -> Tensor:
    return x.new_empty(torch.library.get_ctx().new_dynamic_size(), dtype=torch.int64)


def _some_edges(x: Tensor, *_: object) -> Tensor:
    return x.new_empty((2, torch.library.get_ctx().new_dynamic_size()), dtype=torch.int64)


def _each_row(x: Tensor, *_: object) -> Tensor:
    return x.new_empty(x.shape[0], dtype=torch.int64)


def _each_start(row: Tensor, _: Tensor, start: Tensor, length: int, *rest: object) -> tuple[Tensor, Tensor]:
    widths = (length + 1, length if rest[-1] else 0)
    nodes, arcs = (row.new_empty((start.shape[0], width), dtype=torch.int64) for width in widths)
    return nodes, arcs


def within(r: float, cap: int) -> tuple[float, int]:
    if not r >= 0:
        raise ValueError(f"r must be a number that is not negative, but it is {r}")
    return r, check.whole("max_num_neighbors", min(cap, check.MOST_ROWS))


def _graph(
    x: Tensor, batch: Tensor | None, neighbourhood: int | tuple[float, int], loop: bool, flow: str, cosine: bool
) -> Tensor:
    if flow not in ("source_to_target", "target_to_source"):
        raise ValueError(f"flow must be 'source_to_target' or 'target_to_source', but it is {flow!r}")
    points = cloud("x", x, Batching("batch", batch))
    return _search.edges(points, points if loop else None, neighbourhood, cosine, flow == "target_to_source")


@_operator("knn(Tensor x, Tensor y, int k, Tensor? batch_x, Tensor? batch_y, bool cosine) -> Tensor", _some_edges)
def knn(x: Tensor, y: Tensor, k: int, batch_x: Tensor | None, batch_y: Tensor | None, cosine: bool) -> Tensor:
    points, queries = clouds(x, y, Batching("batch_x", batch_x), Batching("batch_y", batch_y))
    return _search.edges(points, queries, check.whole("k", k), cosine)


@_operator("knn_graph(Tensor x, int k, Tensor? batch, bool loop, str flow, bool cosine) -> Tensor", _some_edges)
def knn_graph(x: Tensor, k: int, batch: Tensor | None, loop: bool, flow: str, cosine: bool) -> Tensor:
    return _graph(x, batch, check.whole("k", k), loop, flow, cosine)


@_operator(
    "radius(Tensor x, Tensor y, float r, Tensor? batch_x, Tensor? batch_y, int max_num_neighbors) -> Tensor",
    _some_edges,
)
def radius(x: Tensor, y: Tensor, r: float, batch_x: Tensor | None, batch_y: Tensor | None, cap: int) -> Tensor:
    return _search.edges(*clouds(x, y, Batching("batch_x", batch_x), Batching("batch_y", batch_y)), within(r, cap))


@_operator(
    "radius_graph(Tensor x, float r, Tensor? batch, bool loop, int max_num_neighbors, str flow) -> Tensor", _some_edges
)
def radius_graph(x: Tensor, r: float, batch: Tensor | None, loop: bool, cap: int, flow: str) -> Tensor:
    return _graph(x, batch, within(r, cap), loop, flow, False)


@_operator("nearest(Tensor x, Tensor y, Tensor? batch_x, Tensor? batch_y) -> Tensor", _each_row)
def nearest(x: Tensor, y: Tensor, batch_x: Tensor | None, batch_y: Tensor | None) -> Tensor:
    return _search.nearest(*clouds(x, y, Batching("batch_x", batch_x), Batching("batch_y", batch_y)))


@_operator(
    "fps(Tensor src, Tensor? batch, Tensor? ptr, Tensor? ratios, float ratio, bool random_start) -> Tensor", _some_rows
)
def fps(
    src: Tensor, batch: Tensor | None, ptr: Tensor | None, ratios: Tensor | None, ratio: float, random_start: bool
) -> Tensor:
    batching = Batching("batch", batch) if ptr is None else Batching("ptr", ptr, is_splits=True)
    points = cloud("src", src.flatten(1) if src.dim() > 2 else src, batching)
    return _search.farthest(points, [ratio] if ratios is None else ratios.flatten().tolist(), random_start)


_operator(
    "random_walk(Tensor row, Tensor col, Tensor start, int walk_length, float p, float q, bool coalesced,"
    " int? num_nodes, bool return_edge_indices) -> (Tensor, Tensor)",
    _each_start,
)(_walks.along_arcs)

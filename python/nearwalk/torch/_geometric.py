"""Stands in for the operators of pyg-lib that PyTorch Geometric calls."""

import warnings
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Optional

import torch
from torch import Tensor

from .. import _arguments as check
from . import _operators, _search, _walks
from ._clouds import Batching, Cloud, clouds
from ._tensors import opaque


def _clouds(x: Tensor, y: Tensor, ptr_x: Tensor | None, ptr_y: Tensor | None) -> tuple[Cloud, Cloud]:
    return clouds(x, y, Batching("ptr_x", ptr_x, is_splits=True), Batching("ptr_y", ptr_y, is_splits=True))


# PyTorch leaves out the last arguments where they have their defaults, so these repeat the schemas' own.
def _knn(
    x: Tensor,
    y: Tensor,
    ptr_x: Tensor | None = None,
    ptr_y: Tensor | None = None,
    k: int = 1,
    cosine: bool = False,
    num_workers: int = 1,
) -> Tensor:
    points, queries = _clouds(x, y, ptr_x, ptr_y)
    edges = _search.edges(points, queries, check.whole("k", k), cosine)
    if queries is points:
        _list_each_centre(edges, x.shape[0])
    return edges


def _list_each_centre(edges: Tensor, count: int) -> None:
    """`knn_graph` asks for one neighbour more and drops the loops, so a row's copies must not crowd out its loop.

    The loop takes the last place, whose neighbour is no nearer.
    """
    centres, neighbours = edges.unbind()
    loops = centres.new_zeros(count).index_add_(0, centres, (centres == neighbours).long())
    is_last = centres.diff(append=centres.new_full((1,), -1)) != 0
    torch.where(is_last & (loops[centres] == 0), centres, neighbours, out=neighbours)


def _radius(
    x: Tensor,
    y: Tensor,
    ptr_x: Tensor | None = None,
    ptr_y: Tensor | None = None,
    r: float = 1.0,
    max_num_neighbors: int = 32,
    num_workers: int = 1,
    ignore_same_index: bool = False,
) -> Tensor:
    points, queries = _clouds(x, y, ptr_x, ptr_y)
    if ignore_same_index and queries is not points:
        raise ValueError("ignore_same_index needs x and y to be the same points, in the same batches")
    return _search.edges(points, None if ignore_same_index else queries, _operators.within(r, max_num_neighbors))


def _nearest(x: Tensor, y: Tensor, ptr_x: Tensor | None = None, ptr_y: Tensor | None = None) -> Tensor:
    return _search.nearest(*_clouds(x, y, ptr_x, ptr_y))


def _fps(src: Tensor, ptr: Tensor, ratio: float = 0.5, random_start: bool = True) -> Tensor:
    return _operators.fps(src, None, ptr, None, ratio, random_start)


_PAIR = "Tensor x, Tensor y, Tensor? ptr_x=None, Tensor? ptr_y=None"
_OPERATORS: dict[str, tuple[str, Callable[..., Tensor]]] = {
    "knn": (f"{_PAIR}, int k=1, bool cosine=False, int num_workers=1", _knn),
    "radius": (
        f"{_PAIR}, float r=1.0, int max_num_neighbors=32, int num_workers=1, bool ignore_same_index=False",
        _radius,
    ),
    "nearest": (_PAIR, _nearest),
    "fps": ("Tensor src, Tensor ptr, float ratio=0.5, bool random_start=True", _fps),
    "random_walk": ("Tensor rowptr, Tensor col, Tensor seed, int walk_length, float p, float q", _walks.along_rows),
}


@cache
def _register() -> torch.library.Library:
    """The operators last as long as the library, which the cache keeps."""
    library = torch.library.Library("pyg", "FRAGMENT")
    for name, (parameters, function) in _OPERATORS.items():
        if not hasattr(torch.ops.pyg, name):
            library.define(f"{name}({parameters}) -> Tensor")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
            for device in ("CPU", "CUDA"):
                library.impl(name, opaque(function), device)
    return library


def _sorted_index2ptr(index: Tensor, size: Optional[int] = None) -> Tensor:  # noqa: UP045 (for TorchScript)
    """PyTorch Geometric's own takes any batch vector for sorted, and would join rows of different batches."""
    if bool((index[1:] < index[:-1]).any()):
        raise ValueError("batch is not sorted")
    if size is None:
        size = int(index[-1]) + 1 if index.numel() > 0 else 0
    return torch._convert_indices_from_coo_to_csr(index, size, out_int32=index.dtype != torch.int64)


def use_in_pyg() -> None:
    """Makes PyTorch Geometric 2.8 search, sample and walk with Nearwalk, whether or not pyg-lib is installed."""
    # This loads pyg-lib if it is there, whose definitions must come first.
    switches = import_module("torch_geometric.typing")
    _register()
    vars(switches).update(WITH_KNN=True, WITH_RADIUS=True, WITH_NEAREST=True, WITH_FPS=True)
    for module in ("pool", "conv.edge_conv", "conv.gravnet_conv", "conv.x_conv"):
        vars(import_module(f"torch_geometric.nn.{module}")).update(index2ptr=_sorted_index2ptr)
    # Only Node2Vec's own copy of this one: the rest of pyg-lib may still be missing.
    vars(import_module("torch_geometric.nn.models.node2vec")).update(WITH_PYG_LIB=True)

"""Stands in for the operators of pyg-lib that PyTorch Geometric calls."""

import warnings
from collections.abc import Callable
from functools import cache
from importlib import import_module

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
    return _search.edges(*_clouds(x, y, ptr_x, ptr_y), check.whole("k", k), cosine)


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


def use_in_pyg() -> None:
    """Makes PyTorch Geometric 2.8 search, sample and walk with Nearwalk, whether or not pyg-lib is installed."""
    # This loads pyg-lib if it is there, whose definitions must come first.
    switches = import_module("torch_geometric.typing")
    _register()
    vars(switches).update(WITH_KNN=True, WITH_RADIUS=True, WITH_NEAREST=True, WITH_FPS=True)
    # Only Node2Vec's own copy of this one: the rest of pyg-lib may still be missing.
    vars(import_module("torch_geometric.nn.models.node2vec")).update(WITH_PYG_LIB=True)

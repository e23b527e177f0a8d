"""Distances of row against row, along the last dimension, with gradients for both inputs."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from .. import _native
from ._tensors import check_device, dense, float_type, floats, on_host, opaque, origin_of, place, slice_of


def _evaluate(op: str, a: Tensor, b: Tensor, upstream: Tensor | None) -> list[Tensor]:
    """The values, and then both gradients if there is an `upstream`."""
    dim = a.shape[-1]
    if a.is_cuda:
        values = a.new_empty(a.shape[:-1])
        gradients = [] if upstream is None else [torch.empty_like(a), torch.empty_like(b)]
        tensors = [a, b, values] if upstream is None else [a, b, values, upstream, *gradients]
        _native.cuda_distances(place(a), op, a.dtype == torch.float64, dim, [slice_of(tensor) for tensor in tensors])
        return [values, *gradients]
    column = None if upstream is None else on_host(upstream).reshape(-1, 1)
    rows = on_host(a).reshape(-1, dim), on_host(b).reshape(-1, dim)
    (first, *rest), _ = _native.distances(*rows, op, column, "cpu", may_promote=False)
    return [
        torch.from_numpy(first.reshape(a.shape[:-1])),
        *(torch.from_numpy(array.reshape(a.shape)) for array in rest),
    ]


class _Distance(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, op: str, a: Tensor, b: Tensor) -> Tensor:
        context.op = op
        context.save_for_backward(a, b)
        return _evaluate(op, a, b, None)[0]

    @staticmethod
    @once_differentiable
    def backward(context: Any, upstream: Tensor) -> tuple[None, Tensor, Tensor]:
        a, b = context.saved_tensors
        _, for_a, for_b = _evaluate(context.op, a, b, dense(upstream, a.dtype))
        return None, for_a, for_b


@opaque
def _distance(op: str, a: Tensor, b: Tensor) -> Tensor:
    for name, tensor in (("a", a), ("b", b)):
        if not isinstance(tensor, Tensor):
            raise TypeError(f"{name} must be a tensor, but it is a {type(tensor).__name__}")
        if tensor.dim() == 0 or tensor.shape[-1] == 0:
            raise ValueError(f"{name} must have the shape (..., dimensions), but its shape is {tuple(tensor.shape)}")
    check_device("b", b, "a", a)
    if b.shape != a.shape:
        raise ValueError(f"b has the shape {tuple(b.shape)}, but a has {tuple(a.shape)}")
    dtype = float_type(a=a, b=b)
    origin = origin_of(a) if op in ("half-squared-l2", "l1") else None
    a, b = floats("a", a, dtype, origin), floats("b", b, dtype, origin)
    values: Tensor = _Distance.apply(op, a, b)  # type: ignore[no-untyped-call]
    return values


def half_squared_l2(a: Tensor, b: Tensor) -> Tensor:
    """Half the sum of the squared differences."""
    return _distance("half-squared-l2", a, b)


def l1(a: Tensor, b: Tensor) -> Tensor:
    """The sum of the absolute differences. Its gradient is 0 where the values are equal."""
    return _distance("l1", a, b)


def dot(a: Tensor, b: Tensor) -> Tensor:
    """The sum of the products."""
    return _distance("dot", a, b)


def cosine_similarity(a: Tensor, b: Tensor) -> Tensor:
    """The cosine of the angle, at any scale. A zero vector has a similarity of 0, and gradients of 0."""
    return _distance("cosine-similarity", a, b)

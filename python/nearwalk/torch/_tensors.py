"""Checks tensors, and describes them to the engine."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .. import _integers

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_EXACT_IN_32_BITS = (torch.float32, torch.float16, torch.bfloat16, torch.bool, torch.uint8, torch.int8, torch.int16)


def opaque(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Keeps `torch.compile` from tracing into work on addresses and NumPy arrays."""
    wrapped: Callable[Arguments, Returned] = torch.compiler.disable(function)
    return wrapped


def check_device(name: str, tensor: Tensor, first_name: str, first: Tensor) -> None:
    if not (first.is_cuda or first.is_cpu):
        raise ValueError(f"{first_name} must be on the CPU or on a CUDA device, but it is on {first.device}")
    if tensor.device != first.device:
        raise ValueError(f"{name} is on {tensor.device}, but {first_name} is on {first.device}")


def float_type(**tensors: Tensor) -> torch.dtype:
    """32 bits where those hold every value of each tensor's type, and otherwise 64."""
    for name, tensor in tensors.items():
        if tensor.is_complex() or tensor.layout != torch.strided:
            raise TypeError(f"{name} must be dense and real, but it is {tensor.layout} and {tensor.dtype}")
    return torch.float32 if all(tensor.dtype in _EXACT_IN_32_BITS for tensor in tensors.values()) else torch.float64


def dense(tensor: Tensor, dtype: torch.dtype) -> Tensor:
    """The tensor itself, if it is contiguous and of that type."""
    return (tensor if tensor.dtype == dtype else tensor.to(dtype)).contiguous()


def _has_large_integers(tensor: Tensor) -> bool:
    is_64_bit_integer = tensor.element_size() == 8 and not tensor.is_floating_point()
    return is_64_bit_integer and bool((tensor.double().abs() >= _integers.EXACT_UP_TO).any())


def origin_of(tensor: Tensor) -> NDArray[np.float64] | None:
    """What to subtract along the last dimension, if floats would round the tensor's integers."""
    if not _has_large_integers(tensor):
        return None
    return _integers.origin_of(on_host(tensor.cpu()).reshape(-1, tensor.shape[-1]))


def floats(name: str, tensor: Tensor, dtype: torch.dtype, origin: NDArray[np.float64] | None) -> Tensor:
    """As `dense`, less `origin`. It refuses to round integers."""
    if tensor.numel() == 0 or (origin is None and not _has_large_integers(tensor)):
        return dense(tensor, dtype)
    if tensor.is_floating_point():
        return dense(tensor.double() - torch.tensor(origin, device=tensor.device), dtype)
    return dense(torch.from_numpy(_integers.moved(name, on_host(tensor.cpu()), origin)).to(tensor.device), dtype)


def integers(name: str, tensor: Tensor) -> Tensor:
    if tensor.is_floating_point() or tensor.is_complex():
        raise TypeError(f"{name} must hold integers, but its type is {tensor.dtype}")
    if tensor.layout != torch.strided:
        raise TypeError(f"{name} must be dense, but it is {tensor.layout}")
    if tensor.dim() != 1:
        raise ValueError(f"{name} must be 1-dimensional, but its shape is {tuple(tensor.shape)}")
    return dense(tensor, torch.int64)


def on_host(tensor: Tensor) -> NDArray[Any]:
    return tensor.detach().numpy()


def slice_of(tensor: Tensor) -> tuple[int, int]:
    return tensor.data_ptr(), tensor.numel()


# Triton's way to the current stream. The public one makes an object, which takes as long as a kernel's launch.
_current_stream: Callable[[int], int] = getattr(
    torch._C, "_cuda_getCurrentRawStream", lambda ordinal: torch.cuda.current_stream(ordinal).cuda_stream
)


def place(tensor: Tensor) -> tuple[int, int]:
    ordinal = tensor.get_device()
    return ordinal, _current_stream(ordinal)


def on_gpu(
    operator: Callable[Arguments, Returned], *arguments: Arguments.args, **keywords: Arguments.kwargs
) -> Returned:
    """The engine's scratch memory does not come from PyTorch, whose cache may be holding all that is free."""
    try:
        return operator(*arguments, **keywords)
    except RuntimeError as error:
        if "out of memory" not in str(error):
            raise
    torch.cuda.empty_cache()
    return operator(*arguments, **keywords)


class Room:
    """Allocates `rows` × count indices, once the engine knows the count. It gets the rows in the order given."""

    tensor: Tensor

    def __init__(self, device: torch.device, rows: tuple[int, ...]) -> None:
        self._device, self._rows = device, rows

    def __call__(self, count: int) -> list[int]:
        self.tensor = torch.empty((len(self._rows), count), dtype=torch.int64, device=self._device)
        return [self.tensor.data_ptr() + 8 * count * row for row in self._rows]

"""64-bit integers as floats, without losing a bit. Floats hold every integer only up to 2⁵³."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

EXACT_UP_TO = 2**53
_LOW_BITS = 2**32


def _has_large(values: NDArray[Any]) -> bool:
    is_64_bit_integer = values.dtype.kind in "iu" and values.dtype.itemsize == 8
    return is_64_bit_integer and max(int(values.max(initial=0)), -int(values.min(initial=0))) > EXACT_UP_TO


def _subtract(values: NDArray[Any], origin: NDArray[np.float64] | float) -> NDArray[np.float64] | None:
    """`None` if that rounds. Only the last addition can, as the origin and the high parts are multiples of 2³²."""
    low = values % _LOW_BITS
    high = (values - low).astype(np.float64) - origin
    result: NDArray[np.float64] = high + low
    return result if np.array_equal(result - high, low) else None


def origin_of(values: NDArray[Any]) -> NDArray[np.float64] | None:
    """What to subtract from each column, if floats would round these rows. That changes no difference."""
    if not _has_large(values) or _subtract(values, 0.0) is not None:
        return None
    low, high = values.min(axis=0).astype(np.float64), values.max(axis=0).astype(np.float64)
    middle = np.round((low + high) / 2 / _LOW_BITS) * _LOW_BITS
    return np.where(np.maximum(high, -low) >= EXACT_UP_TO, middle, 0.0)


def moved(name: str, values: NDArray[Any], origin: NDArray[np.float64] | None) -> NDArray[Any]:
    """The rows less `origin`, in a type that converts to floats exactly."""
    if origin is None and not _has_large(values):
        return values
    if origin is not None and not _has_large(values):
        return np.asarray(values - origin, np.float64)
    result = _subtract(values, 0.0 if origin is None else origin)
    if result is None:
        raise rounding_error(name)
    return result


def rounding_error(name: str) -> ValueError:
    return ValueError(
        f"{name} holds integers beyond 2**53, which 64-bit floats would round. "
        "Subtract an offset or use a coarser unit, or convert them to floats to accept the rounding"
    )

"""Distances of row against row."""

from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from . import _arguments as check
from . import _integers, _native
from ._arguments import Device
from ._homes import at_home, home_of
from ._results import Distances

Op: TypeAlias = Literal["half-squared-l2", "l1", "dot", "cosine-similarity"]


def distance(
    a: ArrayLike, b: ArrayLike, op: Op, *, grad: ArrayLike | None = None, device: Device = "auto"
) -> Distances:
    """Holds each row of `a` against the same row of `b`, or against its only row.

    With `grad`, one upstream value a row, the result has the gradients of `sum(grad * values)` for both inputs.
    """
    home = home_of(a)
    a, b = check.rows("a", a), check.rows("b", b)
    if b.shape != a.shape and (b.shape != (1, a.shape[1]) or grad is not None):
        raise ValueError(f"b has the shape {b.shape}, but a has {a.shape}")
    origin = _integers.origin_of(a) if op in ("half-squared-l2", "l1") else None
    a, b = check.matrix("a", a, origin), check.matrix("b", b, origin)
    upstream = None
    if grad is not None:
        grad = check.array("grad", grad, "buif", "real numbers")
        check.one_each("grad", grad, len(a), "rows")
        upstream = check.matrix("grad", grad[:, None])
    (values, *gradients), (used, timings) = _native.distances(a, b, str(op), upstream, str(device), may_promote=True)
    return Distances(used, dict(timings), *(at_home(array, home) for array in (values[:, 0], *gradients)))

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.floating[Any]]
_Indices: TypeAlias = NDArray[np.int64]
_Rows: TypeAlias = NDArray[np.uint32]
_Cost: TypeAlias = tuple[str, list[tuple[str, float]]]
_Neighbourhood: TypeAlias = int | tuple[float, int | None]
_Shares: TypeAlias = tuple[Sequence[float], Sequence[float] | None]
_Wanted: TypeAlias = tuple[float, float, int, int, _Rows, int]
_Place: TypeAlias = tuple[int, int]
_Tensor: TypeAlias = tuple[int, int]
_Cloud: TypeAlias = tuple[_Tensor, bool, int, _Indices]
_Allocate: TypeAlias = Callable[[int], Sequence[int]]

VERSION: str

@final
class Index:
    def __new__(cls, points: _Floats, batch: _Indices | None, copy: bool = False) -> Index: ...
    def search(
        self,
        queries: _Rows | tuple[_Floats, _Indices | None] | None,
        neighbourhood: _Neighbourhood,
        metric: str,
        device: str,
    ) -> tuple[tuple[_Indices, _Floats, _Indices | None, int], _Cost]: ...
    def edges(
        self,
        queries: tuple[_Floats, _Indices | None] | None,
        neighbourhood: _Neighbourhood,
        metric: str,
        queries_first: bool,
    ) -> _Indices: ...
    def sample(self, n: int, metric: str, device: str) -> tuple[_Indices, _Cost]: ...
    def sample_shares(self, splits: _Indices, shares: _Shares) -> _Indices: ...

@final
class Walker:
    def __new__(
        cls, ends: Sequence[_Rows], weights: NDArray[np.float64] | None, nodes: int, directed: bool, merge: bool
    ) -> Walker: ...
    def arcs(self) -> _Indices: ...
    def walks(
        self, wanted: _Wanted, range: tuple[int, int], with_edges: bool, device: str
    ) -> tuple[tuple[_Indices, _Indices | None], _Cost]: ...
    def layout(self, dim: int, seed: int, device: str) -> tuple[_Floats, _Cost]: ...
    def embed(self, wanted: _Wanted, settings: Sequence[int], device: str) -> tuple[_Floats, list[float], _Cost]: ...

def distances(
    a: _Floats, b: _Floats, op: str, upstream: _Floats | None, device: str, may_promote: bool
) -> tuple[list[_Floats], _Cost]: ...
def run_tool(
    name: str,
    clouds: Sequence[_Floats],
    attributes: Sequence[tuple[str, NDArray[Any] | list[str]]],
    batch: _Indices | None,
    edges: Sequence[_Rows] | None,
    faces: _Rows | None,
    params: dict[str, str],
    device: str,
) -> tuple[dict[str, Any], str, _Cost]: ...
def section(
    points: _Floats, faces: _Rows | None, corners: Sequence[Sequence[float]], width: float | None
) -> tuple[_Indices, NDArray[np.float64], NDArray[np.float64], float, float]: ...
def run_graph_tool(name: str, graph: Walker, params: dict[str, str]) -> tuple[dict[str, Any], str, _Cost]: ...
def cuda_status() -> tuple[bool, str]: ...
def main(arguments: Sequence[str]) -> int: ...
def show(path: str | PathLike[str], name: str) -> None: ...
def cuda_runs(place: _Place, ids: _Tensor) -> tuple[_Indices, _Indices]: ...
def cuda_edges(
    place: _Place,
    points: _Cloud,
    queries: bool | _Cloud,
    neighbourhood: _Neighbourhood,
    metric: str,
    allocate: _Allocate,
) -> None: ...
def cuda_farthest(place: _Place, points: _Cloud, shares: _Shares, allocate: _Allocate) -> None: ...
def cuda_distances(place: _Place, op: str, is_f64: bool, dim: int, tensors: Sequence[_Tensor]) -> None: ...
def cuda_walks(
    place: _Place,
    tensors: Sequence[_Tensor],
    arcs: tuple[_Tensor, bool] | None,
    node_count: int | None,
    bias: tuple[float, float],
    length_and_seed: tuple[int, int],
) -> None: ...

"""Exact neighbour search and node2vec walks on NumPy arrays, on CUDA or the CPU.

`nearwalk.torch` has the same operators for PyTorch, with torch_cluster's signatures.
"""

from . import _tools
from ._cuda import CudaStatus, cuda_status
from ._distance import distance
from ._native import VERSION as __version__
from ._results import Distances, Embedding, Layout, Neighbours, Sample, Walks, Within
from ._search import Index, knn, nearest, radius, sample
from ._section import Section, section
from ._show import show
from ._tools import *  # noqa: F403
from ._walks import Graph

__all__ = [
    "CudaStatus",
    "Distances",
    "Embedding",
    "Graph",
    "Index",
    "Layout",
    "Neighbours",
    "Sample",
    "Section",
    "Walks",
    "Within",
    "__version__",
    "cuda_status",
    "distance",
    "knn",
    "nearest",
    "radius",
    "sample",
    "section",
    "show",
]
__all__ += _tools.__all__

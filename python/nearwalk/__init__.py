"""Exact neighbour search and node2vec walks on arrays and files, on CUDA or the CPU, with tools and an explorer.

`nearwalk.torch` has the same operators for PyTorch, with torch_cluster's signatures, and `nearwalk.sklearn` has
transformers for scikit-learn.
"""

from . import _tools
from ._channel import WindowClosedError
from ._cuda import CudaStatus, cuda_status
from ._dataset import Dataset
from ._distance import distance
from ._files import read, write
from ._graph import Graph
from ._native import VERSION as __version__
from ._results import Distances, Embedding, Layout, Neighbours, Sample, Walks, Within
from ._search import Index, knn, nearest, radius, sample
from ._section import Section, section
from ._show import Layer, Picture, Window, show
from ._tools import *  # noqa: F403

__all__ = [
    "CudaStatus",
    "Dataset",
    "Distances",
    "Embedding",
    "Graph",
    "Index",
    "Layer",
    "Layout",
    "Neighbours",
    "Picture",
    "Sample",
    "Section",
    "Walks",
    "Window",
    "WindowClosedError",
    "Within",
    "__version__",
    "cuda_status",
    "distance",
    "knn",
    "nearest",
    "radius",
    "read",
    "sample",
    "section",
    "show",
    "write",
]
__all__ += _tools.__all__

"""Nearwalk's operators for PyTorch, with torch_cluster's signatures and conventions.

Tensors are worked on where they lie: on their GPU and in its current stream, or on the CPU. `num_workers` and
`batch_size` are accepted and not needed.
"""

from ._cluster import fps, knn, knn_graph, nearest, radius, radius_graph, random_walk
from ._distance import cosine_similarity, dot, half_squared_l2, l1
from ._geometric import use_in_pyg

__all__ = [
    "cosine_similarity",
    "dot",
    "fps",
    "half_squared_l2",
    "knn",
    "knn_graph",
    "l1",
    "nearest",
    "radius",
    "radius_graph",
    "random_walk",
    "use_in_pyg",
]

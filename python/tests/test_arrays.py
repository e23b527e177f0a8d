"""The operators on NumPy arrays."""

import re
import signal
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import numpy as np
import oracle
import pytest

import nearwalk

# 0–1, 0–2, 1–2 and 1–3.
KITE = [[0, 0, 1, 1], [1, 2, 2, 3]]


@pytest.mark.parametrize(("dim", "metric"), [(3, "l2"), (2, "l1"), (40, "l2"), (40, "dot")])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_knn_is_exact(device, rng, dim, metric, dtype):
    points, batch = oracle.grid_points(rng, 300, dim).astype(dtype), rng.integers(-1, 2, 300)
    table = oracle.distances(points, points, metric)
    found = nearwalk.knn(points, k=8, batch=batch, metric=metric, device=device)
    assert found.indices.tolist() == oracle.lists(table, 8, batches=(batch, batch), lists_self=False)
    np.testing.assert_allclose(found.distances, np.take_along_axis(table, found.indices, 1), rtol=1e-6)
    assert (found.device, found.distances.dtype, found.indices.dtype) == (device, dtype, np.int64)
    assert found.timings_ms["query"] > 0


def test_an_index_keeps_its_own_points(device, rng):
    points, queries = oracle.grid_points(rng, 500, 3), oracle.grid_points(rng, 40, 3)
    index, table = nearwalk.Index(points), oracle.distances(points, queries)
    points[:] = 0
    everyone = index.knn(5, device=device)
    some = index.knn(5, rows=[7, 3], device=device)
    np.testing.assert_array_equal(some.indices, everyone.indices[[7, 3]])
    assert index.nearest(queries, device=device).indices.tolist() == table.argmin(axis=1).tolist()


def test_a_call_borrows_its_arrays_and_gives_them_back(device, rng):
    points = oracle.grid_points(rng, 500, 40).astype(np.float32)
    points.flags.writeable = False
    references = sys.getrefcount(points)
    found = nearwalk.knn(points, 5, queries=points[:1], device=device)
    assert found.indices.tolist() == oracle.lists(oracle.distances(points, points[:1]), 5)
    assert sys.getrefcount(points) == references
    assert set(found.timings_ms) == {"prepare", "check", "upload", "build", "query", "download", "other"}


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss is in kilobytes only on Linux")
def test_a_contiguous_array_is_not_copied():
    program = """
import resource, numpy as np, nearwalk
points = np.ones((100_000, 500), np.float32)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
nearwalk.knn(points, 3, queries=points[:1], device="cpu")
print(1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / points.nbytes)
"""
    assert float(subprocess.check_output([sys.executable, "-c", program])) < 0.5


def test_radius_lists_are_cut_by_offsets(device, rng):
    points, queries = oracle.grid_points(rng, 400, 3), oracle.grid_points(rng, 50, 3)
    whole = oracle.lists(oracle.distances(points, queries), 400, below=3)
    found = nearwalk.radius(points, 3, cap=10, queries=queries, device=device)
    assert [part.tolist() for part in np.split(found.indices, found.offsets[1:-1])] == [part[:10] for part in whole]
    assert found.dropped == sum(len(part[10:]) for part in whole) > 0


def test_short_lists_are_padded_and_nothing_gives_nothing(device):
    found = nearwalk.knn([[0.0], [np.nan], [2.0]], 2, device=device)
    assert found.indices.tolist() == [[2, -1], [-1, -1], [0, -1]]
    assert found.distances[0].tolist() == [2, np.inf]
    assert nearwalk.knn(np.empty((0, 3)), 4, device=device).indices.shape == (0, 4)
    assert nearwalk.sample(np.empty((0, 3)), 4, batch=[], device=device).indices.shape == (0,)


@pytest.mark.parametrize("dim", [3, 20])
def test_each_batch_is_sampled(device, rng, dim):
    points = oracle.grid_points(rng, 200, dim)
    expected = oracle.farthest(points[:150], 60) + [150 + row for row in oracle.farthest(points[150:], 50)]
    assert nearwalk.sample(points, 60, batch=np.arange(200) >= 150, device=device).indices.tolist() == expected


def test_any_layout_and_type_reads_like_a_plain_array(rng):
    points = oracle.grid_points(rng, 100, 3)
    expected = nearwalk.knn(points, 4).indices
    spread = np.repeat(points, 2, axis=1)[:, ::2]
    unaligned = np.frombuffer(b"." + points.tobytes(), np.float32, offset=1).reshape(-1, 3)
    forms = [spread, unaligned, np.asfortranarray(points), points.tolist(), points[::-1].copy()[::-1]]
    for form in forms + [points.astype(dtype) for dtype in (">f8", "f2", "u1", "i8")]:
        np.testing.assert_array_equal(nearwalk.knn(form, 4).indices, expected)


def test_64_bit_integers_keep_their_digits():
    assert nearwalk.knn([[2**40], [2**40 + 3]], 1).distances.tolist() == [[3], [3]]


def test_distances_have_gradients(device, rng):
    a, b, upstream = rng.normal(size=(50, 20)), rng.normal(size=(50, 20)), rng.normal(size=50)
    found = nearwalk.distance(a, b, "half-squared-l2", grad=upstream, device=device)
    np.testing.assert_allclose(found.values, ((a - b) ** 2).sum(axis=1) / 2)
    np.testing.assert_allclose([found.grad_a, -found.grad_b], [(a - b) * upstream[:, None]] * 2)
    np.testing.assert_allclose(nearwalk.distance(a, b[:1], "dot", device=device).values, a @ b[0])


def test_walks_follow_the_formula_and_their_edges(device):
    graph = nearwalk.Graph(KITE)
    walks = graph.walks(q=0.5, length=2, starts=[0], walks_per_node=40_000, edges=True, device=device)
    third = walks.nodes[walks.nodes[:, 1] == 1, 2]
    np.testing.assert_allclose(np.bincount(third) / len(third), [0.25, 0, 0.25, 0.5], atol=0.015)
    np.testing.assert_array_equal(graph.edge_index[:, walks.edges], [walks.nodes[:, :-1], walks.nodes[:, 1:]])


def test_weights_directions_and_dead_ends(device):
    graph = nearwalk.Graph([[0, 0], [1, 2]], weights=[0, 3], num_nodes=4, directed=True)
    walks = graph.walks(length=2, walks_per_node=1, device=device)
    assert walks.nodes.tolist() == [[0, 2, -1], [1, -1, -1], [2, -1, -1], [3, -1, -1]]
    assert graph.walks(length=0, walks_per_node=1, edges=True, device=device).edges.shape == (4, 0)


def test_an_embedding_tells_two_cliques_apart(device):
    nodes = np.arange(40)
    graph = nearwalk.Graph(np.nonzero((nodes[:, None] // 20 == nodes // 20) & (nodes[:, None] < nodes)))
    learnt = graph.embed(dim=16, device=device)
    closest = nearwalk.knn(learnt.vectors, 1, metric="cosine").indices[:, 0]
    assert (closest // 20 == nodes // 20).all() and learnt.loss[-1] < learnt.loss[0]


LINE = np.zeros((4, 1))


@pytest.mark.parametrize(
    ("kind", "words", "call"),
    [
        (ValueError, "points must have the shape", lambda: nearwalk.knn(np.zeros(4), 1)),
        (TypeError, "points must hold real numbers", lambda: nearwalk.knn([["a"]], 1)),
        (TypeError, "points must be an array", lambda: nearwalk.knn([[1], [1, 2]], 1)),
        (ValueError, "k must be from 1", lambda: nearwalk.knn(LINE, -1)),
        (TypeError, "k must be an integer", lambda: nearwalk.knn(LINE, 1.5)),
        (ValueError, "queries has 2 dimensions, but points has 1", lambda: nearwalk.nearest(LINE, np.zeros((1, 2)))),
        (ValueError, "batch must have one value for each of the 4", lambda: nearwalk.knn(LINE, 1, batch=[0])),
        (ValueError, "query_batch must be given", lambda: nearwalk.nearest(LINE, LINE, batch=[0] * 4)),
        (ValueError, "rows must be from 0 to below 4", lambda: nearwalk.Index(LINE).knn(1, rows=[-1])),
        (ValueError, "metric must be one of", lambda: nearwalk.knn(LINE, 1, metric="l3")),
        (ValueError, "device must be one of", lambda: nearwalk.knn(LINE, 1, device="gpu")),
        (ValueError, "metric must be one of", lambda: nearwalk.knn(LINE, 1, metric=None)),
        (ValueError, "radius must be", lambda: nearwalk.radius(LINE, float("nan"))),
        # 10¹⁴ neighbours, each with an index, a distance and its index again in 64 bits.
        (MemoryError, "1600000.0 GB", lambda: nearwalk.knn(np.zeros((10**5, 1), np.float32), 10**9)),
        (ValueError, "b has the shape (2, 1)", lambda: nearwalk.distance(LINE, LINE[:2], "dot")),
        (ValueError, "edge_index must have the shape", lambda: nearwalk.Graph(np.zeros((3, 2), int))),
        (ValueError, "edge_index must be from 0 to below 2", lambda: nearwalk.Graph(KITE, num_nodes=2)),
        (ValueError, "p must be positive", lambda: nearwalk.Graph(KITE).walks(p=0)),
        (ValueError, "starts must be from 0 to below 4", lambda: nearwalk.Graph(KITE).walks(starts=[4])),
        (ValueError, "the weight -1", lambda: nearwalk.Graph(KITE, weights=[1, 1, -1, 1]).walks()),
        (ValueError, "pos must have 2 or 3 columns", lambda: nearwalk.show(np.zeros((4, 5)))),
        (ValueError, "label must have one value", lambda: nearwalk.show(np.zeros((4, 3)), label=[1])),
    ],
)
def test_an_error_names_its_argument(kind, words, call):
    with pytest.raises(kind, match=re.escape(words)):
        call()


def test_other_threads_run_and_ctrl_c_ends_the_work(device):
    # A shell starts its background jobs with SIGINT ignored, and Python leaves it so.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer fires only if the GIL is free, and nothing else would ever end this training.
    threading.Timer(0.3, signal.raise_signal, (signal.SIGINT,)).start()
    with pytest.raises(KeyboardInterrupt):
        nearwalk.Graph(KITE).embed(walks_per_node=10**12, device=device)
    assert nearwalk.knn(LINE, 1, device=device).indices[0, 0] == 1


def test_the_command_is_installed():
    command = Path(sysconfig.get_path("scripts"), "nearwalk")
    knot = Path(__file__).parents[2] / "assets/knot.ply"
    assert '"kind":"cloud"' in subprocess.check_output([command, "info", knot, "--json"], text=True)
    assert subprocess.run([command, "info", "missing.ply"], capture_output=True).returncode == 1


def test_dask_workers_give_what_one_process_does():
    example = Path(__file__).parents[1] / "examples/dask_workers.py"
    assert subprocess.check_output([sys.executable, example], text=True).count("the same as in one process: True") == 3

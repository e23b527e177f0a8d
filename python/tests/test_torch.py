"""The operators on tensors."""

import re

import numpy as np
import oracle
import pytest
import torch

import nearwalk
import nearwalk.torch as ours

DISTANCES = [ours.half_squared_l2, ours.l1, ours.dot, ours.cosine_similarity]


def pairs(lists):
    return [[query, point] for query, points in enumerate(lists) for point in points]


def on(device, *arrays):
    return [torch.as_tensor(array, device=device) for array in arrays]


@pytest.mark.parametrize("dim", [3, 24])
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64, torch.int64])
def test_y_queries_x_within_its_batch(device, rng, dim, dtype):
    x, y = oracle.grid_points(rng, 500, dim), oracle.grid_points(rng, 90, dim)
    # Batch 1 is smaller than k, 2 has no queries, 3 no points, and 4 neither.
    batches = np.repeat([0, 1, 2, 5], [300, 3, 47, 150]), np.repeat([0, 1, 3, 5], [40, 5, 5, 40])
    table, r = oracle.distances(x, y), 3.5 if dim == 3 else 20.5
    x, y, batch_x, batch_y = on(device, x, y, *batches)
    found = ours.knn(x.to(dtype), y.to(dtype), 7, batch_x, batch_y)
    assert found.T.tolist() == pairs(oracle.lists(table, 7, batches=batches))
    assert (found.device.type, found.dtype, found.is_contiguous()) == (device, torch.int64, True)
    found = ours.radius(x.to(dtype), y.to(dtype), r, batch_x, batch_y, max_num_neighbors=12)
    assert found.T.tolist() == pairs(oracle.lists(table, 12, below=r, batches=batches))


@pytest.mark.parametrize("dim", [2, 24])
@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize("size", [2, 700])
def test_graphs_put_the_neighbour_over_the_centre(device, rng, dim, loop, size):
    points, ids = oracle.grid_points(rng, 700, dim), np.arange(700) // size
    table, r, (x, batch) = oracle.distances(points, points), 2.5 if dim == 2 else 21.5, on(device, points, ids)
    expected = pairs(oracle.lists(table, 130, batches=(ids, ids), lists_self=loop))
    assert ours.knn_graph(x, 130, batch, loop).flip(0).T.tolist() == expected
    assert ours.knn_graph(x, 130, batch, loop, flow="target_to_source").T.tolist() == expected
    expected = pairs(oracle.lists(table, 32, below=r, batches=(ids, ids), lists_self=loop))
    assert ours.radius_graph(x, r, batch, loop).flip(0).T.tolist() == expected


@pytest.mark.parametrize("dim", [3, 24])
@pytest.mark.parametrize("k", [5, 100])
@pytest.mark.parametrize("spoiled", ["", "x", "y", "xy"])
def test_rows_that_are_not_finite_have_no_edges(device, rng, dim, k, spoiled):
    x, y, ids = oracle.grid_points(rng, 400, dim), oracle.grid_points(rng, 400, dim), np.arange(400) // 200
    if "x" in spoiled:
        x[3:200, -1] = np.nan
    if "y" in spoiled:
        y[150, 0] = -np.inf
    expected = pairs(oracle.lists(oracle.distances(x, y), k, batches=(ids, ids)))
    own = pairs(oracle.lists(oracle.distances(x, x), k, batches=(ids, ids), lists_self=False))
    x, y, batch = on(device, x, y, ids)
    assert ours.knn(x, y, k, batch, batch).T.tolist() == expected
    assert ours.knn_graph(x, k, batch).flip(0).T.tolist() == own


@pytest.mark.parametrize("dim", [3, 10])
def test_many_small_batches_list_all_that_they_have(device, rng, dim):
    batches = [np.repeat(np.arange(1300), rng.integers(0, most, 1300)) for most in (8, 2)]
    x, y = (oracle.grid_points(rng, len(ids), dim) for ids in batches)
    table = oracle.distances(x, y)
    assert ours.knn(*on(device, x, y), 4, *on(device, *batches)).T.tolist() == pairs(
        oracle.lists(table, 4, batches=batches)
    )


def test_a_batch_without_queries_takes_no_room(device):
    x, (batch,) = torch.rand(300_001, 2, device=device), on(device, np.arange(300_001) // 300_000)
    found = ours.knn(x, x[1:], 10**6, batch, torch.ones_like(batch[1:]))
    assert torch.equal(found.cpu(), torch.stack([torch.arange(300_000), torch.full((300_000,), 300_000)]))


def test_edges_that_would_not_fit_in_memory_are_refused():
    with pytest.raises(MemoryError, match=re.escape("24000.0 GB")):
        ours.knn_graph(torch.zeros(10**6), 10**6)


def test_cosine_leaves_its_input_alone(device, rng):
    points = rng.normal(size=(200, 5)) * 10.0 ** rng.integers(-5, 5, (200, 1))
    (x,) = on(device, points.copy())
    assert ours.knn(x, x[:50], 4, cosine=True).T.tolist() == pairs(
        oracle.lists(oracle.distances(points, points[:50], "cosine"), 4)
    )
    np.testing.assert_array_equal(x.cpu(), points)


def test_nearest_is_asked_by_x(device):
    x, y, batch_x, batch_y = on(device, [0.0, 4.0, np.nan, 4.0], [5.0, 1.0, 9.0], [0, 0, 0, 2], [0, 0, 2])
    assert ours.nearest(x, y, batch_x, batch_y).tolist() == [1, 0, -1, 2]
    assert ours.nearest(x[:2], y).tolist() == [1, 0]


def test_nothing_gives_nothing(device):
    some, none, no_ids = (
        torch.rand(4, 3, device=device),
        torch.rand(0, 3, device=device),
        torch.arange(0, device=device),
    )
    for found in (
        ours.knn(some, none, 2),
        ours.radius(none, some, 1),
        ours.knn_graph(none, 2, no_ids),
        ours.knn_graph(some[:1], 2),
        ours.radius_graph(some, 0),
    ):
        assert found.shape == (2, 0)
    assert ours.fps(none, no_ids).shape == ours.nearest(none, some).shape == (0,)
    assert ours.random_walk(no_ids, no_ids, no_ids, 3).shape == (0, 4)
    assert ours.dot(none, none).shape == (0,)


@pytest.mark.parametrize("dim", [3, 20])
def test_fps_takes_a_share_of_each_batch(device, rng, dim):
    points = oracle.grid_points(rng, 303, dim)
    x, batch, ratios = on(device, points, np.repeat([0, 2, 3], [100, 200, 3]), [0.07, 1, 0.25, 0.5])

    def expected(firsts, counts):
        batches = zip((0, 100, 300), (100, 300, 303), firsts, counts, strict=True)
        return [
            start + row
            for start, end, first, n in batches
            for row in oracle.farthest(points[start:end], n, first - start)
        ]

    assert ours.fps(x, batch, ratios, random_start=False).tolist() == expected((0, 100, 300), (7, 50, 2))
    assert ours.fps(x, ptr=[0, 100, 100, 300, 303], ratio=0.07, random_start=False).tolist() == expected(
        (0, 100, 300), (7, 14, 1)
    )
    torch.manual_seed(0)
    rows = ours.fps(x, batch).tolist()
    assert rows == expected((rows[0], rows[50], rows[150]), (50, 100, 2)) and rows[0] > 0


@pytest.mark.parametrize("dim", [3, 20])
def test_fps_takes_only_finite_rows(device, rng, dim):
    points = oracle.grid_points(rng, 400, dim)
    points[3:200] = np.nan
    rows = ours.fps(*on(device, points, np.arange(400) // 200), 0.1, random_start=False)
    assert rows.tolist() == oracle.farthest(points[:3], 3) + [200 + row for row in oracle.farthest(points[200:], 20)]


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 2), (2, 0.5)])
@pytest.mark.parametrize("form", ["unsorted", "sorted", "sorted and distinct"])
@pytest.mark.parametrize("walks", [2, 1000])
def test_walks_are_the_engine_s_own_on_every_device(device, rng, p, q, form, walks):
    # With repeated arcs, a hub, and dead ends from node 50 on.
    arcs = np.concatenate([rng.integers(0, [[50], [53]], (2, 400)), [[7] * 90, rng.integers(0, 50, 90)]], axis=1)
    arcs = {"unsorted": arcs, "sorted": arcs[:, np.lexsort(arcs[::-1])]}.get(form, np.unique(arcs, axis=1))
    tensors = (*arcs, np.arange(7, 7 + walks) % 55)
    results = []
    for place in (device, "cpu"):
        torch.manual_seed(3)
        results.append(
            [part.cpu().numpy() for part in ours.random_walk(*on(place, *tensors), 20, p, q, return_edge_indices=True)]
        )
    nodes, taken = results[0]
    np.testing.assert_equal(*results)
    steps, moved = np.stack([nodes[:, :-1], nodes[:, 1:]]), taken >= 0
    np.testing.assert_array_equal(arcs[:, np.lexsort(arcs[::-1])][:, taken[moved]], steps[:, moved])
    assert (steps[0] == steps[1])[~moved].all() and (moved == (steps[0] < 50)).all()
    torch.manual_seed(3)
    as_listed = (
        ours.random_walk(*on(device, *tensors), 20, p, q, coalesced=False, return_edge_indices=True)[1].cpu().numpy()
    )
    np.testing.assert_array_equal(arcs[:, as_listed[moved]], steps[:, moved])


def test_biased_walks_follow_the_formula(device):
    row, col, start = on(device, [0, 0, 1, 1, 1, 2, 2, 3], [1, 2, 0, 2, 3, 0, 1, 1], [0] * 40_000)
    walks = ours.random_walk(row, col, start, 2, q=0.5)
    third = walks[walks[:, 1] == 1, 2]
    np.testing.assert_allclose(third.bincount().cpu() / len(third), [0.25, 0, 0.25, 0.5], atol=0.015)
    assert not torch.equal(walks, ours.random_walk(row, col, start, 2, q=0.5))


def test_a_graph_changed_in_place_is_seen():
    row, col = torch.tensor([0, 1, 2]), torch.tensor([1, 2, 0])
    assert ours.random_walk(row, col, row[:1], 2).tolist() == [[0, 1, 2]]
    col.numpy()[:] = [2, 0, 1]
    assert ours.random_walk(row, col, row[:1], 2).tolist() == [[0, 2, 1]]


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("shape", [(3,), (4, 3), (2, 3, 11)])
def test_distances_pass_gradcheck(device, rng, distance, shape):
    a, b = (tensor.requires_grad_() for tensor in on(device, *rng.normal(size=(2, *shape))))
    expected = [(a - b).square().sum(-1) / 2, (a - b).abs().sum(-1), (a * b).sum(-1), torch.cosine_similarity(a, b, -1)]
    torch.testing.assert_close(distance(a, b), expected[DISTANCES.index(distance)])
    assert torch.autograd.gradcheck(distance, (a, b))


def test_strided_and_half_tensors_work(device):
    wide = torch.randint(0, 9, (3, 80), device=device).half().requires_grad_()
    x = wide.T[::2]
    assert torch.equal(ours.knn_graph(x, 3), ours.knn_graph(x.float().contiguous(), 3))
    ours.dot(x, x).sum().backward()
    assert torch.equal(wide.grad.T[::2], 2 * x)


def test_work_is_ordered_with_the_caller_s_stream(device):
    source = torch.rand(20_000, 3, device=device)
    expected, x = ours.knn_graph(source, 8), torch.zeros_like(source)
    lengths, busy = ours.dot(source, source), torch.rand(4096 if device == "cuda" else 8, 4096, device=device)
    stream = torch.cuda.Stream() if device == "cuda" else None
    if stream:
        torch.cuda.synchronize()
    for operator, right in ((lambda: ours.knn_graph(x, 8), expected), (lambda: ours.dot(x, x), lengths)):
        with torch.cuda.stream(stream):
            # The input is not ready until long after the call has begun, and is gone as soon as it returns.
            for _ in range(10):
                busy @ busy.T
            x.copy_(source)
            found = operator().clone()
            x.zero_()
            assert torch.equal(found, right)


@pytest.mark.parametrize("wrap", [torch.jit.script, lambda function: torch.compile(function, backend="aot_eager")])
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_scripts_and_compiled_functions_can_call_them(wrap):
    x, ring = torch.rand(30, 3), torch.arange(30)
    calls = [
        (ours.knn, (x, x[:5], 3)),
        (ours.knn_graph, (x, 3)),
        (ours.radius, (x, x[:5], 0.5)),
        (ours.radius_graph, (x, 0.5)),
        (ours.nearest, (x, x[:5])),
        (ours.fps, (x, None, 0.2, False)),
        (ours.random_walk, (ring, ring.roll(1), ring, 4)),
    ]
    for function, arguments in calls:
        assert torch.equal(wrap(function)(*arguments), function(*arguments))


@pytest.mark.parametrize(
    ("kind", "words", "call"),
    [
        (ValueError, "x must have the shape", lambda x, ids: ours.knn_graph(x[None], 1)),
        (TypeError, "y must be dense and real", lambda x, ids: ours.knn(x, x + 1j, 1)),
        (RuntimeError, "argument 'y'", lambda x, ids: ours.knn(x, np.zeros((1, 2)), 1)),
        (ValueError, "y has 1 dimensions, but x has 2", lambda x, ids: ours.knn(x, x[:, :1], 1)),
        (ValueError, "k must be from 1", lambda x, ids: ours.knn_graph(x, 0)),
        (ValueError, "r must be a number", lambda x, ids: ours.radius_graph(x, -1)),
        (ValueError, "flow must be", lambda x, ids: ours.knn_graph(x, 1, flow="up")),
        (TypeError, "batch must hold integers", lambda x, ids: ours.knn_graph(x, 1, ids.float())),
        (TypeError, "batch must be dense", lambda x, ids: ours.knn_graph(x, 1, ids.to_sparse())),
        (ValueError, "batch_y has 3 values, but y has 4 rows", lambda x, ids: ours.knn(x, x, 1, ids, ids[:3])),
        (ValueError, "batch_x is not sorted", lambda x, ids: ours.nearest(x, x, ids % 2, ids)),
        (ValueError, "batch 1 has rows in x and none in y", lambda x, ids: ours.nearest(x, x, ids)),
        (ValueError, "ratio must be above 0", lambda x, ids: ours.fps(x, ratio=1.5)),
        (ValueError, "ptr must ascend", lambda x, ids: ours.fps(x, ptr=[0, 3])),
        (ValueError, "col has 3 values", lambda x, ids: ours.random_walk(ids, ids[:3], ids, 2)),
        (ValueError, "col must be from 0", lambda x, ids: ours.random_walk(ids, ids - 1, ids, 2)),
        (
            ValueError,
            "start must be from 0 to below 4",
            lambda x, ids: ours.random_walk(ids, ids, ids + 1, 2, num_nodes=4),
        ),
        (ValueError, "q must be positive", lambda x, ids: ours.random_walk(ids, ids, ids, 2, q=0)),
        (ValueError, "b is on meta", lambda x, ids: ours.l1(x, x.to("meta"))),
        (ValueError, "b has the shape (3, 2)", lambda x, ids: ours.l1(x, x[:3])),
    ],
)
def test_an_error_names_its_argument(device, kind, words, call):
    with pytest.raises(kind, match=re.escape(words)):
        call(torch.rand(4, 2, device=device), torch.arange(4, device=device))


def test_devices_must_agree(device):
    x = torch.rand(4, 2, device=device)
    assert torch.equal(nearwalk.knn(x, 1).indices[:, 0], ours.knn_graph(x, 1)[0])
    if device == "cuda":
        with pytest.raises(ValueError, match="y is on cpu, but x is on cuda:0"):
            ours.knn(x, x.cpu(), 1)

"""Numbers whose distances would overflow, vanish or be rounded in their own type."""

import numpy as np
import pytest
import torch

import nearwalk
import nearwalk.torch as ours

NOW = 17 * 10**17


def answers(points, unit, device):
    x, batch = torch.tensor(points, device=device), torch.arange(len(points), device=device) // 120
    found = [
        ours.knn_graph(x, 4, batch),
        ours.knn(x, x[::3], 4),
        ours.radius_graph(x, 1500 * unit, batch, max_num_neighbors=6),
        ours.fps(x, batch, 0.1, random_start=False),
    ]
    return [tensor.tolist() for tensor in found] + [nearwalk.knn(points, 4, device=str(device)).indices.tolist()]


@pytest.mark.parametrize("dim", [3, 16])
@pytest.mark.parametrize(("dtype", "power"), [("f4", 64), ("f4", 118), ("f4", -110), ("f8", 700), ("f8", -700)])
def test_a_power_of_two_changes_no_answer(device, rng, dim, dtype, power):
    points = rng.integers(-500, 500, (300, dim))
    assert answers((points * 2.0**power).astype(dtype), 2.0**power, device) == answers(points, 1, device)


@pytest.mark.parametrize("dim", [3, 16])
@pytest.mark.parametrize("odd", ["no data", "tiny gaps", "tiny values"])
def test_mixed_scales_get_the_answers_of_64_bits(device, rng, dim, odd):
    points = rng.integers(-500, 500, (300, dim)).astype("f4")
    if odd == "no data":
        points[6, 2] = np.finfo("f4").min
    elif odd == "tiny gaps":
        points[:50] *= 2.0**-120
    else:
        points[::2, 1] *= 2.0**-120
    assert answers(points, 1, device) == answers(points.astype("f8"), 1, device)


def test_scales_that_no_float_spans_are_refused(device):
    with pytest.raises(ValueError, match="no 64-bit float holds"):
        ours.knn_graph(torch.tensor([1.0, 2.0, -1.7e308], dtype=torch.float64, device=device), 1)


@pytest.mark.parametrize("offset", [NOW, -NOW])
def test_large_integers_keep_every_bit(device, rng, offset):
    points = rng.integers(-500, 500, (300, 3))
    stamped = points + np.array([offset, 0, offset])
    assert answers(stamped, 1, device) == answers(points, 1, device)
    far, near = (nearwalk.nearest(rows[:200], rows[200:]).distances for rows in (stamped, points))
    np.testing.assert_array_equal(far, near)
    gaps = abs(points[:150] - points[150:]).sum(axis=1).tolist()
    assert nearwalk.distance(stamped[:150], stamped[150:], "l1").values.tolist() == gaps
    assert ours.l1(*torch.tensor(stamped, device=device).chunk(2)).tolist() == gaps


def test_integers_that_floats_would_round_are_refused(device):
    spread, close = np.array([[1], [NOW + 1], [NOW + 2]]), np.array([[NOW + 1], [NOW + 2]])
    calls = [
        lambda: nearwalk.knn(spread, 1),
        lambda: nearwalk.knn(close, 1, metric="dot"),
        lambda: nearwalk.nearest([[0.5]], close),
        lambda: nearwalk.distance(close, close, "dot"),
        lambda: ours.knn_graph(torch.tensor(spread, device=device), 1),
        lambda: ours.knn_graph(torch.tensor(close, device=device), 1, cosine=True),
    ]
    for call in calls:
        with pytest.raises(ValueError, match="would round"):
            call()
    top = np.array([[2**64 - 1], [2**64 - 4]], np.uint64)
    assert nearwalk.knn(top, 1).distances.tolist() == [[3], [3]]


def test_row_distances_are_promoted_for_arrays_and_keep_their_type_for_tensors(device):
    a = np.full((1, 2), 2.0**100, "f4")
    assert nearwalk.distance(a, a, "dot").values.tolist() == [2.0**201]
    found = ours.dot(*[torch.tensor(a, device=device)] * 2)
    assert (found.dtype, found.tolist()) == (torch.float32, [np.inf])

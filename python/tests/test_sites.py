"""Sites as surveyors bring them: designs, tiles in degrees, and no-data heights."""

import numpy as np
import pytest

import nearwalk

UTM = np.array([5e5, 5.4e6, 300])


def terrain(count, seed):
    x, y = np.random.default_rng(seed).uniform(0, 50, (2, count))
    return np.c_[x, y, 2 * np.sin(x / 5) * np.cos(y / 7) + np.sin(x * y / 200)]


def turned(points, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return (points - points.mean(0)) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + points.mean(0)


def in_degrees(points):
    return nearwalk.Dataset(points, crs="EPSG:32633").to_crs("EPSG:4326")


def test_a_matrix_moves_a_tile_in_degrees_as_it_moved_the_whole():
    true = terrain(4000, 0) * 60 + UTM
    scan, reference = in_degrees(turned(true, 1)), in_degrees(terrain(4000, 1) * 60 + UTM)
    whole = nearwalk.align(scan, reference)
    in_tile = true[:, 0] > UTM[0] + 2500
    tile = nearwalk.align(scan[in_tile], reference, matrix=whole.transform)
    np.testing.assert_allclose(tile.moved.positions, whole.moved.positions[in_tile], rtol=0, atol=1e-8)
    with pytest.raises(ValueError, match="needs the reference"):
        nearwalk.align(scan[in_tile], matrix=whole.transform)


def test_a_scan_is_laid_on_the_faces_of_a_coarse_design():
    corners = np.array([[0, 0, 0], [10, 0, 0], [9, 6, 0], [0, 5, 0], [3, 2, 4.0]])
    faces = np.array([[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]])
    rng = np.random.default_rng(0)
    true = (corners[faces[rng.integers(4, size=5000)]] * rng.dirichlet([1, 1, 1], 5000)[..., None]).sum(1)
    found = nearwalk.align(nearwalk.Dataset(turned(true, 2) + 0.1), nearwalk.Dataset(corners, faces=faces))
    np.testing.assert_allclose(found.moved.positions, true, atol=0.01)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_no_data_heights_count_for_nothing(dtype):
    scan, reference = (terrain(3000, 0) + [0.3, 0.2, 0.1]).astype(dtype), terrain(3000, 1)
    marked, blank = scan.copy(), scan.copy()
    marked[::50, 2], blank[::50, 2] = -3.4e38, np.nan
    assert nearwalk.volume(marked, reference).cut == nearwalk.volume(blank, reference).cut
    assert nearwalk.align(marked, reference).shift == nearwalk.align(blank, reference).shift
    np.testing.assert_array_equal(nearwalk.voxel(marked, size=2).indices, nearwalk.voxel(blank, size=2).indices)


@pytest.mark.parametrize("degrees", [0, 30, 45, 135])
def test_a_trench_has_its_volume_at_any_bearing(degrees):
    corners = turned(np.array([[0, 0, 1], [500, 0, 1], [0, 1, 1], [500, 1, 1.0]]), degrees)
    trench = nearwalk.Dataset(corners, faces=[[0, 1, 3], [0, 3, 2]])
    assert nearwalk.volume(trench, level=0).fill == pytest.approx(500, rel=0.01)


def test_three_points_are_a_plane():
    assert nearwalk.volume([[0, 0, 1], [10, 0, 1], [0, 10, 1]], level=0).fill == pytest.approx(50, rel=0.01)


def test_a_section_between_two_points_has_both():
    points = terrain(100, 0) + UTM
    for first in range(99):
        found = nearwalk.section(points, points[first : first + 2, :2], width=0.01).indices
        assert {first, first + 1} <= set(found)

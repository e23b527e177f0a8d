"""The tools, on arrays."""

import numpy as np
import pandas as pd
import pytest

import nearwalk

LINE = np.float32([[0, 0, 0], [1, 0, 0], [2, 0, 0], [10, 0, 0]])


def hills(seed):
    x, y = np.random.default_rng(seed).uniform(0, 20, (2, 3000))
    return np.c_[x, y, 2 * np.sin(x / 3) + 1.5 * np.cos(y / 2) + np.sin(x * y / 40)]


def test_outliers_gives_a_mask_and_its_figures():
    found = nearwalk.outliers(LINE, k=np.int64(1), sigma=1)
    assert found.outlier.dtype == bool and LINE[found.outlier].tolist() == [[10, 0, 0]]
    assert (found.spacing.tolist(), found.outliers, found.mean, found.k) == ([1, 1, 1, 8], 1, 2.75, 1)


def test_clusters_keep_to_their_batches():
    assert nearwalk.cluster(LINE, radius=1.5).cluster.tolist() == [0, 0, 0, 1]
    found = nearwalk.cluster(LINE, radius=1.5, min_size=2, batch=[0, 0, 1, 1])
    assert (found.cluster.tolist(), found.clusters, found.unclustered) == ([0, 0, -1, -1], 1, 2)


def test_a_length_that_is_left_out_follows_the_spacing():
    small, large = (nearwalk.voxel(hills(0) * scale) for scale in (1, 100))
    assert large.size == pytest.approx(100 * small.size) and 1 < len(small.indices) == small.samples < 3000


def test_normals_are_rows_of_three():
    found = nearwalk.normals(hills(0) * [1, 1, 0])
    np.testing.assert_allclose(found.normals, np.tile([0, 0, 1], (3000, 1)), atol=1e-6)


def test_a_scan_is_aligned_and_compared():
    scan, reference = hills(1) + [0.2, -0.1, 0.3], hills(2)
    transform = nearwalk.align(scan, reference).transform
    np.testing.assert_allclose(transform[:3, 3], [-0.2, 0.1, -0.3], atol=0.05)
    found = nearwalk.compare(LINE + [0, 0, 0.5], LINE, tolerance=0.5)
    assert (found.distances.tolist(), found.within, found.normals) == ([0.5] * 4, 1, None)


def test_a_matrix_is_applied_as_it_is():
    matrix = np.eye(4)
    matrix[:3, 3] = [3, 0, 4]
    found = nearwalk.align(LINE, matrix=matrix)
    assert (found.transform.tolist(), found.shift, found.residuals.tolist()) == (matrix.tolist(), 5, [])
    assert nearwalk.align(LINE, LINE, matrix=matrix, pairs=[[0, 0]]).residuals.tolist() == [5]
    with pytest.raises(ValueError, match="scales"):
        nearwalk.align(LINE, matrix=np.diag([2, 2, 2, 1]))


def test_volume_is_measured_against_a_level_or_a_mesh():
    slab = np.array([[0.0, 0, 2], [10, 0, 2], [0, 10, 2], [10, 10, 2]])
    found = nearwalk.volume(slab, level=0.5)
    assert (found.fill, found.cut, found.area) == pytest.approx((150, 0, 100), rel=1e-3)
    assert found.heights.tolist() == [1.5] * 4
    assert nearwalk.volume(slab, slab + [0, 0, 1], faces=[[0, 1, 2]]).cut == pytest.approx(50, rel=0.01)
    with pytest.raises(ValueError, match="exactly one"):
        nearwalk.volume(slab)


def test_a_reference_with_faces_is_a_mesh():
    corners = [[-9.0, -9, 1], [30, -9, 1], [0, 30, 1]]
    found = nearwalk.compare(LINE, corners, faces=[[0, 1, 2]], signed=True)
    assert (found.distances.tolist(), found.method, found.lod95) == ([-1] * 4, "faces", None)
    with pytest.raises(ValueError, match="from 0 to 2"):
        nearwalk.compare(LINE, corners, faces=[[0, 1, 3]])


def test_change_is_measured_along_the_normals_of_core_points():
    before = hills(0) * [1, 1, 0]
    core = [[10.0, 10, 0, 0, 0, -1], [90, 10, 0, 0, 0, 1]]
    found = nearwalk.compare(before + [0, 0, 0.5], before, signed=True, core=core)
    np.testing.assert_allclose(found.distances, [-0.5, np.nan])
    assert found.significant.dtype == bool and found.significant.tolist() == [True, False]


def test_an_audit_lists_its_findings():
    found = nearwalk.audit(LINE, [[1, 0, 1, 0], [0, 1, 2, 3]], k=1)
    assert (found.faults, found.findings["kind"].tolist()) == (2, ["wrong", "missing"])
    assert (found.findings["neighbour"].tolist(), found.findings["edge"].tolist()) == ([0, 2], [3, -1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nearwalk.outliers(LINE, k=0), "k must be a whole number of 1 or more"),
        (lambda: nearwalk.cluster(LINE, radius=float("nan")), "radius cannot be nan"),
        (lambda: nearwalk.audit(LINE, [[0], [1]]), "exactly one of k and radius"),
        (lambda: nearwalk.audit(LINE, [[0], [1]], k=1, metric="l3"), "metric must be one of l2, l1"),
        (lambda: nearwalk.compare(LINE, LINE + 1e6), "do not overlap"),
        (lambda: nearwalk.compare(LINE, LINE[:, :2]), "2"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_data_frame_goes_by_the_titles_of_its_axes():
    frame = pd.DataFrame(LINE, columns=["z", "y", "x"]).assign(id=[0, 100, 200, 300])
    assert nearwalk.cluster(frame, radius=2).cluster.tolist() == [0, 0, 0, 1]
    assert nearwalk.crop(frame, where="z > 0 and id < 300").indices.tolist() == [1, 2]
    found = nearwalk.nearest(frame, frame[["x", "y", "z"]])
    assert (found.indices.tolist(), found.distances.tolist()) == ([0, 1, 2, 3], [0] * 4)


def test_longitude_and_latitude_in_a_data_frame_are_degrees(tmp_path):
    lon, lat = np.mgrid[9:9.001:11j, 48:48.001:11j].reshape(2, -1)
    frame = pd.DataFrame({"lat": lat, "lon": lon, "elevation": 291.0})
    frame.to_csv(tmp_path / "a.csv", index=False)
    expected = nearwalk.volume(nearwalk.read(tmp_path / "a.csv"), level=290).fill
    # A metre over 75 m by 111 m.
    assert expected == pytest.approx(8300, rel=0.2)
    for data in (frame, nearwalk.Dataset(frame), nearwalk.Dataset(frame, positions=["lon", "lat", "elevation"])):
        assert nearwalk.volume(data, level=290).fill == pytest.approx(expected)
    assert nearwalk.Dataset(frame, crs="none").crs is None
    assert nearwalk.Dataset(frame * 1000).crs is None

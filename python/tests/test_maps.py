"""Projections and layouts."""

import numpy as np
import pytest

import nearwalk


def nearest_other(pos):
    return nearwalk.knn(pos, 1).indices[:, 0]


@pytest.mark.parametrize("dim", [2, 3])
def test_umap_keeps_classes_apart_and_leaves_out_what_is_not_finite(dim):
    rng = np.random.default_rng(0)
    classes = np.arange(300) % 6
    features = 10 * np.eye(8)[classes] + rng.standard_normal((300, 8))
    features[-1, 0] = np.nan
    found = nearwalk.project(features, dim=dim, k=10, epochs=100)
    assert found.pos.shape == (300, dim) and found.placed == 299 and np.isnan(found.pos[-1]).all()
    assert np.mean(classes[nearest_other(found.pos[:-1])] == classes[:-1]) > 0.95


def test_pca_is_in_the_units_of_the_data():
    line = np.outer([0, 1, 2], [1, 2, 2, 4])
    np.testing.assert_allclose(nearwalk.project(line, method="pca").pos, [[-5, 0], [0, 0], [5, 0]], atol=1e-6)


def test_settings_out_of_range_are_refused():
    for keywords in ({"dim": 4}, {"min_dist": 2}, {"metric": "dot"}):
        with pytest.raises(ValueError):
            nearwalk.project(np.eye(5), **keywords)
    with pytest.raises(ValueError):
        nearwalk.Graph([[0], [1]]).layout(dim=4)


@pytest.mark.parametrize("dim", [2, 3])
def test_a_ring_is_laid_out_with_each_node_by_its_neighbours(dim):
    nodes = np.arange(30)
    pos = nearwalk.Graph([nodes, np.roll(nodes, 1)]).layout(dim=dim).pos
    assert pos.shape == (30, dim) and np.isin((nearest_other(pos) - nodes) % 30, [1, 29]).mean() > 0.8

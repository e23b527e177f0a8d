"""The habits of SciPy, Open3D, PyTorch3D and scikit-learn."""

import pickle
import re

import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn import neighbors
from sklearn.cluster import DBSCAN
from sklearn.manifold import TSNE
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import nearwalk
from nearwalk.sklearn import KNeighborsTransformer, RadiusNeighborsTransformer


@pytest.mark.parametrize(("metric", "p"), [("euclidean", 2), ("manhattan", 1), ("cityblock", 1)])
@pytest.mark.parametrize("shape", [(20, 3), (3,)])
def test_neighbours_unpack_as_scipys_do(device, rng, metric, p, shape):
    points, queries = rng.random((200, 3)), rng.random(shape)
    for k, found in (
        (4, nearwalk.knn(points, 4, queries=queries, metric=metric, device=device)),
        (1, nearwalk.nearest(points, queries, metric=metric, device=device)),
    ):
        distances, indices = found
        expected = KDTree(points).query(queries, k, p=p)
        np.testing.assert_allclose(distances, expected[0], strict=True)
        assert indices.tolist() == np.array(expected[1]).tolist() == found[1].tolist()


def test_row_splits_are_batches(device, rng):
    points, queries = rng.random((30, 3)), rng.random((6, 3))
    splits = {"splits": [0, 10, 10, 30], "query_splits": [0, 2, 3, 6]}
    batches = {"batch": [0] * 10 + [2] * 20, "query_batch": [0, 0, 1, 2, 2, 2]}
    for search, size in ((nearwalk.knn, 3), (nearwalk.radius, 0.5)):
        found, expected = (search(points, size, queries=queries, device=device, **it) for it in (splits, batches))
        np.testing.assert_array_equal(found.indices, expected.indices)
    nearest = nearwalk.nearest(points, queries, device=device, **splits).indices
    assert (nearest[:2] < 10).all() and nearest[2] == -1 and (nearest[3:] >= 10).all()
    assert nearwalk.sample(points, 1, splits=splits["splits"], device=device).indices.tolist() == [0, 10]
    assert nearwalk.cluster(points, radius=9, splits=splits["splits"], device=device).clusters == 2


def test_a_dense_batch_is_each_cloud_by_itself(device, rng):
    clouds, queries = rng.random((3, 20, 4)), rng.random((3, 5, 4))
    clouds[1, 2:] = np.nan
    for asking in (None, queries):
        found = nearwalk.knn(clouds, 3, queries=asking, device=device)
        within = nearwalk.radius(clouds, 0.6, queries=asking, device=device)
        each = [None] * 3 if asking is None else asking
        alone = [nearwalk.knn(cloud, 3, queries=own) for cloud, own in zip(clouds, each, strict=True)]
        np.testing.assert_array_equal(found.indices, [part.indices for part in alone])
        np.testing.assert_array_equal(found.distances, [part.distances for part in alone])
        np.testing.assert_array_equal(
            found.to_sparse()[-len(found.indices[2]) :, 40:].data, np.ravel(alone[2].distances)
        )
        alone = [nearwalk.radius(cloud, 0.6, queries=own) for cloud, own in zip(clouds, each, strict=True)]
        np.testing.assert_array_equal(within.indices, np.concatenate([part.indices for part in alone]))
    assert nearwalk.nearest(clouds, clouds, device=device).indices[2].tolist() == list(range(20))
    samples = nearwalk.sample(clouds, 4, device=device).indices.tolist()
    assert samples[1:] == [[0, 1, -1, -1], nearwalk.sample(clouds[2], 4).indices.tolist()]


def test_a_sparse_matrix_keeps_distances_of_zero_and_leaves_out_padding():
    points = [[0.0], [0], [3], [np.nan]]
    for found in (nearwalk.knn(points, 5), nearwalk.radius(points, 9)):
        matrix = found.to_sparse()
        assert (matrix.shape, matrix.indptr.tolist()) == ((4, 4), [0, 2, 4, 6, 6])
        assert (matrix.indices.tolist(), matrix.data.tolist()) == ([1, 2, 0, 2, 0, 1], [0, 3, 0, 3, 3, 3])
    assert nearwalk.nearest(points, [2.0]).to_sparse().toarray().tolist() == [[0, 0, 1, 0]]
    assert nearwalk.knn(points, 2, queries=np.empty((0, 1))).to_sparse().shape == (0, 4)


@pytest.mark.parametrize("protocol", [2, pickle.HIGHEST_PROTOCOL])
def test_an_index_pickles_and_prints(rng, protocol):
    points, batch = 2**60 + rng.integers(0, 1000, (1500, 2)), rng.integers(0, 3, 1500)
    index = nearwalk.Index(points, batch)
    expected = index.knn(3, queries=points[:9], query_batch=batch[:9])
    queries, batch[:] = batch[:9].copy(), 0
    again = pickle.loads(pickle.dumps(index, protocol))
    found = pickle.loads(pickle.dumps(again.knn(3, queries=points[:9], query_batch=queries), protocol))
    np.testing.assert_array_equal(list(found), list(expected))
    assert repr(again) == "Index(1,500 points, 2 dimensions, float64, 3 batches)"


LINE = np.zeros((4, 1))


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("splits must ascend from 0 to the 4 rows", lambda: nearwalk.knn(LINE, 1, splits=[0, 3])),
        ("splits must ascend", lambda: nearwalk.knn(LINE, 1, splits=[0, 5, 4])),
        ("give batch or splits", lambda: nearwalk.knn(LINE, 1, splits=[0, 4], batch=[0] * 4)),
        ("query_splits has 3 values", lambda: nearwalk.nearest(LINE, LINE, splits=[0, 4], query_splits=[0, 2, 4])),
        ("gives its batches already", lambda: nearwalk.knn(LINE[None], 1, batch=[0] * 4)),
        ("queries must have the shape (1, queries, 1)", lambda: nearwalk.nearest(LINE[None], LINE)),
        ("queries has 2 dimensions", lambda: nearwalk.nearest(LINE, [1, 2])),
        ("batch must name an attribute", lambda: nearwalk.knn(LINE, 1, batch="scan")),
    ],
)
def test_an_error_names_its_argument(words, call):
    with pytest.raises(ValueError, match=re.escape(words)):
        call()


@parametrize_with_checks([KNeighborsTransformer(), RadiusNeighborsTransformer()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("mode", ["distance", "connectivity"])
def test_the_transformers_give_their_namesakes_graphs(device, rng, mode):
    scattered, grid = rng.random((100, 5)), np.mgrid[:5, :5].reshape(2, -1).T
    for ours, keywords, points in (
        (KNeighborsTransformer, {"n_neighbors": 4}, scattered),
        (RadiusNeighborsTransformer, {"radius": 1.0}, grid),
        (RadiusNeighborsTransformer, {"radius": 0.0}, grid.astype(np.float32)),
    ):
        found = ours(mode=mode, device=device, **keywords).fit_transform(points)
        expected = getattr(neighbors, ours.__name__)(mode=mode, **keywords).fit_transform(points)
        assert found.nnz == expected.nnz
        np.testing.assert_allclose(found.toarray(), expected.toarray())


@pytest.mark.filterwarnings("error")
def test_dbscan_and_tsne_take_the_graph(rng):
    classes = np.arange(90) % 3
    points = 10 * np.eye(3)[classes] + rng.normal(size=(90, 3))
    pipeline = make_pipeline(RadiusNeighborsTransformer(radius=1.5), DBSCAN(1.5, metric="precomputed"))
    np.testing.assert_array_equal(pipeline.fit_predict(points), DBSCAN(1.5).fit_predict(points))
    tsne = TSNE(perplexity=10, metric="precomputed", init="random", random_state=0)
    placed = make_pipeline(KNeighborsTransformer(n_neighbors=31), tsne).fit_transform(points)
    assert (classes[nearwalk.knn(placed, 1).indices[:, 0]] == classes).all()


def test_a_symmetric_graph_has_each_entry_both_ways(rng):
    points = rng.random((60, 3))
    plain, symmetric = (KNeighborsTransformer(symmetric=it).fit_transform(points) for it in (False, True))
    np.testing.assert_array_equal(symmetric.toarray(), np.maximum(plain.toarray(), plain.toarray().T))
    assert symmetric.indices[symmetric.indptr[:-1]].tolist() == list(range(60))

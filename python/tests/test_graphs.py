"""Graphs in every form, and their tools as functions and as methods."""

import pickle
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data

import nearwalk

# Two triangles, joined by the edge from 2 to 3.
EDGES = np.array([[0, 1, 2, 2, 3, 4, 5], [1, 2, 0, 3, 4, 5, 3]])


def test_communities_of_a_graph_or_of_its_edges():
    for found in (nearwalk.Graph(EDGES).communities(), nearwalk.communities(EDGES)):
        assert (found.community.tolist(), found.sizes.tolist()) == ([0, 0, 0, 1, 1, 1], [3, 3])
        assert found.modularity == pytest.approx(5 / 14)


def test_only_the_measures_that_are_asked_for_come_back():
    graph = nearwalk.Graph(EDGES)
    found = graph.centrality("betweenness")
    assert found.betweenness == pytest.approx([0, 0, 0.6, 0.6, 0, 0])
    assert (found.pagerank, found.degree, found.betweenness_is) == (None, None, "exact")
    found = graph.centrality(["core", "degree"])
    assert (found.core.tolist(), found.degree.tolist(), found.in_degree) == ([2] * 6, [2, 2, 3, 3, 2, 2], None)
    assert graph.centrality().pagerank.sum() == pytest.approx(1)


def test_paths_and_strong_components_follow_directions():
    graph = nearwalk.Graph(EDGES, weights=[1, 1, 1, 2.5, 1, 1, 1], directed=True)
    found = graph.path(0, np.int64(4))
    assert (found.nodes.tolist(), found.length, found.hops) == ([0, 1, 2, 3, 4], 5.5, 4)
    assert graph.components(strong=True).component.tolist() == [0, 0, 0, 1, 1, 1]
    with pytest.raises(ValueError, match="no path leads from 4 to 0"):
        graph.path(4, 0)
    with pytest.raises(ValueError, match="no node"):
        graph.path(0, 6)


def arcs(graph):
    weights = [None] * graph.edge_index.shape[1] if graph.edge_weight is None else graph.edge_weight.tolist()
    return dict(zip(map(tuple, graph.names[graph.edge_index].T.tolist()), weights, strict=True))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_a_networkx_graph_gives_networkxs_results_by_name(kind):
    theirs = kind([(9, "b"), ("b", (1, 2), {"weight": 3}), ((1, 2), 9), ("b", 9), (9, 0)])
    theirs.add_node("alone")
    graph = nearwalk.Graph(theirs)
    found = graph.centrality("pagerank")
    assert found.names.tolist() == list(theirs) and graph.directed == theirs.is_directed()
    assert dict(zip(found.names, found.pagerank, strict=True)) == pytest.approx(
        nx.pagerank(theirs, tol=1e-12, max_iter=999)
    )
    assert found.top_pagerank[0] == found.names[found.pagerank.argmax()]
    path = graph.path((1, 2), 0)
    assert (path.nodes.tolist(), path.indices.tolist(), path.source) == ([(1, 2), 9, 0], [2, 0, 3], (1, 2))
    with pytest.raises(ValueError, match="no path leads from b to alone"):
        graph.path("b", "alone")


def test_every_form_of_a_graph_has_the_same_arcs():
    triples = [("p", "q", 2.0), ("q", "r", 0.5)]
    table = pd.DataFrame(triples, columns=["src", "dst", "Weight"])
    other = table.set_axis(["a", "b", "c"], axis=1)[["c", "b", "a"]]
    theirs = nx.DiGraph([(a, b, {"cost": weight}) for a, b, weight in triples])
    data = Data(edge_index=torch.tensor([[0, 1], [1, 2]]), edge_weight=torch.tensor([2, 0.5]), num_nodes=3)
    for graph in (
        nearwalk.Graph(triples, directed=True),
        nearwalk.Graph((edge[:2] for edge in triples), weights=[2, 0.5], directed=True),
        nearwalk.Graph(np.array([["p", "q"], ["q", "r"]]), weights=[2, 0.5], directed=True),
        nearwalk.Graph(table, directed=True),
        nearwalk.Graph((table.src, table.dst), weights=table.Weight, directed=True),
        nearwalk.Graph(other, source="a", target="b", weights="c", directed=True),
        nearwalk.Graph(theirs, weights="cost"),
        nearwalk.Graph(nx.to_scipy_sparse_array(theirs, weight="cost"), names="pqr"),
        nearwalk.Graph(edge_index=[[0, 1], [1, 2]], weights=[2, 0.5], names="pqr", directed=True),
        nearwalk.Graph(data, names="pqr"),
        nearwalk.Graph(nearwalk.Dataset(table, directed=True)),
    ):
        for copy in (graph, pickle.loads(pickle.dumps(graph))):
            assert arcs(copy) == {("p", "q"): 2, ("q", "r"): 0.5}
            assert repr(copy) == "Graph(3 nodes, 2 directed weighted edges, names=['p', 'q', 'r'])"


def test_directions_and_weights_can_be_overridden():
    theirs = nx.Graph([("p", "q", {"weight": 2})])
    both_ways = {("p", "q"): 2, ("q", "p"): 2}
    assert arcs(nearwalk.Graph(theirs, directed=True)) == arcs(nearwalk.Graph(theirs)) == both_ways
    assert nearwalk.Graph(theirs, weights=False).edge_weight is None
    assert arcs(nearwalk.Graph(nearwalk.Dataset(nx.DiGraph(theirs)), directed=False)) == both_ways
    symmetric = nearwalk.Graph(sparse.csr_matrix([[0, 1], [1, 0]]))
    assert repr(symmetric) == "Graph(2 nodes, 1 undirected edges)"


def test_numbered_nodes_are_sorted_unless_they_are_listed():
    pairs = [(30, 10), (10, 20), (20, 30)]
    for edges in (pairs, pd.DataFrame(pairs)):
        assert nearwalk.Graph(edges).names.tolist() == [10, 20, 30]
        assert nearwalk.Graph(edges, names=[20, 5, 30, 10]).components().component.tolist() == [0, 1, 0, 0]
        assert nearwalk.Graph(edges, num_nodes=40).names.tolist() == list(range(40))


def test_a_table_may_have_numbers_at_one_end_and_text_at_the_other():
    table = pd.DataFrame({"user": [2**60 + 1, 7], "film": pd.Categorical(["Up", "Up"])})
    assert nearwalk.Graph(table).path(7, 2**60 + 1).nodes.tolist() == [7, "Up", 2**60 + 1]


def test_walks_start_and_end_by_name(device):
    graph = nearwalk.Graph([("p", "q"), ("q", "r")], directed=True)
    assert graph.walks(starts=["q", "p"], length=3, walks_per_node=1, device=device).named() == [
        ["q", "r"],
        list("pqr"),
    ]
    assert graph.layout(device=device).names.tolist() == graph.communities().names.tolist() == list("pqr")


@pytest.mark.parametrize(
    ("kind", "words", "call"),
    [
        (TypeError, "a graph must be a 2 × E array", lambda: nearwalk.Graph("edges.csv")),
        (TypeError, "a graph must be", lambda: nearwalk.Graph({"ab": 1})),
        (ValueError, "must all be pairs of names", lambda: nearwalk.Graph(["ab", "cd", "ef"])),
        (TypeError, "edge_index must hold integers", lambda: nearwalk.Graph([[0.0, 1, 2], [1, 2, 0]])),
        (ValueError, "could be two edges", lambda: nearwalk.Graph([(0, 1), (2, 3)])),
        (ValueError, "lacks one of its ends", lambda: nearwalk.Graph(pd.DataFrame({"a": ["p"], "b": [None]}))),
        (
            ValueError,
            "source must name a column among [0, 1]",
            lambda: nearwalk.Graph(pd.DataFrame([[1, 2]]), source=2, target=1),
        ),
        (ValueError, "weights is 'cost', but", lambda: nearwalk.Graph(nx.path_graph(2), weights="cost")),
        (ValueError, "must be square", lambda: nearwalk.Graph(sparse.eye(2, 3))),
        (ValueError, "has 'p' twice", lambda: nearwalk.Graph([[0], [1]], names="pp")),
        (ValueError, "the node 'q', which is not among", lambda: nearwalk.Graph([("p", "q")], names="p")),
        (ValueError, "target: no node or row is called 'z'", lambda: nearwalk.path([("p", "q")], "p", "z")),
        (ValueError, "data has no edges", lambda: nearwalk.Graph(nearwalk.Dataset(np.eye(3)))),
    ],
)
def test_an_error_names_its_argument(kind, words, call):
    with pytest.raises(kind, match=re.escape(words)):
        call()


def test_each_setting_of_a_layout_counts():
    graph = nearwalk.Graph(nx.karate_club_graph())
    usual = graph.layout(device="cpu").pos
    assert np.array_equal(graph.layout(gravity=1, spacing=1, device="cpu").pos, usual)
    for setting in ({"gravity": 5}, {"spacing": 3}, {"unweighted": True}):
        assert not np.array_equal(graph.layout(**setting, device="cpu").pos, usual)
    assert not np.array_equal(*(graph.layout(linlog=linlog, device="cpu").pos for linlog in (False, True)))
    with pytest.raises(ValueError, match=r"gravity must be from 0\.1 to 10, but it is 11"):
        graph.layout(gravity=11)


ROADS = [("A", "B", 5), ("B", "C", 2), ("A", "C", 10)]


def test_a_column_of_lengths_counts_in_paths_and_is_no_strength(tmp_path, caplog):
    table = pd.DataFrame(ROADS, columns=["from", "to", "distance"]).assign(year=1999)
    table.to_csv(tmp_path / "roads.csv", index=False)
    read = nearwalk.read(tmp_path / "roads.csv")
    theirs = nx.from_pandas_edgelist(table, "from", "to", True)
    for data in (table, read, nearwalk.Dataset(table), theirs, list(theirs.edges(data=True))):
        graph = nearwalk.Graph(data)
        for same in (graph, pickle.loads(pickle.dumps(graph)), nearwalk.Graph(graph, directed=True)):
            assert same.path("C", "A").length == 7
        assert graph.centrality("degree", weights="all").degree.tolist() == [2, 2, 2]
        assert nearwalk.Graph(data, weights=False).path("A", "C").length == 1
    assert 'the column "distance" for the edges\' lengths, and left out "year"' in caplog.text
    assert nearwalk.path(nx.MultiGraph(theirs), "A", "C").length == 7
    assert (
        nearwalk.path(Data(edge_index=torch.tensor([[0], [1]]), cost=torch.tensor([4]), num_nodes=2), 0, 1).length == 4
    )
    for directed in (None, True):
        chosen = nearwalk.Graph(read, weights="distance", directed=directed)
        assert arcs(chosen) == arcs(nearwalk.Graph(ROADS))
    with pytest.raises(ValueError, match="nothing of that name"):
        nearwalk.Graph(chosen, weights="toll")


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_parallel_edges_have_networkxs_lengths(kind, is_weighted):
    theirs = kind(nx.cycle_graph(12))
    edges = np.random.default_rng(0).integers(0, 12, (60, 3)).tolist()
    theirs.add_edges_from((a, b, {"weight": weight + 1} if is_weighted else {}) for a, b, weight in edges)
    graph = nearwalk.Graph(nearwalk.Dataset(theirs)[:])
    expected = nx.shortest_path_length(theirs, 0, weight="weight")
    assert {node: graph.path(0, node).length for node in theirs} == expected
    between = nx.betweenness_centrality(theirs, weight="weight")
    assert graph.centrality("betweenness", weights="all").betweenness == pytest.approx(list(between.values()))


def test_a_data_frame_may_be_an_adjacency_matrix():
    for theirs in (nx.path_graph("abcd"), nx.path_graph(3), nx.DiGraph([("x", "y", {"weight": 2})])):
        matrix = nx.to_pandas_adjacency(theirs)
        for data in (matrix, matrix[matrix.columns[::-1]]):
            assert arcs(nearwalk.Graph(data)) == arcs(nearwalk.Graph(theirs))
    assert nearwalk.Dataset(matrix).edge_index.tolist() == [[0], [1]]
    assert nearwalk.Dataset(pd.DataFrame(np.eye(4))).kind == "features"
    assert nearwalk.Graph(pd.DataFrame([(0, 1), (1, 2)])).num_nodes == 3
    with pytest.raises(ValueError, match="could be an adjacency matrix"):
        nearwalk.Graph(pd.DataFrame([(0, 1), (1, 0)]))


def test_zeros_that_fill_a_sparse_matrixs_blocks_are_no_edges():
    matrix = nx.to_scipy_sparse_array(nx.path_graph(4))
    assert arcs(nearwalk.Graph(matrix.tobsr((2, 2)))) == arcs(nearwalk.Graph(nx.path_graph(4)))

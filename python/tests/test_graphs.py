"""The tools on graphs, as functions and as methods."""

import numpy as np
import pytest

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

"""Datasets: from files, from what other libraries hold, and back."""

import copy
import gc
import pickle
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

import nearwalk
from nearwalk import Dataset

ROOT = Path(__file__).parents[2]
SQUARE = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])


def lists(dataset):
    return {name: values.tolist() for name, values in dataset.attributes.items()}


@pytest.mark.parametrize("extension", ["ply", "npz", "csv", "las", "laz"])
def test_a_cloud_comes_back_from_each_format(tmp_path, extension):
    cloud = Dataset(SQUARE + [500_000.25, 5_400_000, 0], attributes={"intensity": np.uint16([1, 2, 3, 4])})
    nearwalk.write(tmp_path / f"cloud.{extension}", cloud, depth=[0.5, 1.5, 2.5, 3.5])
    found = nearwalk.read(tmp_path / f"cloud.{extension}")
    np.testing.assert_allclose(found.positions, cloud.positions, atol=1e-6, rtol=0)
    assert lists(found).items() >= {"intensity": [1, 2, 3, 4], "depth": [0.5, 1.5, 2.5, 3.5]}.items()
    assert found.kind == "cloud" and "depth" not in cloud.attributes


@pytest.mark.parametrize("extension", ["graphml", "npz", "csv", "edgelist"])
def test_a_graph_comes_back_from_each_format(tmp_path, extension):
    graph = nx.DiGraph([("a", "b c", {"weight": 2.5}), ("b c", "Zürich", {"weight": 1})])
    nearwalk.write(tmp_path / f"graph.{extension}", graph)
    found = nearwalk.read(tmp_path / f"graph.{extension}")
    assert found.names[found.edge_index].T.tolist() == [["a", "b c"], ["b c", "Zürich"]]
    assert (found.kind, found.directed, found.edge_weight.tolist()) == ("graph", True, [2.5, 1])
    assert nearwalk.path(found, "a", "Zürich").length == 3.5


def test_a_graphs_table_lists_its_nodes_if_they_are_given_values(tmp_path):
    nearwalk.write(tmp_path / "ranks.csv", [("a", "b")], rank=np.ma.masked_less([1, 2], 2))
    table = pd.read_csv(tmp_path / "ranks.csv")
    assert table.iloc[:, 0].tolist() == ["a", "b"] and table["rank"].fillna(0).tolist() == [0, 2]


def test_no_rows_make_a_file_of_none(tmp_path):
    nearwalk.write(tmp_path / "none.npz", Dataset(SQUARE)[:0], depth=[])
    assert np.load(tmp_path / "none.npz")["pos"].shape == (0, 3)


def test_a_series_goes_by_the_names_in_its_index():
    graph = nx.Graph([(2, 1), (1, 0)])
    assert lists(Dataset(graph, attributes={"a": pd.Series({1: 10, 0: 0, 2: 20})})) == {"a": [20, 10, 0]}
    assert lists(Dataset([("p", "q")], attributes={"a": pd.Series([5, 6])})) == {"a": [5, 6]}
    with pytest.raises(ValueError, match="a could go by row or by name"):
        Dataset(graph, attributes={"a": pd.Series([0, 10, 20])})


def test_an_embedding_is_written_with_its_names(tmp_path):
    learnt = nearwalk.Graph([("a", "b"), ("b", "c")]).embed(dim=8, length=4, walks_per_node=1)
    nearwalk.write(tmp_path / "nodes.emb", learnt)
    found = nearwalk.read(tmp_path / "nodes.emb")
    assert found.names.tolist() == ["a", "b", "c"]
    np.testing.assert_allclose(found.features, learnt.vectors, rtol=1e-6)


def test_a_folder_and_a_scene_are_read(tmp_path):
    for name, shift in (("a.ply", 0), ("b.ply", 5)):
        nearwalk.write(tmp_path / name, SQUARE + shift)
    assert nearwalk.read(tmp_path).positions.tolist() == [*SQUARE.tolist(), *(SQUARE + 5).tolist()]
    scene = sorted(ROOT.glob("tests/scenes/**/*.nearwalk"))[0]
    subprocess.run([sys.executable, "-m", "nearwalk", "convert", scene, tmp_path / "layer.npz"], check=True)
    np.testing.assert_array_equal(nearwalk.read(scene).positions, nearwalk.read(tmp_path / "layer.npz").positions)


def test_keywords_settle_how_a_file_is_read(tmp_path):
    table, labels = tmp_path / "table.txt", tmp_path / "labels.csv"
    table.write_bytes("Zürich;1,5;2;3\nGenève;4;5;6\n".encode("cp1252"))
    with pytest.raises(ValueError, match="encoding='windows-1252'"):
        nearwalk.read(table)
    found = nearwalk.read(table, encoding="cp1252", separator=";", decimal="comma", columns="text,y,x,z", header=False)
    assert (found.positions.tolist(), *lists(found).values()) == ([[2, 1.5, 3], [5, 4, 6]], ["Zürich", "Genève"])
    table.write_text("a b\nb c\n")
    labels.write_text("side,node\nright,c\nleft,a\nleft,b\n")
    found = nearwalk.read(table, kind="graph", directed=True, header=False, attributes=labels, key="node")
    assert found.edge_index.tolist() == [[0, 1], [1, 2]] and lists(found) == {"side": ["left", "left", "right"]}


def test_what_a_format_leaves_out_is_logged(tmp_path, caplog):
    nearwalk.write(tmp_path / "mesh.csv", Dataset(SQUARE, faces=[[0, 1, 2]]))
    assert "the face table" in caplog.text


def test_arrays_are_read_only_and_outlive_their_dataset():
    points = SQUARE.copy()
    cloud = Dataset(points, attributes={"number": [1, 2, 3, 4]})
    points[:] = 7
    earlier, positions, numbers = copy.copy(cloud), cloud.positions, cloud.attributes["number"]
    assert np.shares_memory(positions, cloud.positions)
    for array in (positions, numbers):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    cloud.positions = positions + 1
    cloud.attributes["normals"] = np.eye(3)[[0, 1, 2, 2]]
    del cloud.attributes["number"]
    assert list(cloud.attributes) == ["nx", "ny", "nz"] and list(earlier.attributes) == ["number"]
    assert cloud.positions[0].tolist() == [1, 1, 1]
    del cloud, earlier
    gc.collect()
    assert (positions.tolist(), numbers.tolist()) == (SQUARE.tolist(), [1, 2, 3, 4])


def test_rows_keep_the_faces_and_edges_among_them():
    mesh = Dataset(SQUARE, faces=[[0, 1, 2], [3, 1, 2]], edge_index=[[0, 3], [1, 2]], attributes={"n": list("abcd")})
    for rows in (slice(1, None), [1, 2, 3], np.arange(4) > 0):
        part = mesh[rows]
        assert (part.faces.tolist(), part.edge_index.tolist()) == ([[2, 0, 1]], [[2], [1]])
        assert lists(part) == {"n": ["b", "c", "d"]} and part.tables["face"]["vertex_indices"][0].tolist() == [2, 0, 1]
    with pytest.raises(ValueError, match="rows must all differ"):
        mesh[[0, 0]]


def test_a_pickle_loses_nothing(tmp_path):
    nearwalk.write(tmp_path / "first.las", Dataset(SQUARE, crs="EPSG:32633"), classification=np.uint8([2, 2, 6, 6]))
    cloud = nearwalk.read(tmp_path / "first.las")
    nearwalk.write(tmp_path / "read.las", cloud)
    nearwalk.write(tmp_path / "pickled.las", pickle.loads(pickle.dumps(cloud)))
    assert (tmp_path / "read.las").read_bytes() == (tmp_path / "pickled.las").read_bytes()
    assert repr(cloud).startswith("Dataset(cloud, 4 rows, positions=3×float64, crs='EPSG:32633', attributes=[")


def test_a_cloud_is_reprojected():
    cloud = Dataset([[15.0, 0, 10]], crs="EPSG:4326").to_crs("EPSG:32633")
    assert cloud.crs == "EPSG:32633" and cloud.positions[0] == pytest.approx([500_000, 0, 10], abs=1e-3)


def test_a_data_frame_keeps_text_categories_and_gaps(caplog):
    frame = pd.DataFrame(
        {
            "a": [0.5, 1.5, 2.5],
            "b": np.float32([1, 2, 3]),
            "id": [2**60, 2**60 + 1, 3],
            "text": ["x", None, "ü"],
            "grade": pd.Categorical([3, None, 1]),
            "seen": [True, False, True],
            "day": pd.to_datetime(["2020-01-02", None, "2020-01-03"]),
            "votes": pd.array([1, None, 3], "Int64"),
        },
        index=["p", "q", "r"],
    )
    found = Dataset(frame, features=["a", "b"], attributes={"late": pd.Series({"r": 1, "p": 3, "q": 2})})
    assert (found.features.tolist(), found.feature_names) == ([[0.5, 1], [1.5, 2], [2.5, 3]], ["a", "b"])
    columns = lists(found)
    assert [day[:10] for day in columns.pop("day")] == ["2020-01-02", "", "2020-01-03"]
    np.testing.assert_array_equal(columns.pop("votes"), [1, np.nan, 3])
    texts = {"text": ["x", "", "ü"], "grade": ["3", "", "1"]}
    assert columns == {"id": [2**60, 2**60 + 1, 3], "seen": [1, 0, 1], "late": [3, 2, 1], **texts}
    assert found.names.tolist() == ["p", "q", "r"]
    assert Dataset(frame).feature_names == ["a", "b"] and "and not ['id', 'votes']" in caplog.text


def test_a_data_frames_columns_go_by_their_names():
    cloud = Dataset(pd.DataFrame({"Z": [3.0], "intensity": [0.5], "X": [1.0], "Y": [2.0]}))
    assert (cloud.positions.tolist(), cloud.features, lists(cloud)) == ([[1, 2, 3]], None, {"intensity": [0.5]})
    table = Dataset(pd.DataFrame({"word": ["a", "b"], "vector": [np.ones(5), np.zeros(5)]}), names="word")
    assert (table.kind, table.features.shape, table.names.tolist()) == ("features", (2, 5), ["a", "b"])
    edges = pd.DataFrame({"weight": [2.0], "to": ["q"], "from": ["p"]})
    graph = Dataset(edges, directed=True)
    assert (graph.names[graph.edge_index].tolist(), graph.edge_weight.tolist()) == ([["p"], ["q"]], [2])
    both = Dataset(pd.DataFrame({"f": [1.0, 2, 3]}, index=["r", "q", "p"]), edge_index=edges, directed=True)
    assert (both.kind, both.edge_index.tolist()) == ("graph", [[2], [1]])


def test_geometric_data_keeps_its_parts():
    edge_index, weights = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]]), torch.tensor([2.0, 2, 3, 3])
    data = Data(torch.eye(5, requires_grad=True), edge_index, y=torch.arange(5)[:, None], edge_weight=weights)
    found = Dataset(data)
    assert (found.kind, len(found), found.directed, lists(found)) == ("graph", 5, False, {"y": [0, 1, 2, 3, 4]})
    assert found.edge_weight.tolist() == weights.tolist() and found.features.tolist() == np.eye(5).tolist()
    mesh = Dataset(Data(pos=torch.tensor(SQUARE), face=torch.tensor([[0], [1], [2]])))
    assert (mesh.kind, mesh.faces.tolist()) == ("cloud", [[0, 1, 2]])
    joined = Dataset(Data(pos=torch.tensor(SQUARE), edge_index=edge_index))
    assert (joined.kind, joined.names, Dataset(positions=SQUARE).names) == ("cloud", None, None)


def test_a_networkx_graph_keeps_its_attributes_and_places():
    graph = nx.Graph([((0, 1), "b")])
    graph.add_node("c", size=2.5, side="left", vector=np.ones(2))
    found = Dataset(graph, positions={"c": (5, 6), "b": (3, 4), (0, 1): (1, 2)})
    assert (found.names.tolist(), found.positions.tolist()) == (["(0, 1)", "b", "c"], [[1, 2], [3, 4], [5, 6]])
    np.testing.assert_array_equal(found.attributes["size"], [np.nan, np.nan, 2.5])
    assert found.attributes["side"].tolist() == ["", "", "left"] and found.kind == "graph"
    assert Dataset(nx.random_geometric_graph(5, 0.5, seed=0)).positions.shape == (5, 2)


def test_a_graph_keeps_last_nodes_that_have_no_edges():
    found = Dataset(edge_index=[[0], [1]], attributes={"label": list("abcd")})
    assert (found.kind, len(found), found.directed) == ("graph", 4, True)


def test_values_for_edges_make_no_nodes():
    edge_index, weights = [[0, 1, 1, 2], [1, 0, 2, 1]], [2.0, 2.0, 3.0, 3.0]
    found = Dataset(edge_index=edge_index, edge_weight=weights)
    assert (len(found), found.directed, found.edge_weight.tolist()) == (3, False, weights)
    with pytest.raises(ValueError, match="a value for each of the 4 edges"):
        nearwalk.show(edge_index=edge_index, strength=weights)


@pytest.mark.parametrize(
    ("kind", "words", "call"),
    [
        (FileNotFoundError, "missing.ply", lambda: nearwalk.read("missing.ply")),
        (FileNotFoundError, "missing.nearwalk", lambda: nearwalk.read("missing.nearwalk")),
        (ValueError, "there is no folder", lambda: nearwalk.write("nowhere/cloud.ply", SQUARE)),
        (TypeError, "path must be a string or a Path", lambda: nearwalk.read(3)),
        (ValueError, "The formats are", lambda: nearwalk.read("a", format="doc")),
        (ValueError, "kind must be one of 'cloud'", lambda: nearwalk.read("a", kind="mesh")),
        (ValueError, "each of columns must be one of 'x'", lambda: nearwalk.read("a", columns="x,w")),
        (ValueError, "crs must be a code", lambda: nearwalk.read("a", crs="EPSG:1")),
        (TypeError, "header must be True or False", lambda: nearwalk.read("a", header="yes")),
        (ValueError, "must be one of .ply", lambda: nearwalk.write("cloud.doc", SQUARE)),
        (ValueError, "depth must have one value for each of the 4", lambda: nearwalk.write("a.ply", SQUARE, depth=[1])),
        (ValueError, "features has 1 rows, but positions has 4", lambda: Dataset(SQUARE, features=[[1]])),
        (ValueError, "positions has 1 rows, but data has 4", lambda: setattr(Dataset(SQUARE), "positions", [[1, 2]])),
        (
            ValueError,
            "features must name a column among ['a']",
            lambda: Dataset(pd.DataFrame({"a": [1]}), features="b"),
        ),
        (ValueError, "no row is called that", lambda: Dataset(SQUARE, attributes={"a": {9: 1}})),
        (ValueError, "Name it with crs=", lambda: Dataset(SQUARE).to_crs("EPSG:32633")),
        (ValueError, "points must have positions or features", lambda: nearwalk.normals(Dataset(nx.path_graph(3)))),
        (TypeError, "use .attributes['z']", lambda: Dataset(SQUARE)["z"]),
        (TypeError, "there must be data", Dataset),
        (TypeError, "data must be a Dataset, an array", lambda: nearwalk.write("a.ply", {"pos": SQUARE})),
        (TypeError, "edge_index must hold integers", lambda: nearwalk.audit(SQUARE, None, k=1)),
    ],
)
def test_an_error_names_its_argument(kind, words, call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(kind, match=re.escape(words)):
        call()
    assert not list(tmp_path.iterdir())


def test_no_other_library_is_imported():
    program = """
import sys, nearwalk
nearwalk.Dataset(nearwalk.Graph([("a", "b")]), attributes={"side": ["x", "y"]})
nearwalk.outliers([[0, 0], [1, 1], [2, 2]])
print(*{"networkx", "pandas", "scipy", "sklearn", "torch", "torch_geometric"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []

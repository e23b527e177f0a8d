"""A function on a dataset gives what its command gives on the file, under the same names and defaults."""

import inspect
import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import nearwalk

#: What a command's JSON says of the command itself.
OWN_KEYS = {"output", "timings_ms", "device", "gpu"}


def command(*arguments):
    return json.loads(subprocess.check_output([sys.executable, "-m", "nearwalk", *map(str, arguments), "--json"]))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Surveys in degrees, with withheld points, so that they are not measured as their files have them."""
    folder, rng = tmp_path_factory.mktemp("files"), np.random.default_rng(0)
    for name, lift in (("scan", 0.3), ("reference", 0)):
        x, y = rng.uniform(0, 20, (2, 800))
        points = np.c_[15 + x / 7e4, 50 + y / 11e4, 2 * np.sin(x / 3) + np.cos(y / 2) + lift]
        nearwalk.write(folder / f"{name}.ply", nearwalk.Dataset(points, crs="EPSG:4326"), withheld=np.arange(800) < 9)
    nearwalk.write(folder / "graph.graphml", nx.les_miserables_graph())
    return {path.stem: path for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("tool", "inputs", "keywords"),
    [
        ("outliers", ["scan"], {}),
        ("normals", ["scan"], {}),
        ("cluster", ["scan"], {"radius": 0.7}),
        ("voxel", ["scan"], {}),
        ("crop", ["scan"], {"where": "x > 15.0001 and withheld == 0"}),
        ("project", ["scan"], {"method": "pca"}),
        ("compare", ["scan", "reference"], {}),
        ("compare", ["scan", "reference"], {"signed": True}),
        ("align", ["scan", "reference"], {}),
        ("volume", ["scan"], {"level": 1}),
        ("communities", ["graph"], {}),
        ("centrality", ["graph"], {"measure": "betweenness"}),
        ("components", ["graph"], {}),
    ],
)
def test_a_tool_agrees_with_its_command(files, tmp_path, tool, inputs, keywords):
    paths = [files[name] for name in inputs]
    options = [word for key, value in keywords.items() for word in (f"--{key}", value) if word is not True]
    report = command(tool, *paths, *options, "-o", tmp_path / "out.npz")
    found = getattr(nearwalk, tool)(*map(nearwalk.read, paths), **keywords)

    arrays = np.load(tmp_path / "out.npz")
    # An array takes the place of a figure that has its name.
    for key in report.keys() - OWN_KEYS - set(arrays):
        value = getattr(found, key)
        if report[key] is None:
            assert value is None or np.size(value) == 0 or np.isnan(value), key
        else:
            assert np.asarray(value).tolist() == report[key], key
    if tool == "align":
        np.testing.assert_array_equal(found.moved.positions, arrays["pos"])
    else:
        for key in {"crop": ["indices"], "voxel": ["indices"], "project": ["pos"]}.get(tool, arrays):
            np.testing.assert_array_equal(getattr(found, key), arrays[key], key)


def test_a_search_agrees_with_its_command(files, tmp_path):
    command("knn", files["scan"], "--queries", files["reference"], "-k", 3, "-o", tmp_path / "out.npz")
    expected, scan, reference = (
        np.load(tmp_path / "out.npz"),
        *(nearwalk.read(files[it]) for it in ("scan", "reference")),
    )
    found = nearwalk.knn(scan, 3, queries=reference)
    np.testing.assert_array_equal(list(found), [expected["distances"], expected["indices"]])
    assert nearwalk.Index(scan).knn(3, queries=reference.positions[20]).indices.tolist() == found.indices[20].tolist()


def test_a_section_agrees_with_its_command(files, tmp_path):
    line = [[15, 50], [15.0002, 50.0001]]
    report = command("section", files["scan"], "--line", "15,50,15.0002,50.0001", "-o", tmp_path / "out.csv")
    found = nearwalk.section(nearwalk.read(files["scan"]), line)
    assert (found.length, found.width) == (report["length"], report["width"])
    assert len(found.indices) == report["clouds"][0]["points"] > 0


def test_walks_and_embeddings_have_their_commands_defaults(tmp_path):
    path = tmp_path / "graph.csv"
    nearwalk.write(path, nx.path_graph(3))
    command("walk", path, "-o", tmp_path / "walks.npz")
    np.testing.assert_array_equal(
        nearwalk.Graph(nearwalk.read(path)).walks().nodes, np.load(tmp_path / "walks.npz")["nodes"]
    )
    report = command("embed", path, "-o", tmp_path / "vectors.npz")
    defaults = {name: it.default for name, it in inspect.signature(nearwalk.Graph.embed).parameters.items()}
    for name in ("p", "q", "length", "seed", "dim", "window", "negatives", "epochs"):
        assert defaults[name] == report[name], name
    assert report["walks"] == 3 * defaults["walks_per_node"] * defaults["epochs"]

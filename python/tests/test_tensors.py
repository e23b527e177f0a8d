"""A tensor gives tensors on its own device, with the values that an array gives."""

import dataclasses

import numpy as np
import pytest
import torch

import nearwalk

CALLS = {
    "outliers": lambda scan, _: nearwalk.outliers(scan),
    "normals": lambda scan, _: nearwalk.normals(scan),
    "cluster": lambda scan, _: nearwalk.cluster(scan, batch=scan[:, 0] > 10),
    "voxel": lambda scan, _: nearwalk.voxel(scan),
    "crop": lambda scan, _: nearwalk.crop(
        scan, box=scan[:2, :2].reshape(-1), where="a > 0", attributes={"a": scan[:, 0]}
    ),
    "compare": lambda scan, other: nearwalk.compare(scan, other, signed=True, core=scan[::9]),
    "align": lambda scan, other: nearwalk.align(scan, other, matrix=np.eye(4)),
    "volume": lambda scan, _: nearwalk.volume(scan[:50], level=0),
    "project": lambda scan, _: nearwalk.project(scan, epochs=5),
    "section": lambda scan, other: nearwalk.section(scan, other[:2, :2]),
    "knn": lambda scan, other: nearwalk.knn(scan, 3, queries=other),
    "dense": lambda scan, _: nearwalk.knn(scan.reshape(4, -1, 3), 3),
    "radius": lambda scan, _: nearwalk.radius(scan, 1),
    "sample": lambda scan, _: nearwalk.sample(scan, 9),
    "distance": lambda scan, other: nearwalk.distance(scan, other, "l1", grad=scan[:, 0]),
}


def assert_same_on(device, found, expected):
    arrays = 0
    for field in dataclasses.fields(expected):
        ours, theirs = getattr(found, field.name), getattr(expected, field.name)
        if isinstance(theirs, np.ndarray) and field.name != "names":
            assert ours.device.type == device and not ours.requires_grad, field.name
            np.testing.assert_array_equal(ours.cpu().numpy(), theirs, strict=True)
            arrays += 1
    assert arrays > 0


@pytest.mark.parametrize("name", CALLS)
def test_results_stay_on_the_tensors_device(device, rng, name):
    x, y = rng.uniform(0, 20, (2, 2, 400))
    clouds = np.stack([x, y, np.sin(x / 3) + np.cos(y / 2)], axis=-1).astype(np.float32)
    found = CALLS[name](*torch.tensor(clouds, device=device, requires_grad=True))
    assert_same_on(device, found, CALLS[name](*clouds))


def test_a_graph_and_an_audit_of_tensors(device):
    edges, points = np.array([[1, 0, 1, 0], [0, 1, 2, 3]]), np.float32([[0], [1], [2], [10]])
    edge_index = torch.tensor(edges, device=device)
    for method in (nearwalk.Graph.walks, nearwalk.Graph.communities, nearwalk.Graph.centrality):
        assert_same_on(device, method(nearwalk.Graph(edge_index)), method(nearwalk.Graph(edges)))
    findings = nearwalk.audit(torch.tensor(points, device=device).bfloat16(), edge_index, k=1).findings
    assert (findings["edge"].device.type, findings["edge"].tolist()) == (device, [3, -1])


def test_work_that_is_still_queued_is_waited_for(device):
    points = torch.zeros(1000, 3, device=device)
    with torch.cuda.stream(torch.cuda.Stream() if device == "cuda" else None):
        if device == "cuda":
            torch.cuda.current_stream().wait_stream(torch.cuda.default_stream())
            torch.cuda._sleep(100_000_000)
        points[:, 0] = torch.arange(1000, device=device)
        assert nearwalk.outliers(points, k=1, device=device).spacing.sum().item() == 1000

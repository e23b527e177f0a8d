"""PyTorch Geometric's own classes, running on Nearwalk."""

import subprocess
import sys

import numpy as np
import oracle
import pytest
import torch
from torch_geometric import nn, transforms
from torch_geometric.data import Data

import nearwalk.torch as ours

ours.use_in_pyg()


def test_transforms_build_the_same_graphs(device):
    pos, batch = torch.rand(400, 3, device=device), torch.arange(400, device=device) // 150
    data = Data(pos=pos, batch=batch)
    assert torch.equal(transforms.KNNGraph(k=120)(data).edge_index, ours.knn_graph(pos, 120, batch))
    assert torch.equal(transforms.RadiusGraph(0.3)(data).edge_index, ours.radius_graph(pos, 0.3, batch))
    assert torch.equal(nn.fps(pos, batch, 0.1, random_start=False), ours.fps(pos, batch, 0.1, random_start=False))
    some = pos[::9], batch, batch[::9].contiguous()
    assert torch.equal(nn.nearest(pos, *some), ours.nearest(pos, *some))


def test_dynamic_edge_conv_uses_the_exact_neighbours(device, rng):
    points, ids, linear = rng.normal(size=(200, 16)), np.arange(200) // 80, torch.nn.Linear(32, 8).double().to(device)
    lists = torch.tensor(oracle.lists(oracle.distances(points, points), 6, batches=(ids, ids)), device=device)
    x = torch.tensor(points, device=device, requires_grad=True)
    found = nn.DynamicEdgeConv(linear, k=6)(x, torch.tensor(ids, device=device))
    centres = x[:, None].expand(-1, 6, -1)
    expected = linear(torch.cat([centres, x[lists] - centres], dim=2)).amax(dim=1)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(result.sum(), x)[0] for result in (found, expected)))


@pytest.mark.filterwarnings("ignore:.*(fork|worker processes)")
def test_node2vec_is_biased_in_forked_workers_too(device):
    edge_index = torch.tensor([[0, 0, 1, 1, 1, 2, 2, 3], [1, 2, 0, 2, 3, 0, 1, 1]], device=device)
    model = nn.Node2Vec(edge_index, 8, walk_length=3, context_size=3, walks_per_node=40_000, q=0.5).to(device)
    here = model.pos_sample(torch.tensor([0]))
    there, negatives = next(iter(model.loader(batch_size=1, num_workers=1, timeout=120)))
    on_device = torch.ops.pyg.random_walk(
        model.rowptr.to(device), model.col.to(device), here[:, 0].to(device), 2, 1, 0.5
    )
    for walks in (here, there, on_device.cpu()):
        third = walks[walks[:, 1] == 1, 2]
        np.testing.assert_allclose(third.bincount() / len(third), [0.25, 0, 0.25, 0.5], atol=0.015)
    model.loss(there.to(device), negatives.to(device)).backward()
    assert model.embedding.weight.grad.abs().sum() > 0


def test_it_replaces_operators_that_are_already_there():
    program = """
import torch, nearwalk.torch
theirs = torch.library.Library("pyg", "FRAGMENT")
theirs.define("fps(Tensor src, Tensor ptr, float ratio=0.5, bool random_start=True) -> Tensor")
theirs.impl("fps", lambda src, ptr, *rest: ptr, "CompositeExplicitAutograd")
nearwalk.torch.use_in_pyg()
nearwalk.torch.use_in_pyg()
print(torch.ops.pyg.fps(torch.tensor([0.0, 1, 5, 2]), torch.tensor([0, 4]), 0.5, False).tolist())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[0, 2]\n"


def test_an_unsorted_batch_is_refused(device):
    x, batch = torch.rand(40, 3, device=device), torch.arange(40, device=device) % 2
    calls = [
        lambda: nn.knn_graph(x, 3, batch),
        lambda: nn.radius_graph(x, 0.5, batch),
        lambda: nn.knn(x, x, 3, batch.sort().values, batch),
        lambda: nn.fps(x, batch),
        lambda: nn.DynamicEdgeConv(torch.nn.Linear(6, 4), k=3).to(device)(x, batch),
        lambda: nn.GravNetConv(3, 4, 2, 2, k=3).to(device)(x, batch),
        lambda: nn.XConv(3, 4, dim=3, kernel_size=2, hidden_channels=2).to(device)(x, x, batch),
    ]
    for call in calls:
        with pytest.raises(ValueError, match="batch is not sorted"):
            call()


@pytest.mark.parametrize("cosine", [False, True])
def test_duplicates_get_no_more_edges_than_asked_for(device, rng, cosine):
    x = torch.tensor(rng.integers(0, 2, (90, 2)), dtype=torch.float32, device=device)
    batch = torch.arange(90, device=device) // 44
    assert torch.equal(nn.knn_graph(x, 3, batch, cosine=cosine), ours.knn_graph(x, 3, batch, cosine=cosine))
    assert nn.knn_graph(x[:0], 3).shape == (2, 0)

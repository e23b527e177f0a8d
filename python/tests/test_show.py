"""`nearwalk.show`, on a display of its own."""

import json
import subprocess
import sys
import tempfile
import time

import numpy as np
import pytest
import torch
from PIL import ImageGrab

import nearwalk


def test_the_window_draws_the_arrays_while_python_goes_on(display, tmp_path):
    pos, full = torch.rand(3000, 3, requires_grad=True), np.full(3000, 255, np.uint8)
    edge_index = np.stack([np.arange(10), np.arange(1, 11)])
    window = nearwalk.show(
        pos, edge_index=edge_index, batch=torch.arange(3000) // 1500, red=full, green=full * 0, blue=full
    )
    try:
        deadline = time.monotonic() + 120
        while True:
            red, green, blue = np.asarray(ImageGrab.grab(xdisplay=display)).transpose(2, 0, 1)[:3]
            if ((red > 120) & (blue > 120) & (green < 40)).sum() > 3000:
                break
            assert window.poll() is None and time.monotonic() < deadline
            time.sleep(0.2)
        assert not list(tmp_path.glob("*.npz"))
    finally:
        window.terminate()
        window.wait()


def test_a_graph_keeps_last_nodes_that_have_no_edges(monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", ":unused")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with monkeypatch.context() as no_window:
        no_window.setattr(subprocess, "Popen", lambda *_, **__: None)
        nearwalk.show(edge_index=[[0], [1]], label=list("abcd"))
    info = json.loads(
        subprocess.check_output([sys.executable, "-m", "nearwalk", "info", *tmp_path.glob("*.npz"), "--json"])
    )
    assert (info["nodes"], info["attributes"]) == (4, ["label"])


def test_values_for_edges_make_no_nodes(monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", ":unused")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    edge_index, weights = [[0, 1, 1, 2], [1, 0, 2, 1]], [2.0, 2.0, 3.0, 3.0]
    with monkeypatch.context() as no_window:
        no_window.setattr(subprocess, "Popen", lambda *_, **__: None)
        nearwalk.show(edge_index=edge_index, edge_weight=weights)
        with pytest.raises(ValueError, match="a value for each of the 4 edges"):
            nearwalk.show(edge_index=edge_index, strength=weights)
    info = json.loads(
        subprocess.check_output([sys.executable, "-m", "nearwalk", "info", *tmp_path.glob("*.npz"), "--json"])
    )
    assert (info["nodes"], info["weighted"]) == (3, True)


def test_without_a_display_it_says_so(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(RuntimeError, match="needs a display"):
        nearwalk.show(edge_index=[[0], [1]])

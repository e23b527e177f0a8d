"""`nearwalk.show` and its handle, on a display of their own."""

import io
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import torch
from desktop import PATIENCE, run, titled, wait_for
from PIL import Image, ImageGrab

import nearwalk


def magenta_pixels(picture):
    red, green, blue = np.asarray(picture).transpose(2, 0, 1)[:3]
    return ((red > 120) & (blue > 120) & (green < 40)).sum()


def test_the_window_draws_the_arrays_while_python_goes_on(display, tmp_path):
    pos, full = torch.rand(3000, 3, requires_grad=True), np.full(3000, 255, np.uint8)
    edge_index, batch = np.stack([np.arange(10), np.arange(1, 11)]), torch.arange(3000) // 1500
    with closing(nearwalk.show(pos, edge_index=edge_index, batch=batch, red=full, green=full * 0, blue=full)) as window:
        wait_for(lambda: magenta_pixels(ImageGrab.grab(xdisplay=display)) > 3000)
        picture = window.screenshot(tmp_path / "view.png", size=(400, 300))
        assert picture == (tmp_path / "view.png").read_bytes() == picture._repr_png_()
        assert Image.open(io.BytesIO(picture)).size == (400, 300) and repr(picture) == "Picture(400 × 300 PNG)"
        assert magenta_pixels(Image.open(io.BytesIO(window._repr_png_()))) > 3000
        with pytest.raises(RuntimeError, match="pixels a side"):
            window.screenshot(size=(1, 1))


def test_the_selection_attributes_and_layers_are_read_and_set(display, rng, tmp_path):
    points = rng.random((500, 3))
    with closing(nearwalk.show(points, name="first", kind=["oak", "elm"] * 250)) as window:
        assert window.selection.tolist() == [] and window.selection.dtype == np.int64
        for given, rows in (([9, 3, 3, 4], [3, 4, 9]), ([7], [7]), (points[:, 0] > 0.9, None), (None, [])):
            window.selection = given
            assert window.selection.tolist() == (np.flatnonzero(given).tolist() if rows is None else rows)
        for wrong, words in (([500], "below 500"), ([True], "each of the 500"), ([0.5], "a mask"), (["a"], "no names")):
            with pytest.raises((ValueError, TypeError), match=f"selection.*{words}"):
                window.selection = wrong

        window.add(height=points[:, 2], kind=["ash"] * 500)
        assert list(window.attributes) == ["kind", "height"] and set(window.attributes["kind"]) == {"ash"}
        np.testing.assert_array_equal(window.dataset.attributes["height"], points[:, 2])
        with pytest.raises(ValueError, match="height must have one value for each of the 500"):
            window.add(height=[1])
        with pytest.raises(KeyError, match="only .'kind', 'height'"):
            window.attributes["width"]

        second = window.add(points[:50] + 1, name="second", number=np.arange(50))
        second.selection = [1, 2]
        assert (window.selection.tolist(), second.selection.tolist()) == ([], [1, 2])
        assert [(layer.name, len(layer.dataset)) for layer in window.layers] == [("first", 500), ("second", 50)]
        with pytest.raises(RuntimeError, match="no point with finite coordinates"):
            window.add(np.full((3, 3), np.nan))
    # What was done counts as given up.
    assert window.returncode == 0 and not list(tmp_path.glob("state/nearwalk/recovery/*/*.nearwalk"))


def test_a_graph_is_laid_out_and_selected_by_name(display):
    graph = nx.DiGraph([("a", "b", {"weight": 2}), ("b", "c"), ("c", "a"), ("c", "d")])
    with closing(nearwalk.show(graph, rank={"d": 4, "c": 3, "b": 2, "a": 1})) as window:
        window.selection = ["d", "b"]
        window.add(side={"b": "left"})
        window.screenshot(size=(64, 64))
        found = window.dataset
        assert found.names[window.selection].tolist() == ["b", "d"]
    assert (found.attributes["rank"].tolist(), found.attributes["side"].tolist()) == (
        [1, 2, 3, 4],
        ["", "left", "", ""],
    )
    assert found.directed and found.edge_weight.tolist() == [2, 1, 1, 1] and np.isfinite(found.positions).all()


@pytest.mark.parametrize("end", ["quit", "kill"])
def test_a_closed_window_says_so(display, rng, end):
    with closing(nearwalk.show(rng.random((50, 3)), name="brief")) as window:
        assert len(window.selection) == 0 and repr(window) == "Window('brief', open)"
        if end == "quit":
            wait_for(lambda: titled("brief"))
            wait_for(lambda: window.poll() is not None, "ctrl+q")
        else:
            # A request is waiting when the end comes.
            window.send_signal(signal.SIGSTOP)
            threading.Timer(0.3, window.kill).start()
        for request in (lambda: window.selection, window.screenshot, lambda: window.add(rng.random((10**5, 3)))):
            with pytest.raises(nearwalk.WindowClosedError, match="the window has closed"):
                request()
        assert window._repr_png_() is None
    window.close()
    assert repr(window) == "Window('brief', closed)"


def test_ctrl_c_ends_a_wait_and_later_answers_stay_in_step(display, rng):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with closing(nearwalk.show(rng.random((50, 3)), label=np.arange(50))) as window:
        window.selection = [1, 2]
        window.send_signal(signal.SIGSTOP)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            window.attributes["label"]
        window.send_signal(signal.SIGCONT)
        assert window.selection.tolist() == [1, 2]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_only_its_opener_can_talk_to_it(display, rng):
    with closing(nearwalk.show(rng.random((50, 3)))) as window:
        assert len(window.selection) == 0
        if (child := os.fork()) == 0:
            try:
                window.selection = [1]
            except RuntimeError as error:
                os._exit("only the process" not in str(error))
            os._exit(1)
        assert os.waitpid(child, 0)[1] == 0 and len(window.selection) == 0
        held = {str(file.readlink()) for file in Path(f"/proc/{window.pid}/fd").iterdir() if file.exists()}
    tables = [table.read_text() for kind in ("tcp", "udp") for table in Path("/proc/net").glob(f"{kind}*")]
    ports = {f"socket:[{line.split()[9]}]" for table in tables for line in table.splitlines()[1:]}
    assert any(file.startswith("pipe:") for file in held) and not held & ports


def test_the_window_outlives_the_interpreter(display):
    program = "import nearwalk, numpy; print(nearwalk.show(numpy.random.rand(50_000, 3), name='left').pid)"
    number = int(subprocess.check_output([sys.executable, "-c", program], timeout=PATIENCE))
    try:
        wait_for(lambda: titled("left"))
        time.sleep(1)
        assert run("xdotool", "search", "--name", "^left")
    finally:
        os.kill(number, signal.SIGKILL)


def test_a_window_that_cannot_open_says_why(monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "nothing"))
    with pytest.raises(nearwalk.WindowClosedError, match="the window failed: ."):
        nearwalk.show(np.eye(3)).screenshot()


def test_without_a_display_it_says_so(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(RuntimeError, match="needs a display"):
        nearwalk.show(edge_index=[[0], [1]])

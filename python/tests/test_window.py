"""The real window on a display of its own, as other programs and the system meet it."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from subprocess import DEVNULL

import numpy as np
import pytest
from desktop import PATIENCE, press, run, titled, wait_for

import nearwalk


@contextmanager
def running(process):
    with process:
        try:
            yield process
        finally:
            process.kill()


def start(*arguments):
    def hear_signals():
        # A background job starts with some of them ignored.
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    command = [sys.executable, "-m", "nearwalk", *arguments]
    return running(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_signals))


def do_work(name):
    """Selects a point and walks from it, which builds a graph."""
    wait_for(lambda: titled(name))
    wait_for(lambda: titled(rf"{name}\*"), "ctrl+f", "7", "Return", "space")


@pytest.fixture
def cloud(tmp_path, rng):
    np.save(tmp_path / "cloud.npy", rng.random((500, 3)))
    return tmp_path / "cloud.npy"


@pytest.fixture
def recovery_scenes(tmp_path):
    return lambda: list(tmp_path.glob("state/nearwalk/recovery/*/*.nearwalk"))


def test_text_is_pasted_from_and_copied_to_another_program(display, cloud):
    def round_trip():
        # xclip stays behind, to serve the text until the window takes the clipboard.
        subprocess.run(["xclip", "-sel", "clip"], input="Zürich ".encode(), stdout=DEVNULL, stderr=DEVNULL, check=True)
        press("ctrl+f", "ctrl+a", "ctrl+v", "7", "ctrl+a", "ctrl+c")
        time.sleep(1)
        return run("xclip", "-out", "-sel", "clip") == "Zürich 7"

    with start(cloud):
        wait_for(lambda: titled("cloud.npy"))
        wait_for(round_trip)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_ends_the_window_with_its_work_kept(display, cloud, recovery_scenes, number):
    with start(cloud) as window:
        do_work("cloud.npy")
        window.send_signal(number)
        assert window.wait(PATIENCE) == 128 + number
        [scene] = recovery_scenes()
        assert f"Your unsaved work is in {scene}" in window.stderr.read()


def test_a_lost_display_ends_the_window_with_its_work_kept(display, cloud, recovery_scenes):
    with start(cloud) as window:
        do_work("cloud.npy")
        run("xdotool", "windowkill", titled("cloud.npy"))
        assert window.wait(PATIENCE) == 1
        [scene] = recovery_scenes()
        assert f"Your unsaved work is in {scene}" in window.stderr.read()


def test_work_on_arrays_outlives_sigkill_and_comes_back(display, rng, recovery_scenes):
    with running(nearwalk.show(rng.random((500, 3)), name="tensors")):
        do_work("tensors")
        [scene] = wait_for(recovery_scenes)
    with start(scene):
        wait_for(lambda: titled(r"tensors\*"))
    assert recovery_scenes() == [scene]


def test_closing_without_work_is_quiet(display, cloud, recovery_scenes):
    with start(cloud) as window:
        wait_for(lambda: titled("cloud.npy"))
        wait_for(lambda: window.poll() is not None, "ctrl+q")
        assert window.returncode == 0 and "unsaved work" not in window.stderr.read()
    assert not recovery_scenes()

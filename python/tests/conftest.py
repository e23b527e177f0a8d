"""Each test that takes `device` runs on every device present."""

import os
import subprocess
import tempfile

import numpy as np
import pytest

import nearwalk


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    status = nearwalk.cuda_status()
    if request.param == "cuda" and not status:
        assert "NEARWALK_REQUIRE_CUDA" not in os.environ, f"CUDA is required, but {status.detail}"
        pytest.skip(f"CUDA cases cannot run: {status.detail}")
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def display(monkeypatch, tmp_path):
    """A display of the test's own, with the window's settings and recovery scenes far from the user's."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1600x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "settings"))
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
        yield os.environ["DISPLAY"]
        server.terminate()


def pytest_terminal_summary(terminalreporter):
    if not (status := nearwalk.cuda_status()):
        terminalreporter.write_line(f"SKIPPED: every CUDA case, because {status.detail}", yellow=True)

"""Each test that takes `device` runs on every device present."""

import os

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


def pytest_terminal_summary(terminalreporter):
    if not (status := nearwalk.cuda_status()):
        terminalreporter.write_line(f"SKIPPED: every CUDA case, because {status.detail}", yellow=True)

"""Under `ulimit`, a call succeeds or raises MemoryError, and the interpreter lives on."""

import subprocess
import sys

import pytest

# The limit rises from what the process holds already, until the call has room.
SWEEP = """
import re, resource, sys
import numpy as np
import nearwalk

limit, field, call = getattr(resource, sys.argv[1]), sys.argv[2], sys.argv[3]
rng = np.random.default_rng(1)
points, features = rng.random((100_000, 3)), rng.random((1500, 16), np.float32)
edges, weights = rng.integers(0, 50_000, (2, 300_000)), rng.random(300_000)
held = int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
for refusals, room in enumerate(range(2 << 20, 400 << 20, 5 << 20)):
    resource.setrlimit(limit, (held + room, resource.getrlimit(limit)[1]))
    try:
        eval(call)
    except MemoryError:
        continue
    sys.exit(0 if refusals > 0 else "the call was never refused")
sys.exit("the call never had room")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
@pytest.mark.parametrize(("limit", "field"), [("RLIMIT_AS", "VmSize"), ("RLIMIT_DATA", "VmData")])
@pytest.mark.parametrize(
    "call",
    [
        "nearwalk.knn(points, 8, device='cpu')",
        "nearwalk.radius(features, 9.0, device='cpu')",
        "nearwalk.Graph(edges, weights=weights).walks(length=10, walks_per_node=1, device='cpu')",
    ],
)
def test_a_call_that_does_not_fit_raises_memory_error(limit: str, field: str, call: str) -> None:
    run = subprocess.run([sys.executable, "-c", SWEEP, limit, field, call], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr

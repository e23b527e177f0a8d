"""The manual's examples run."""

import re
from pathlib import Path

import pytest

EXAMPLES = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8"), re.S)


@pytest.mark.parametrize(
    ("number", "result", "shape"), [(0, "vectors", (10_000, 16)), (1, "centre", (200_000,)), (2, "loss", ())]
)
def test_an_example_gives_its_result(number, result, shape):
    names = {}
    exec(EXAMPLES[number], names)
    assert names[result].shape == shape and len(EXAMPLES) == 3

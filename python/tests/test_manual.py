"""The manual's examples run, and give what it says."""

import re
from pathlib import Path

import laspy
import numpy as np
import pandas as pd
import pytest
from desktop import in_step, titled, wait_for
from PIL import Image

import nearwalk

MANUAL = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
SCAN, GRAPH, WINDOW, SEARCH, SKLEARN, TORCH, GEOMETRIC = re.findall(r"```python\n(.*?)```", MANUAL, re.S)


def results_of(example, names=None):
    names = {} if names is None else names
    exec(example, names)
    return names


def test_a_scan_is_cleaned_compared_and_written(tmp_path, monkeypatch, rng, capsys):
    monkeypatch.chdir(tmp_path)
    corner = np.array([500_000, 5_400_000, 300])
    before, after = (np.c_[rng.uniform(0, 20, (4000, 2)), rng.normal(0, 0.005, 4000)] for _ in range(2))
    after[after[:, 0] > 10, 2] += 0.5
    after[:5, 2] += [20, 30, 40, 50, 60]
    for name, points in (("before.laz", before), ("after.laz", after)):
        nearwalk.write(name, nearwalk.Dataset(corner + points, crs="EPSG:32633"), intensity=np.arange(4000, dtype="u2"))

    results_of(SCAN)

    written = laspy.read("change.laz")
    assert written.intensity.tolist() == list(range(5, 4000)) and nearwalk.read("change.laz").crs == "EPSG:32633"
    np.testing.assert_allclose(written.xyz, corner + after[5:], atol=0.001, rtol=0)
    raised, level = after[5:, 0] > 12, after[5:, 0] < 8
    assert np.nanmedian(written.distance[raised]) == pytest.approx(0.5, abs=0.01)
    assert np.nanmedian(written.distance[level]) == pytest.approx(0, abs=0.01)
    assert written.significant[raised].mean() > 0.9 > 0.2 > written.significant[level].mean()
    assert re.search(r"by 0\.2\d m on average", capsys.readouterr().out)


def test_a_graph_is_embedded_and_classified_by_name():
    found = results_of(GRAPH)
    right = [found["karate"].nodes[name]["club"] == club for name, club in found["guesses"].items()]
    assert len(right) == 17 and sum(right) >= 14


def test_embeddings_are_selected_and_relabelled_in_the_window(display, tmp_path, monkeypatch, rng):
    monkeypatch.chdir(tmp_path)
    topics = np.arange(200) % 2
    table = pd.DataFrame(rng.normal(0, 0.1, (200, 8)) + 3 * topics[:, None]).add_prefix("e")
    table.assign(title=[f"text {row}" for row in range(200)], topic=np.array(["oak", "elm"])[topics]).to_csv(
        "embeddings.csv", index=False
    )
    names = {}

    def work_the_window(_):
        window = names["window"]
        window.screenshot(size=(16, 16))
        wait_for(lambda: titled("embeddings"))
        # The two topics lie to the left and the right of the view's middle.
        in_step(
            window, "mousemove 800 200", "key b", "mousedown 1", "mousemove 600 400", "mousemove 250 750", "mouseup 1"
        )
        wait_for(lambda: len(window.selection))
        in_step(window, "key ctrl+l", "type ash", "key Return")
        wait_for(lambda: "ash" in window.attributes["topic"])

    names["input"] = work_the_window
    results_of(WINDOW, names)

    chosen, table = names["chosen"], names["table"]
    assert len(chosen) == 100 and chosen.topic.nunique() == 1
    assert table.index[table.topic == "ash"].equals(chosen.index)
    assert names["window"].returncode == 0 and len(Image.open("chosen.png").getcolors(1 << 20)) > 10


@pytest.mark.parametrize(
    ("example", "result", "shape"),
    [
        (SEARCH, "indices", (10_000, 8)),
        (SKLEARN, "labels", (1000,)),
        (TORCH, "centre", (200_000,)),
        (GEOMETRIC, "loss", ()),
    ],
    ids=["search", "sklearn", "torch", "geometric"],
)
def test_an_example_gives_its_result(example, result, shape):
    assert results_of(example)[result].shape == shape

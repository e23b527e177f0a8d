"""Cropping and sections."""

import numpy as np
import pytest

import nearwalk

POINTS = np.array([[0, 0, 1], [1, 0.25, 2], [2, -0.25, 3], [3, 4, 4]], dtype=np.float64)


def test_crop_takes_a_box_and_a_condition_on_any_columns() -> None:
    columns = {"classification": np.array([2, 6, 2, 2], np.uint8), "kind": ["oak", "elm", "elm", "elm"]}
    found = nearwalk.crop(POINTS, box=[0, -1, 9, 1], where="classification == ground", attributes=columns)
    assert found.indices.tolist() == [0, 2]
    assert nearwalk.crop(POINTS, where="kind == 'elm' and z < 4", attributes=columns).indices.tolist() == [1, 2]
    with pytest.raises(ValueError, match="no column called"):
        nearwalk.crop(POINTS, where="classification == 2")
    with pytest.raises(ValueError, match="one value for each"):
        nearwalk.crop(POINTS, attributes={"short": [1, 2]})


def test_crop_takes_the_nodes_of_a_graph() -> None:
    kite = nearwalk.Dataset([("a", "b"), ("b", "c"), ("c", "d"), ("d", "b")])
    assert nearwalk.crop(kite, where="degree > 1").indices.tolist() == [1, 2, 3]


def test_a_section_takes_points_in_its_strip_and_cuts_faces() -> None:
    found = nearwalk.section(POINTS, [[2.5, 0], [0.5, 0]], width=1)
    assert found.indices.tolist() == [2, 1]
    assert found.distance.tolist() == [0.5, 1.5]
    assert found.offset.tolist() == [-0.25, 0.25]
    assert found.height.tolist() == [3, 2]
    assert found.length == 2
    ramp = nearwalk.section([[0, 0, 0], [4, 0, 4], [0, 4, 0]], [[0, 2], [9, 2]], faces=[[0, 1, 2]])
    assert ramp.segments.tolist() == [[[0, 0], [2, 2]]]
    with pytest.raises(ValueError, match="different corners"):
        nearwalk.section(POINTS, [[1, 1], [1, 1]])

"""Outlines become series that do not depend on how a shape lies."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from aeon_ordinal.datasets import from_outlines

SQUARE = np.array([(0, 0), (2, 0), (2, 2), (0, 2)])
ARROW = np.array([(0, 0), (3, 1), (0, 2), (1, 1)])


def test_a_square_has_its_known_radii_and_angles():
    radii = np.tile([2**0.5, 1], 4)
    assert_allclose(from_outlines([SQUARE], 8)[0, 0], radii / radii.mean())
    assert_allclose(from_outlines([SQUARE], 8, "angle")[0, 0], [np.pi / 2, 0] * 4)


def test_a_notch_has_a_negative_angle():
    assert from_outlines([ARROW], signal="angle").min() < -1


@pytest.mark.parametrize("signal", ["radius", "angle"])
def test_pose_direction_and_repeated_points_do_not_matter(signal):
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    same = [7 * ARROW @ turn + 1e3, ARROW[[0, 3, 2, 1]], ARROW[[0, 1, 1, 2, 3, 0]]]
    expected = from_outlines([ARROW] * 3, signal=signal)
    assert_allclose(from_outlines(same, signal=signal), expected, atol=1e-9)


def test_another_first_point_shifts_the_series():
    oblong = SQUARE * [2, 1]
    one, other = from_outlines([oblong, np.roll(oblong, -1, axis=0)], 12)[:, 0]
    assert_allclose(np.roll(one, -4), other)


@pytest.mark.parametrize(
    ("outlines", "message"),
    [
        ([], "empty"),
        (SQUARE, "list of outlines"),
        ([SQUARE, SQUARE.T], r"Outline 1 has shape \(2, 4\)"),
        ([SQUARE * [1, np.nan]], "missing"),
        ([[(0, 0), (1, 1), (2, 2)]], "no area"),
        (["square"], "numbers"),
    ],
)
def test_bad_outlines_are_named(outlines, message):
    with pytest.raises(ValueError, match=message):
        from_outlines(outlines)

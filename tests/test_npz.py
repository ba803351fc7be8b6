"""Sets in ``.npz`` files, and sets that need no download."""

import numpy as np
import pytest

from aeon_ordinal.datasets import load_ordinal

ARRAYS = {
    "X": np.arange(24.0).reshape(4, 2, 3),
    "y": [0, 2, 2, 0],
    "grades": ["low", "mid", "high"],
    "groups": ["ann", "ann", "bo", "cy"],
    "test": [False, False, True, False],
    "channels": ["heat", "load"],
}


def test_a_file_gives_its_split_groups_channels_and_grades(tmp_path):
    np.savez(tmp_path / "own", **ARRAYS)
    X, y = load_ordinal("own", "test", tmp_path)
    np.testing.assert_array_equal(X, ARRAYS["X"][[2]])
    assert (y.tolist(), list(y.cat.categories)) == (["high"], ARRAYS["grades"])
    X, y = load_ordinal(tmp_path / "own.npz")
    assert X.group.values.tolist() == ["ann", "ann", "cy", "bo"]
    assert X.channel.values.tolist() == ARRAYS["channels"]
    assert y.cat.codes.tolist() == [0, 2, 0, 2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"groups": np.array(ARRAYS["groups"], dtype=object)}, "never loaded"),
        ({"groups": [1, 2]}, "one value for each case"),
        ({"y": [1, 2, 3, 3]}, "0 to 2"),
        ({"test": [False] * 4}, "True for some"),
    ],
)
def test_bad_files_are_named(change, message, tmp_path):
    np.savez(tmp_path / "own", **ARRAYS | change)
    with pytest.raises(ValueError, match=message):
        load_ordinal(tmp_path / "own.npz")


def test_a_missing_field_set_says_where_to_put_it(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"GaitStage\.npz"):
        load_ordinal("GaitStage", extract_path=tmp_path)


@pytest.mark.parametrize("name", ["GunPoint", "Covid3Month", "Covid3Month_disc"])
def test_a_bundled_set_is_not_downloaded_into_a_given_folder(
    name, tmp_path, monkeypatch
):
    monkeypatch.setattr("socket.socket", None)
    (tmp_path / name).mkdir()  # as a failed download leaves
    X, _ = load_ordinal(name, "train", tmp_path)
    np.testing.assert_array_equal(X, load_ordinal(name, "train")[0])
    assert not any((tmp_path / name).iterdir())

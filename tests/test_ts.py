"""Reading ``.ts`` files."""

from pathlib import Path

import aeon.datasets
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from aeon_ordinal.datasets import load_ordinal, load_ordinal_splits

HEAD = "@problemName Own\n@classLabel true Low High\n@data\n"
PLAIN, TIMED = HEAD + "1,2,3:Low\n4,?,6:High\n", "@timeStamps true\n" + HEAD


def load(folder, text, name="own.ts", encoding="utf-8", **options):
    (folder / name).write_bytes(text.encode(encoding))
    return load_ordinal(folder / name, **options)


@pytest.mark.parametrize(
    "times",
    [
        ["0", "1", "3"],
        ["-0.5", "0", "1e0"],
        ["10:00:00.25", "10:00:00.5", "10:00:01"],
        ["2024-05-01 10:00:00.25", "2024-05-01 10:00:00.50", "2024-05-01 10:00:01"],
    ],
)
def test_readings_are_placed_by_their_times(tmp_path, times):
    a, b, c = times
    X, y = load(
        tmp_path, f"{TIMED}({c},7), ({a},-1.5),({b},2.5e-3):({b},?),({c},1):Low"
    )
    assert_array_equal(X, [[[-1.5, 0.0025, np.nan, 7], [np.nan, np.nan, np.nan, 1]]])
    assert y.tolist() == ["Low"]


def test_both_splits_share_a_step_which_can_be_given(tmp_path):
    load(tmp_path, TIMED + "(0,1),(2,2):Low", "a_TEST.ts")
    load(tmp_path, TIMED + "(0,1),(1,2),(2,3):High", "a_TRAIN.ts")
    assert_array_equal(load_ordinal(tmp_path, "test")[0], [[[1, np.nan, 2]]])
    assert_array_equal(load_ordinal(tmp_path, "test", step="ignore")[0], [[[1, 2]]])


def test_a_timestamped_set_in_aeons_cache_is_read_rightly(tmp_path, monkeypatch):
    monkeypatch.setenv("AEON_DATA", str(tmp_path))
    (tmp_path / "Own").mkdir()
    for split in "TRAIN", "TEST":
        load(tmp_path / "Own", TIMED + "(0,-1.5),(1,2.5):Low", f"Own_{split}.ts")
    assert load_ordinal("Own", "test")[0].tolist() == [[[-1.5, 2.5]]]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (PLAIN + "\n \n", {}),
        (PLAIN.replace("\n", "\r\n\r\n"), {"encoding": "utf-8-sig"}),
        ("# Mesur\xe9 \xe0 20 \xb0C\n" + PLAIN, {"encoding": "cp1252"}),
        (PLAIN.replace("\n", ",,\n"), {}),
        (PLAIN.replace(":Low", ": low"), {}),
        (PLAIN, {"name": "OWN.TS"}),
    ],
)
def test_files_as_people_save_them(tmp_path, text, options):
    X, y = load(tmp_path, text, **options)
    assert_array_equal(X, [[[1, 2, 3]], [[4, np.nan, 6]]])
    assert y.tolist() == ["Low", "High"]


def test_a_pair_is_found_in_any_letter_case(tmp_path):
    for name in "a_Train.TS", "A_TEST.TS":
        load(tmp_path, PLAIN, name)
    assert len(load_ordinal_splits(tmp_path)) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "1,2,3:Hihg", "line 6: The label 'Hihg' is not one"),
        (PLAIN + "1,2,3", "line 6: .* a label"),
        (PLAIN + "1,x,3:Low", "line 6: .*'x'"),
        (PLAIN + "1,2:3,4:Low", "2 channel"),
        ("@equalLength true\n" + PLAIN + "1,2:Low", "2 readings"),
        (HEAD + "(0,1),(1,2):Low", "@timeStamps true"),
        (TIMED + "(0,1),2:Low", r"\(time,value\)"),
        (TIMED + "(0,1),(0,2):Low", "time 0 twice"),
        (PLAIN.replace("@data", ""), "no line @data"),
        (PLAIN.replace("High", "\xc9lev\xe9"), "UTF-8"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        load(tmp_path, text, encoding="cp1252")


@pytest.mark.parametrize("name", ["ArrowHead", "JapaneseVowels", "Covid3Month_disc"])
def test_the_archives_files_read_as_in_aeon(name):
    file = Path(aeon.datasets.__file__).parent / "data" / name / f"{name}_TEST.ts"
    X, y = load_ordinal(file)
    X_aeon, y_aeon = aeon.datasets.load_from_ts_file(str(file))
    assert_array_equal(np.hstack(X), np.hstack(X_aeon))
    assert_array_equal(y, y_aeon.astype(float))

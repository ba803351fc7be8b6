"""A collection that is written out and shuffled reads back the same."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from aeon_ordinal.datasets import from_long, from_wide, load_ordinal

GRADES = ["None", "Mild", "very severe"]
START = pd.Timestamp("2024-12-30 23:59:58")
TIMES = [
    lambda t: t - 3,
    lambda t: t / 4,
    lambda t: START + pd.Timedelta(days=t),
    lambda t: START + pd.Timedelta(milliseconds=250 * t),
]

pytestmark = pytest.mark.parametrize("seed", range(24))


def draw(seed, equal_length=False):
    """Return a generator, and each id's grade and (time, channel) frame."""
    rng = np.random.default_rng(seed)
    channels = ["heat", "load", "flow"][: rng.integers(1, 4)]
    cases = {}
    for number in rng.permutation(20)[: rng.integers(2, 13)]:
        shape = 12 if equal_length else rng.integers(8, 16), len(channels)
        values = rng.normal(size=shape) * 10.0 ** rng.integers(-8, 9, shape)
        values[1:-1][rng.random(values[1:-1].shape) < 0.15] = np.nan
        times = [TIMES[seed % len(TIMES)](t) for t in range(len(values))]
        cases[f"r{number}"] = rng.choice(GRADES), pd.DataFrame(values, times, channels)
    return rng, cases


def through_csv(frame, rng, file):
    frame = frame.sample(frac=1, random_state=rng)
    frame.sample(frac=1, axis=1, random_state=rng).to_csv(file, index=False)
    return pd.read_csv(file, keep_default_na=False, na_values=[""])


def assert_same(cases, X, y, ids):
    assert sorted(ids) == sorted(cases)
    for found, grade, name in zip(X, y, ids, strict=True):
        wanted = cases[name][1]
        if "channel" in found.coords:
            found = found.sel(channel=list(wanted))
        assert grade == cases[name][0]
        assert found.group == name
        assert_array_equal(found[:, : len(wanted)], wanted.T)
        assert found[:, len(wanted) :].isnull().all()


def test_a_long_table(seed, tmp_path):
    rng, cases = draw(seed)
    frame = pd.concat(
        case.dropna(how="all").reset_index(names="t").assign(id=name, grade=grade)
        for name, (grade, case) in cases.items()
    )
    frame = through_csv(frame, rng, tmp_path / "long.csv")
    assert_same(
        cases, *from_long(frame, "id", "t", "grade", group="id", return_ids=True)
    )


def test_a_wide_table(seed, tmp_path):
    rng, cases = draw(seed, equal_length=True)
    frame = pd.DataFrame(
        {"id": name, "grade": grade}
        | {f"{c}_{t}": x for c in case for t, x in enumerate(case[c])}
        for name, (grade, case) in cases.items()
    )
    frame = through_csv(frame, rng, tmp_path / "wide.csv")
    assert_same(cases, *from_wide(frame, "id", "grade", group="id", return_ids=True))


@pytest.mark.parametrize("is_timed", [False, True])
def test_a_ts_file(seed, is_timed, tmp_path):
    rng, cases = draw(seed)

    def write(channel):
        if not is_timed:
            return ",".join(map(str, channel)).replace("nan", "?")
        pairs = channel.dropna().sample(frac=1, random_state=rng).items()
        return ",".join(f"({time},{value})" for time, value in pairs)

    tags = [f"@timeStamps {is_timed}", f"@classLabel true {' '.join(GRADES)}"]
    rows = [
        ":".join([*(write(case[c]) for c in case), grade])
        for grade, case in cases.values()
    ]
    file = tmp_path / "own.ts"
    file.write_text("\n".join([*rng.permutation(tags), "@data", *rows]))
    X, y = load_ordinal(file, order=GRADES)
    for found, label, (grade, case) in zip(X, y, cases.values(), strict=True):
        assert label == grade
        assert_array_equal(found, case.T)

"""The report's folder and the store, when they are reused, shared or interrupted."""

import csv
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from aeon_ordinal.benchmarking import log_table, run_benchmark
from aeon_ordinal.benchmarking._database import resolve_uri, sole_runner
from aeon_ordinal.benchmarking._files import copy_report

KILLED_WHILE_CREATING = """
import os, sys
from sqlalchemy import Engine, event
from aeon_ordinal.benchmarking._database import resolve_uri, setting_up, sole_runner

@event.listens_for(Engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if "ALTER TABLE" in statement:
        os._exit(9)

uri = resolve_uri(sys.argv[1])
with sole_runner(uri, "aeon-ordinal"), setting_up(uri):
    pass
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def read(folder):
    files = (file for file in folder.rglob("[!.]*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_a_report_replaces_the_last_one_and_nothing_else(tmp_path):
    own = {"notes.txt": "mine", "scores/own.csv": "mine"}
    out = write(tmp_path / "out", own)
    old = {"summary.csv": "1", "scores/rps.csv": "1", "aeon/a/b.csv": "1", "x.csv": "1"}
    copy_report(write(tmp_path / "old", old), out)
    write(out, {"x.csv": "edited"})
    new = {"summary.csv": "2", "scores/mae.csv": "2"}
    assert copy_report(write(tmp_path / "new", new), out) == out
    assert read(out) == own | new | {"x.csv": "edited"}
    assert not (out / "aeon").exists()


@pytest.mark.parametrize("name", ["summary.csv", "scores"])
def test_a_report_makes_way_for_the_users_file(name, tmp_path):
    out = write(tmp_path / "out", {name: "mine"})
    for text in "1", "2":
        files = {"summary.csv": text, "scores/mae.csv": text}
        assert copy_report(write(tmp_path / text, files), out) == out / "report-1"
        assert read(out) == {name: "mine"} | {f"report-1/{k}": text for k in files}


def test_names_are_never_formulas(data, store, tmp_path):
    estimators = {"=1+1": "Median", "-1+1": "Median"}
    run_benchmark(
        {"@A1": data["level"]}, estimators, tracking_uri=store, output=tmp_path
    )
    table = pd.DataFrame({"+A1": [-1.0]}, pd.Index(["=1+1"], name="=A2"))
    log_table(table, "tables", store)
    fields = {
        field
        for file in Path(tmp_path).rglob("*.csv")
        for row in csv.reader(file.read_text().splitlines())
        for field in row
    }
    names = {"=1+1", "-1+1", "@A1", "+A1", "=A2"}
    assert not names & fields
    assert {f"'{name}" for name in names} | {"-1.0"} <= fields


def test_a_runner_killed_while_creating_its_store_resumes(data, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    store = tmp_path / "new" / "mlflow.db"
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_CREATING, store])
    assert killed.returncode == 9
    cells = run_benchmark(data, "Median", tracking_uri=store)
    assert cells["status"].tolist() == ["finished"] * 2


def test_a_second_runner_in_an_experiment_is_refused(data, store):
    with sole_runner(resolve_uri(store), "aeon-ordinal"):
        with pytest.raises(OSError, match="Another benchmark is running"):
            run_benchmark(data, "Median", tracking_uri=f"sqlite:///{store}")
        with sole_runner(resolve_uri(store), "other"):
            pass

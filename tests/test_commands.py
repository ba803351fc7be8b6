"""From a CSV file to a report, to grades, and to the same grades from a server."""

import json
import shlex
import shutil
import sys
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path
from urllib.request import Request, urlopen

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from servers import free_port, serving

from aeon_ordinal._extras import import_mlflow
from aeon_ordinal.cli import _fit, main
from aeon_ordinal.datasets import make_sensor_log
from aeon_ordinal.logs import LogGrader

GRADES = ["None", "early <b>wear", "1"]
SENSOR = "=<i>$_heat$"
FIT = ["fit", "log.csv", "--case", "engine", "--time", "cycle", "--label", "state"]
FIT += ["--length", "30", "--folds", "2", "-j", "1", "--order", *GRADES]


def read(path, **options):
    text = dict.fromkeys(["engine", "grade", "lowest", "highest", "reason"], str)
    return pd.read_csv(path, dtype=text, keep_default_na=False, na_values="", **options)


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """A folder in which both commands have run, and what fit printed."""
    log = make_sensor_log(7, random_state=0)[
        ["engine", "cycle", "temperature", "state"]
    ]
    ids = ["<u>a", "b", "c", "d", "007", "-5", "08"]
    log = log.assign(
        engine=log.engine.map(dict(zip(log.engine.unique(), ids, strict=True))),
        cycle=log.cycle - 50,
        state=log.state.cat.rename_categories(GRADES),
        load=log.cycle % 3,
    ).rename(columns={"temperature": SENSOR})
    new = log[log.engine.isin(ids[4:]) & ((log.engine != "08") | (log.cycle < -40))]
    new = new.assign(load=new.load.mask(new.engine == "-5")).iloc[:, ::-1]
    with chdir(folder := tmp_path_factory.mktemp("fit")):
        log[log.engine.isin(ids[:4])].to_csv("log.csv", index=False)
        new.drop(columns="state").to_csv("new.csv", index=False)
        with redirect_stdout(StringIO()) as printed:
            assert main([*FIT, "-o", "wear", "--tracking-uri", "mlflow.db"]) == 0
        assert main(["predict", "wear", "new.csv", "-o", "grades.csv"]) == 0
    import_mlflow().set_tracking_uri(None)
    return folder, printed.getvalue()


@pytest.fixture(autouse=True)
def in_a_copy(fitted, tmp_path, monkeypatch):
    skipped = shutil.ignore_patterns("ml*")
    monkeypatch.chdir(shutil.copytree(fitted[0], tmp_path / "copy", ignore=skipped))


def test_ids_times_and_grades_survive():
    rows = read("grades.csv")
    assert rows.columns.tolist() == [
        *["engine", "cycle", "grade", "lowest", "highest"],
        *[f"p_{grade}" for grade in GRADES],
        *["unusual", "reason"],
    ]
    assert len(rows.merge(read("new.csv"), on=["engine", "cycle"])) == len(rows)
    assert set(rows.grade.dropna()) == set(GRADES)
    assert rows.engine[rows.grade.isna()].tolist() == ["08"]
    assert rows.reason[rows.engine == "-5"].str.contains("load is").all()


def test_an_empty_row_changes_nothing():
    with Path("new.csv").open("a") as file:
        file.write(",,,\n")
    assert main(["predict", "wear", "new.csv", "-o", "again.csv"]) == 0
    assert Path("again.csv").read_text() == Path("grades.csv").read_text()


def test_text_is_no_formula(capsys):
    read("new.csv").assign(**{SENSOR: 0}).replace("007", "=A1").to_csv("new.csv")
    assert main(["predict", "wear", "new.csv"]) == 0
    printed = capsys.readouterr()
    rows = read(StringIO(printed.out))
    assert rows.engine[0] == "'=A1" and rows.reason[0].startswith(f"'{SENSOR} is")
    assert "1 of those have no grade" in printed.err


def test_the_report_is_whole_and_its_text_is_text():
    page = Path("wear/report.html").read_text("utf-8")
    assert page.count("<img") == page.count('src="data:image/png') >= 6
    for tag in "biu":
        assert f"<{tag}>" not in page
    assert "early &lt;b&gt;wear" in page and "=&lt;i&gt;$_heat$" in page


def test_other_dialects_and_parquet_give_the_same_rows():
    new, wanted, marks = (
        read("new.csv"),
        read("grades.csv"),
        {"sep": ";", "decimal": ","},
    )
    new.to_csv("new.csv", index=False, encoding="utf-16", na_rep="?", **marks)
    options = [
        "--sep",
        ";",
        "--decimal",
        ",",
        "--encoding",
        "utf-16",
        "--na-values",
        "?",
    ]
    assert main(["predict", "wear", "new.csv", "-o", "grades.csv", *options]) == 0
    assert_frame_equal(read("grades.csv", **marks), wanted)
    new.to_parquet("new.parquet")
    assert main(["predict", "wear", "new.parquet", "-o", "grades.parquet"]) == 0
    found = pd.read_parquet("grades.parquet")
    assert_frame_equal(read(StringIO(found.to_csv(index=False))), wanted)


def test_a_server_answers_with_the_rows_of_the_command(fitted):
    def ask(body, kind):
        url = f"http://127.0.0.1:{port}/invocations"
        with urlopen(Request(url, body.encode(), {"Content-Type": kind})) as reply:
            rows = json.load(reply, parse_constant=pytest.fail)["predictions"]
        return read(StringIO(pd.DataFrame(rows).to_csv(index=False)))

    options = ["-o", "rising.csv", "--monotone", "--coverage", "0.5"]
    assert main(["predict", "wear", "new.csv", *options]) == 0
    port, new, wanted = free_port(), read("new.csv"), read("grades.csv")
    command = shlex.split(fitted[1].splitlines()[-1])
    with serving([*command, "--host", "127.0.0.1", "--port", port], port):
        assert_frame_equal(ask(Path("new.csv").read_text(), "text/csv"), wanted)
        for form in "records", "split":
            body = {f"dataframe_{form}": json.loads(new.to_json(orient=form))}
            assert_frame_equal(ask(json.dumps(body), "application/json"), wanted)
        body["params"] = {"monotone": True, "coverage": 0.5}
        assert_frame_equal(
            ask(json.dumps(body), "application/json"), read("rising.csv")
        )


def test_the_run_is_logged(fitted):
    client = import_mlflow().MlflowClient(f"sqlite:///{fitted[0]}/mlflow.db")
    experiment = client.get_experiment_by_name("aeon-ordinal-fit")
    (run,) = client.search_runs([experiment.experiment_id])
    assert run.data.metrics["mae"] < run.data.metrics["baseline_mae_low"]
    assert "report.html" in [f.path for f in client.list_artifacts(run.info.run_id)]


def test_progress_outside_a_terminal_is_plain_lines(capsys):
    assert main([*FIT, "--stride", "40", "-o", "wear"]) == 0
    assert capsys.readouterr().err.splitlines()[1:] == [
        "Validating on held-out groups.",
        "Fitting on all 4 groups.",
        "Writing the report.",
    ]


def test_a_second_fit_replaces_its_own_files_or_nothing(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    Path("wear/notes.txt").write_text("mine")
    before, again = contents("wear"), [*FIT, "--stride", "40", "-q", "-o", "wear"]
    monkeypatch.setattr(_fit, "render_report", interrupt)
    assert main(again) == 130
    assert contents("wear") == before
    monkeypatch.setattr(_fit, "render_report", lambda *_: "new")
    assert main(again) == 0
    after = contents("wear")
    assert (after["report.html"], after["notes.txt"]) == (b"new", b"mine")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*FIT, "-o", "log.csv"], "is a file"),
        ([*FIT, "-o", "wear"], "report.html is in the way"),
        ([*FIT[:-4], "-o", "x"], "--order"),
        ([*FIT, "-o", "x", "--folds", "1"], "n_folds"),
        ([*FIT, "-o", "x", "--sep", ";"], "--sep"),
        ([*FIT[:8], "-o", "x"], "give --length"),
        (["predict", "wear", "*.parquet"], "name their folder"),
        (["fit", "lost.parquet", *FIT[2:], "-o", "x"], "no file or folder lost.parq"),
        (["predict", "wear", ".", "--na-values", "-999"], "are for CSV"),
        (["predict", "x", "new.csv"], "holds no model"),
        (["predict", "wear", "new.csv", "-o", "new.csv"], "would overwrite"),
        (["predict", "wear", "new.csv", "-o", "wear/model.joblib"], "would overwrite"),
        (["predict", "wear", "grades.csv"], "no single column"),
    ],
)
def test_bad_input_changes_nothing(arguments, message, capsys):
    Path("wear/report.html").write_text("mine")
    before = contents("wear")
    assert main(arguments) == 2
    assert message in capsys.readouterr().err
    assert contents("wear") == before and not Path("x").exists()


@pytest.mark.parametrize("package", ["jinja2", "matplotlib.pyplot", "mlflow"])
def test_a_missing_package_is_named_before_the_work(package, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delattr(LogGrader, "validate")
    assert main([*FIT, "-o", "x", "--mlflow"]) == 2
    assert "needs aeon-ordinal[" in capsys.readouterr().err


def test_static_codes_and_the_date_format_reach_predict(monkeypatch):
    log = read("log.csv", converters={"state": str})
    days = pd.Timestamp("2024-02-19") + pd.to_timedelta(log.cycle, "D")
    log = log.assign(
        cycle=days.dt.strftime("%d/%m/%Y"),
        make=log.engine.map({"b": "01", "c": "02", "d": "A"}),
        line=log.engine.map({"b": "10", "c": "20", "d": "X"}),
    )
    log.to_csv("log.csv", index=False)
    log[log.engine == "b"][:5].to_csv("new.csv", index=False)
    monkeypatch.setattr(_fit, "render_report", lambda *_: "")
    fit = [*FIT, "--stride", "40", "-q", "-o", "wear", "--static", "make"]
    assert main([*fit, "line"]) == 2
    assert main([*fit, "--categories", "line", "--time-format", "%d/%m/%Y"]) == 0
    assert main(["predict", "wear", "new.csv", "-o", "grades.csv"]) == 0
    assert read("grades.csv").cycle.tolist() == ["05/01/2024"]

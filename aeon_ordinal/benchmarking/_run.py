"""The comparison from end to end."""

from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_scalar
from tqdm.auto import tqdm

from aeon_ordinal._extras import import_mlflow
from aeon_ordinal._typing import Order
from aeon_ordinal.benchmarking._cells import COSTS, Cell, Outcome, plan_cells
from aeon_ordinal.benchmarking._data import Source, resolve_datasets
from aeon_ordinal.benchmarking._database import resolve_uri, sole_runner
from aeon_ordinal.benchmarking._estimators import CONTRACT_SECONDS, resolve_estimators
from aeon_ordinal.benchmarking._execute import run_locally, run_on_dask
from aeon_ordinal.benchmarking._files import copy_report
from aeon_ordinal.benchmarking._names import Given
from aeon_ordinal.benchmarking._report import write_report
from aeon_ordinal.benchmarking._scores import resolve_metrics, score
from aeon_ordinal.benchmarking._store import Predictions, Store
from aeon_ordinal.benchmarking._version import code_versions, settings_hash
from aeon_ordinal.metrics import OrdinalScorer


def run_benchmark(
    datasets: Given[Source] | None = None,
    estimators: Given[BaseEstimator] = "default",
    *,
    resamples: int = 1,
    splits: str = "auto",
    withhold_groups: bool = False,
    metrics: Given[OrdinalScorer] = "all",
    data_dir: str | Path | None = None,
    order: Order | dict[str, Order] = None,
    contract: float = CONTRACT_SECONDS,
    time_limit: float = 3600,
    n_jobs: int = 1,
    scheduler: str | None = None,
    tracking_uri: str | Path | None = None,
    experiment: str = "aeon-ordinal",
    output: str | Path | None = None,
    verbose: bool = True,
) -> pd.DataFrame:
    """Compare classifiers on graded series, and record the comparison in MLflow.

    A cell is one estimator on one resample of one data set. It runs on one thread in
    a separate process, unless the experiment already holds a finished cell with the
    same data, settings and code.

    Parameters
    ----------
    datasets : str, Path, list or dict, optional
        Names, folders and files as for ``load_ordinal``, or the groups ``"spectra"``,
        ``"suite"``, ``"field"`` and ``"bundled"``. A dict names them, and also takes
        ``(X, y)`` and ``(X_train, y_train, X_test, y_test)``, where ``with_metadata``
        gives the cases their groups. By default ``"spectra"``, or ``"bundled"`` if the
        ``benchmark`` extra is missing.
    estimators : str, classifier, list or dict, default="default"
        Objects, names as for :func:`make_estimator`, or the groups ``"ours"``,
        ``"peers"`` and ``"default"`` (ours, QUANT, MiniRocket and Median). A
        dict names them. Each is fitted on ranks, seeded by the resample unless it has
        a seed.
    resamples : int, default=1
        The number of splits. Resample 0 is the set's own, and EthanolLevel's only one.
        Groups stay whole in all of them.
    splits : {"auto", "own", "shuffle"}, default="auto"
        Whether later resamples keep the set's ``"own"`` split and change only the
        seeds, or ``"shuffle"`` its groups or cases. ``"auto"`` shuffles, except a split
        of yours that has no groups, since it may keep subjects apart.
    withhold_groups : bool, default=False
        Whether to fit without the groups. Splits and intervals still use them.
    metrics : str, list or dict, default="all"
        Names from ``get_scorer_names``, or a dict of ``OrdinalScorer``. The first
        decides the ranks; of ``"all"`` that is MAE.
    data_dir : str or Path, optional
        A folder with a subfolder or a ``.npz`` file for each named set.
    order : sequence or dict, optional
        The class labels from lowest to highest, or a dict of them by data set.
    contract : float, default=30
        As for :func:`make_estimator`.
    time_limit : float, default=3600
        The seconds after which a cell is stopped and recorded as a timeout.
    n_jobs : int, default=1
        The number of cells to run at once on this machine; -1 for one on each core.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then run the cells.
    tracking_uri : str or Path, optional
        An MLflow URI or a ``.db`` file. By default ``MLFLOW_TRACKING_URI``, else
        ``mlflow.db``. A SQLite store keeps artifacts in ``mlartifacts`` beside it.
    experiment : str, default="aeon-ordinal"
        The MLflow experiment. Cells are reused within it.
    output : str or Path, optional
        A folder for a copy of the tables and diagrams. It replaces an earlier report
        there, and goes in a subfolder if another file is in its way.
    verbose : bool, default=True
        Whether to show progress.

    Returns
    -------
    DataFrame
        A row for each cell: ``estimator``, ``dataset``, ``resample``, ``status``, the
        metrics, ``fit_seconds``, ``predict_seconds``, ``peak_memory_mb``, ``reused``,
        ``message`` (its error or warnings) and ``run_id``. Its ``attrs`` give the
        ``tracking_uri``, the parent's ``run_id``, the place of the ``report`` and the
        file names of its ``plots``.

    Examples
    --------
    >>> with TemporaryDirectory() as folder:
    ...     store = Path(folder, "mlflow.db")
    ...     cells = run_benchmark("Covid3Month_disc", "Median", tracking_uri=store)
    >>> cells[["estimator", "dataset", "status", "quadratic_kappa"]]
      estimator           dataset    status  quadratic_kappa
    0    Median  Covid3Month_disc  finished              0.0
    """
    import_mlflow()
    check_scalar(resamples, "resamples", (int, np.integer), min_val=1)
    if not time_limit > 0:
        raise ValueError(f"time_limit must be above 0 seconds; got {time_limit!r}.")
    scorers = resolve_metrics(metrics)
    models = resolve_estimators(estimators, contract)
    data = resolve_datasets(datasets, resamples, data_dir, order, splits)
    if output is not None:
        Path(output).mkdir(parents=True, exist_ok=True)
    cells = plan_cells(models, data, withhold_groups)
    plan = sorted((c.estimator, c.dataset, c.resample, c.key) for c in cells)
    key = settings_hash((plan, list(scorers.items()), code_versions(scorers)))
    params = {"datasets": [*data], "estimators": [*models], "metrics": [*scorers]}
    options = {
        "resamples": resamples,
        "splits": splits,
        "withhold_groups": withhold_groups,
    }

    rows: dict[Cell, dict[str, object]] = {}
    predictions: dict[str, Predictions] = {}

    def record(cell: Cell, outcome: Outcome, run_id: str | None = None) -> None:
        grades = data[cell.dataset].grades
        try:
            scores = score(outcome.predictions, len(grades), scorers)
        except Exception:
            if run_id is None:  # keep the fit for when the metric has been mended
                store.add(cell, grades, outcome, {})
            raise
        run_id = run_id or store.add(cell, grades, outcome, scores)
        rows[cell] = _row(cell, outcome, scores, run_id)
        if outcome.predictions is not None:
            predictions[run_id] = outcome.predictions, len(grades)
        last = f"{cell.estimator} on {cell.dataset}: {outcome.status}"
        progress.set_postfix_str(last, refresh=False)
        progress.update()

    status = "KILLED"
    with sole_runner(resolve_uri(tracking_uri), experiment), ExitStack() as stack:
        store = Store(tracking_uri, experiment, key, params | options)
        stack.callback(lambda: store.close(status))
        progress = tqdm(total=len(cells), unit="cell", disable=not verbose)
        stack.callback(progress.close)
        for cell in cells:
            earlier, run_id = store.find(cell)
            if earlier:
                record(cell, earlier, run_id)
        pending = [cell for cell in cells if cell not in rows]
        outcomes = (
            run_on_dask(pending, data, time_limit, scheduler)
            if scheduler
            else run_locally(pending, data, time_limit, n_jobs)
        )
        with closing(outcomes):
            for cell, outcome in outcomes:
                record(cell, outcome)
        progress.close()
        table = pd.DataFrame([rows[cell] for cell in cells])
        with TemporaryDirectory() as scratch:
            report = Path(scratch, "report")
            write_report(table, predictions, scorers, report)
            plots = sorted(file.name for file in report.glob("*.png"))
            place = store.attach(report)
            if output is not None:
                place = str(copy_report(report, Path(output)))
        status = "FINISHED" if (table["status"] == "finished").all() else "FAILED"
    table.attrs = {
        "tracking_uri": store.uri,
        "run_id": store.run_id,
        "report": place,
        "plots": plots,
    }
    return table


def _row(
    cell: Cell, outcome: Outcome, scores: dict[str, float], run_id: str
) -> dict[str, object]:
    return {
        "estimator": cell.estimator,
        "dataset": cell.dataset,
        "resample": cell.resample,
        "status": outcome.status,
        **scores,
        **{name: outcome.costs.get(name, np.nan) for name in COSTS},
        "reused": bool(outcome.reused_from),
        "message": outcome.message,
        "run_id": run_id,
    }

"""The diagrams of a comparison."""

import warnings
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from sklearn.calibration import calibration_curve

from aeon_ordinal._extras import import_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLAIN_TEXT = {"text.parse_math": False, "text.usetex": False}
_PANELS_PER_ROW = 4


def save_diagrams(
    losses: pd.DataFrame, predictions: dict[str, list[pd.DataFrame]], folder: Path
) -> None:
    """Draw each diagram for which there is enough to show."""
    plt = import_extra("matplotlib.pyplot")
    with plt.rc_context(PLAIN_TEXT):
        figures = {
            "critical_difference.png": _critical_difference(losses),
            "reliability.png": _reliability(predictions, plt),
        }
        for name, figure in figures.items():
            if figure is not None:
                figure.savefig(folder / name, dpi=150, bbox_inches="tight")
                plt.close(figure)


def _critical_difference(losses: pd.DataFrame) -> Figure | None:
    from aeon.visualisation import plot_critical_difference

    # The Friedman test behind it needs three estimators, and not only ties.
    if losses.shape[1] < 3 or (losses.nunique(axis=1) == 1).all():
        return None
    scores, names = losses.to_numpy(), list(losses.columns)
    with warnings.catch_warnings(action="ignore"):  # about pairs that always tie
        return plot_critical_difference(scores, names, lower_better=True, alpha=0.05)[0]


def _reliability(
    predictions: dict[str, list[pd.DataFrame]], plt: ModuleType
) -> Figure | None:
    curves = {
        name: reliability_curve(with_proba)
        for name, tables in predictions.items()
        if (with_proba := [table for table in tables if "p_1" in table])
    }
    if not curves:
        return None
    columns = min(len(curves), _PANELS_PER_ROW)
    rows = -(-len(curves) // columns)
    figure = plt.figure(figsize=(3.2 * columns, 3.2 * rows), layout="constrained")
    for place, (name, (observed, predicted)) in enumerate(curves.items(), 1):
        axes = figure.add_subplot(rows, columns, place, aspect="equal")
        axes.plot([0, 1], [0, 1], ":", color="grey")
        axes.plot(predicted, observed, "o-")
        axes.set(title=name, xlabel="Predicted P(grade > k)", ylabel="Observed share")
    return figure


def reliability_curve(tables: list[pd.DataFrame]) -> tuple[np.ndarray, np.ndarray]:
    """Pool the events "above grade k" over every k, case and cell."""
    events, chances = [], []
    for table in tables:
        above = 1 - table.filter(like="p_").to_numpy().cumsum(axis=1)[:, :-1]
        events.append((table[["true"]].to_numpy() > np.arange(above.shape[1])).ravel())
        chances.append(above.clip(0, 1).ravel())
    return calibration_curve(
        np.concatenate(events), np.concatenate(chances), pos_label=True, n_bins=10
    )

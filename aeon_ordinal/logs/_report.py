"""One web page that shows how far a grader can be trusted."""

from base64 import b64encode
from importlib.resources import files
from io import BytesIO
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from aeon_ordinal import __version__
from aeon_ordinal._extras import import_extra
from aeon_ordinal.benchmarking._plots import PLAIN_TEXT, reliability_curve
from aeon_ordinal.datasets._cases import listed
from aeon_ordinal.logs._answers import probability_columns
from aeon_ordinal.logs._grader import LogGrader
from aeon_ordinal.logs._validation import Validation
from aeon_ordinal.visualisation import (
    plot_confusion_matrix,
    plot_explanation,
    plot_timeline,
)
from aeon_ordinal.visualisation._canvas import BLUE, GREY, Axes, one_panel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BARS = 15


def import_report_packages() -> list[ModuleType]:
    return [import_extra(name, "logs") for name in ("jinja2", "matplotlib.pyplot")]


def render_report(grader: LogGrader, validation: Validation) -> str:
    """Return a self-contained HTML page. It needs the ``logs`` extra.

    It has the scores beside the baseline's, the confusion matrix, the reliability of
    the probabilities, the importance of each channel, and timelines and explanations.

    Parameters
    ----------
    grader : LogGrader
        A fitted grader.
    validation : Validation
        What its ``validate`` gave on the same table.
    """
    check_is_fitted(grader)
    jinja2, plt = import_report_packages()
    table, grades = validation.predictions, grader.classifier_.order_.tolist()
    importances = grader.classifier_.channel_importances_.sort_values(ascending=False)
    true, lowest, highest = (table[c].cat.codes for c in ("true", "lowest", "highest"))

    def picture(axes: Axes | np.ndarray) -> str:
        figure: Figure = np.ravel(np.array(axes, object))[0].get_figure(root=True)
        figure.savefig(png := BytesIO(), format="png", dpi=120)
        plt.close(figure)
        return f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"

    with plt.rc_context(PLAIN_TEXT), plt.ioff():
        pictures = {
            "confusion": picture(
                plot_confusion_matrix(table["true"], table["grade"], order=grades)
            ),
            "reliability": picture(_plot_reliability(table, grades)),
            "importance": picture(_plot_importances(importances)),
        }
        if grader.length is not None:
            pictures["timelines"] = picture(_plot_timelines(validation, grades))
        examples = [
            {
                "place": zip(table.index.names, table.index[row], strict=True),
                "row": table.iloc[row],
                "text": str(why),
                "picture": picture(plot_explanation(why, max_channels=3)),
            }
            for row, why in validation.explanations.items()
        ]
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = files(__package__).joinpath("report.html").read_text("utf-8")
    return pages.from_string(template).render(
        grader=grader,
        validation=validation,
        group=listed(grader.case if grader.group is None else grader.group),
        counts=table["true"].value_counts(sort=False),
        held=true.between(lowest, highest).mean(),
        width=(highest - lowest + 1).mean(),
        importances=importances,
        pictures=pictures,
        examples=examples,
        version=__version__,
    )


def _plot_reliability(table: pd.DataFrame, grades: list) -> Axes:
    ranked = table[probability_columns(grades)].assign(true=table["true"].cat.codes)
    observed, predicted = reliability_curve([ranked])
    ax = one_panel(None, (4.4, 4.2))
    ax.plot([0, 1], [0, 1], ":", color=GREY)
    ax.plot(predicted, observed, "o-", color=BLUE)
    ax.set(xlabel="Stated chance of exceeding a grade", ylabel="How often it did")
    return ax


def _plot_importances(importances: pd.Series) -> Axes:
    shown, rest = importances.iloc[:_MOST_BARS], importances.iloc[_MOST_BARS:]
    names, values = list(map(str, shown.index)), shown.tolist()
    if len(rest):
        names, values = [*names, f"{len(rest)} more"], [*values, rest.sum()]
    ax = one_panel(None, (7.5, 0.7 + 0.25 * len(names)))
    bars = ax.barh(range(len(names)), values, color=BLUE, tick_label=names)
    ax.bar_label(bars, fmt="{:.0%}", padding=3)
    ax.xaxis.set_major_formatter("{x:.0%}")
    ax.locator_params(axis="x", steps=[1, 2, 5, 10])
    ax.set(xlabel="Importance", ylim=(len(names) - 0.4, -0.6))
    return ax


def _plot_timelines(validation: Validation, grades: list) -> np.ndarray:
    """Draw the cases with the least, the median and the greatest error."""
    table = validation.predictions
    errors = (table["grade"].cat.codes - table["true"].cat.codes).abs()
    cases = table.index.droplevel(-1).to_flat_index()
    ranked = errors.groupby(cases).mean().sort_values(kind="stable").index
    chosen = ranked[[0, len(ranked) // 2, -1]].unique().tolist()
    timeline = table[["grade", *probability_columns(grades)]]
    timeline.columns = pd.Index(["grade", *grades])
    timeline.index = pd.MultiIndex.from_arrays(
        [cases, validation.ends], names=[None, table.index.names[-1]]
    )
    return plot_timeline(timeline, table["true"], recordings=chosen)

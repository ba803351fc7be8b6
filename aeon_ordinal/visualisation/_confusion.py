"""A confusion matrix in the order of the grades."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import ConfusionMatrixDisplay, confusion_matrix

from aeon_ordinal._extras import import_extra
from aeon_ordinal._typing import Order
from aeon_ordinal.metrics import mean_absolute_error, off_by_k_accuracy
from aeon_ordinal.metrics._ranks import common_scale, paired_ranks
from aeon_ordinal.visualisation._canvas import (
    ORANGE,
    PLAIN,
    Axes,
    Style,
    one_panel,
    set_title,
)

_CHARACTERS_PER_INCH = 9


def plot_confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    order: Order = None,
    normalize: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a confusion matrix in grade order, so that large errors lie far out.

    The diagonal is outlined, and the title gives the MAE and the shares of cases that
    are exact and within one grade.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_cases,)
        The true and the predicted grades.
    order : sequence, optional
        All grades, lowest first, as in :mod:`aeon_ordinal.metrics`.
    normalize : {"true", "pred", "all"}, optional
        Show shares of each row, of each column or of all cases, in place of counts.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = plot_confusion_matrix(["9", "10", "10"], ["9", "9", "10"])
    >>> [label.get_text() for label in ax.get_xticklabels()]
    ['9', '10']
    """
    ranks = paired_ranks(y_true, y_pred, order, counts_steps=False)
    names = [str(grade) for grade in common_scale(y_true, y_pred, order=order).grades]
    places = np.arange(len(names))
    matrix = confusion_matrix(*ranks, labels=places, normalize=normalize)
    side = max(4.2, 1.2 + 0.42 * len(names))
    ax = one_panel(ax, (side + 0.5, side))
    form = "d" if normalize is None else ".0%"
    display = ConfusionMatrixDisplay(matrix).plot(
        ax=ax, cmap="Blues", colorbar=False, values_format=form, im_kw={"vmin": 0}
    )
    for empty in display.text_[matrix == 0]:
        empty.set_visible(False)
    square = import_extra("matplotlib.patches").Rectangle
    for corner in places - 0.5:
        outline = square((corner, corner), 1, 1, fill=False, color=ORANGE, lw=1.5)
        ax.add_patch(outline).set(clip_on=False, zorder=3)
    crowded = len(names) * max(map(len, names)) > _CHARACTERS_PER_INCH * side
    slant: Style = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    )
    ax.set_xticks(places, names, **slant, **PLAIN)
    ax.set_yticks(places, names, **PLAIN)
    ax.set(xlabel="Predicted grade", ylabel="True grade", aspect="auto")
    ax.spines[:].set(visible=True, color="lightgrey")
    exact, near = (off_by_k_accuracy(*ranks, k=k, order=places) for k in (0, 1))
    error = mean_absolute_error(*ranks, order=places)
    set_title(ax, f"MAE {error:.2f}; {exact:.0%} exact, {near:.0%} within one")
    return ax

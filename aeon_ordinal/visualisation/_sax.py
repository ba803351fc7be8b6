"""SAX over its series."""

import numpy as np

from aeon_ordinal._params import check_count
from aeon_ordinal._series import clean, pack
from aeon_ordinal._shapelets.sax import spell, window_means
from aeon_ordinal._typing import SeriesLike
from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.transformations import SAX
from aeon_ordinal.visualisation._canvas import (
    BLUE,
    GREY,
    PALE,
    PLAIN,
    Axes,
    Style,
    label_time,
    one_panel,
)
from aeon_ordinal.visualisation._models import check_model

_MOST_LETTERS, _MOST_BINS = 50, 12  # beyond these, letters would collide


def plot_sax(
    sax: SAX, X: SeriesLike, *, case: int = 0, channel: int = 0, ax: Axes | None = None
) -> Axes:
    """Draw a z-normalised series, the bins, and each window's symbol at its median.

    Parameters
    ----------
    sax : SAX
        A fitted transformer.
    X : collection of series
        Any cases.
    case, channel : int, default=0
        The series to draw.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> X = np.array([[[0, 1, 2, 3, 4, 5, 6, 7]]])
    >>> ax = plot_sax(SAX(window=2, alphabet_size=4).fit(X), X)
    >>> [text.get_text() for text in ax.texts]
    ['a', 'b', 'c', 'd']
    """
    check_model(sax, SAX)
    cases = clean(sax, X)
    chosen = [cases[check_count(case, "case", 0, len(cases) - 1)]]
    check_count(channel, "channel", 0, len(chosen[0]) - 1)
    series = np.nan_to_num(window_means(pack(chosen), 1).channel(channel).values)
    symbols, centres = sax.transform(chosen)[0][channel], sax.centres_[channel]
    terms = Terms.of_cases(sax, X, len(cases))[case]
    clock, length = terms.clock(len(series)), len(series)
    edges = clock.at(np.append(np.arange(0, length, sax.window), length) - 0.5)
    ax = one_panel(ax, (7.5, 3.2))
    ax.hlines(sax.breakpoints_[channel], edges[0], edges[-1], color=PALE, zorder=1)
    ax.plot(clock.at(np.arange(length)), series, color=GREY, linewidth=1.2)
    ax.hlines(centres[symbols], edges[:-1], edges[1:], color=BLUE, lw=3, zorder=3)
    if len(symbols) <= _MOST_LETTERS:
        places = zip((edges[:-1] + edges[1:]) / 2, centres[symbols], strict=True)
        above: Style = {"xytext": (0, 4), "textcoords": "offset points", "ha": "center"}
        for letter, place in zip(spell(symbols), places, strict=True):
            ax.annotate(letter, place, color=BLUE, weight="bold", **above)
    if len(centres) <= _MOST_BINS:
        bins = ax.secondary_yaxis("right")
        bins.set_ticks(centres, list(spell(np.arange(len(centres)))), color=BLUE)
        bins.tick_params(length=0)
        bins.spines[:].set_visible(False)
    label_time([ax], clock)
    ax.set_ylabel(f"{terms.channels[channel]}, z-normalised", **PLAIN)
    ax.update_datalim([(edges[0], centres[0]), (edges[0], centres[-1])])
    ax.margins(x=0, y=0.1)
    return ax

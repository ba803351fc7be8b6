"""Features of shapelets: how near, where and how often each one matches."""

from typing import TypedDict

import numpy as np
import pandas as pd

from aeon_ordinal._features.places import (
    affordable,
    best_words,
    channel_odds,
    draw_radii,
    random_places,
)
from aeon_ordinal._features.plain import BAND, find_echoes
from aeon_ordinal._features.signals import (
    RESOLUTION,
    derive,
    find_stride,
    find_units,
    to_units,
)
from aeon_ordinal._packed import Packed
from aeon_ordinal._params import check_choice, draw_seed, workers_of
from aeon_ordinal._recoding import check_codes
from aeon_ordinal._series import pack
from aeon_ordinal._shapelets.distance import FIELDS, POSITION, Shapelets, match
from aeon_ordinal._shapelets.sax import window_means
from aeon_ordinal._sourced import check_source_order
from aeon_ordinal._typing import Collection, Labels, Order, Seed
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._targets import check_grades, dense_ranks
from aeon_ordinal.transformations._features import BaseFeatures

# The order of the derivative that is matched, and whether distances are z-normalised.
_KINDS = {"normalised": (0, True), "raw": (0, False), "slope": (1, False)}
# The level and spread of a raw match would only echo its distance.
_RAW_MEASURES = ["distance", "position", "share of matching windows"]
_EVIDENCE = {"level of the match": "level", "spread of the match": "variability"}
_SEARCHED_CASES, _ECHO_CASES = 300, 64
_DILATED = 240  # shapelets of each kind


class Bank(TypedDict):
    """The shapelets of one kind, with an entry for each in every array but values."""

    kind: str
    signal: list[int]  # the order of the derivative, and its smoothing width
    normalise: bool
    measures: list[str]
    values: np.ndarray
    lengths: np.ndarray
    channels: np.ndarray
    dilations: np.ndarray
    radii: np.ndarray  # the distance within which a window counts as a match
    cases: np.ndarray
    starts: np.ndarray


class ShapeletFeatures(BaseFeatures):
    """Describe a series by how near, where and how often short patterns match it.

    A shapelet is a stretch of a training series. A third of them are matched
    z-normalised, a third raw, and a third on the slope. Channels whose trial shapelets
    correlate with the grade get the most.

    Parameters
    ----------
    search : {"cd_cover", "dilated"}, default="cd_cover"
        Find each grade's best shapelets by exact CD-Cover search, or draw short ones
        at random and stretch them by dilation. Dilated ones need no labels.
    order : sequence, optional
        The grades, lowest first. See :class:`~aeon_ordinal.OrdinalScale`.
    n_jobs : int, default=1
        Threads; -1 for all. They do not change the result.
    random_state : int, RandomState or None
        The seed.
    verbose : bool, default=False
        Whether to show progress.

    Attributes
    ----------
    shapelets_ : DataFrame
        A row for each shapelet: its ``kind``, and the training ``case``, ``channel``,
        ``start``, ``length`` and ``dilation`` that it was cut from.
    units_ : ndarray of shape (2, n_channels)
        The level and the range by which each channel is standardised.
    stride_ : int
        The number of readings that are averaged into one before matching. It is 1
        unless the series are long and so smooth that nothing is lost.
    order_ : ndarray
        The grades, lowest first, if labels were given.

    Examples
    --------
    >>> from aeon_ordinal.datasets import make_graded_series
    >>> X, y = make_graded_series(20, random_state=0)
    >>> ShapeletFeatures("dilated").fit_transform(X, y).shape
    (20, 2640)
    """

    _tags = {
        "algorithm_type": "shapelet",
        "capability:multithreading": True,
        "requires_y": True,
    }
    resolution = RESOLUTION

    def __init__(
        self,
        search: str = "cd_cover",
        order: Order = None,
        n_jobs: int = 1,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.search = search
        self.order = order
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        super().__init__()
        if search == "dilated":
            self.set_tags(requires_y=False)

    @property
    def family(self) -> str:
        return self.search

    @property
    def shapelets_(self) -> pd.DataFrame:
        self._check_is_fitted()
        tables = [
            pd.DataFrame(
                {
                    "kind": bank["kind"],
                    "case": bank["cases"],
                    "channel": bank["channels"],
                    "start": bank["starts"] * self.stride_,
                    "length": (bank["lengths"] - 1) * bank["dilations"] * self.stride_
                    + 1,
                    "dilation": bank["dilations"] * self.stride_,
                }
            )
            for bank in self._banks
        ]
        return pd.concat(tables, ignore_index=True)

    def describe_features(self) -> pd.DataFrame:
        """Describe each column, and give its row of ``shapelets_`` as ``shapelet``.

        A shapelet is sought through the whole case. Its ``kind`` of evidence is shape,
        unless in training it only echoed a level, trend, spread or band's power.
        """
        self._check_is_fitted()
        sizes = np.hstack(
            [np.full(len(b["cases"]), len(b["measures"])) for b in self._banks]
        )
        measures = self._measures()
        kinds, places = self._echoes["kinds"], self._echoes["places"]
        plain = np.select(
            [measures == m for m in _EVIDENCE], list(_EVIDENCE.values()), "shape"
        )
        low, high = places.T / np.where(kinds == BAND, 2, 1)
        return pd.DataFrame(
            {
                "channel": self._channels(),
                "start": 0.0,
                "stop": 1.0,
                "measure": measures,
                "shapelet": np.arange(len(sizes)).repeat(sizes),
                "kind": np.where(kinds == "", plain, kinds),
                "low": low,
                "high": high,
            }
        )

    def locate(
        self, features: pd.DataFrame, table: np.ndarray, lengths: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return where each feature's shapelet matched best in each case."""
        positions = np.flatnonzero(self._measures() == "position")
        numbers = features["shapelet"].to_numpy()
        starts = table[:, positions[numbers]].astype(int)
        stops = starts + self.shapelets_["length"].to_numpy()[numbers]
        return starts, np.minimum(stops, lengths[:, None])

    def _measures(self) -> np.ndarray:
        return np.hstack([np.tile(b["measures"], len(b["cases"])) for b in self._banks])

    def _channels(self) -> np.ndarray:
        return np.hstack(
            [b["channels"].repeat(len(b["measures"])) for b in self._banks]
        )

    def _check_y(self, y: Labels, n_cases: int) -> None:
        # Only here is a Categorical's order sure to be seen. transform ignores y.
        if not self.is_fitted:
            check_codes(self.metadata_, y, self.order)
            self.order_ = check_grades(y, self.order, n_cases)[0].grades

    def _fit(self, X: Collection, y: np.ndarray | None = None) -> None:
        check_source_order(X, y)
        check_choice(self.search, "search", ("cd_cover", "dilated"))
        series, rng = pack(X), np.random.default_rng(draw_seed(self.random_state))
        ranks = np.zeros(len(X), int)
        if y is not None:
            ranks = dense_ranks(OrdinalScale(self.order_), y)
        n_grades = ranks.max() + 1
        most = -(-_SEARCHED_CASES // n_grades) if len(X) > _SEARCHED_CASES else None
        members = [np.flatnonzero(ranks == grade) for grade in range(n_grades)]
        cases = np.sort(np.concatenate([rng.permutation(m)[:most] for m in members]))
        self.units_ = find_units(series)
        sample = to_units(series.take(cases), self.units_)
        self.stride_ = find_stride(sample)
        thinned = self._thin(sample)
        self._banks = [
            self._fit_bank(kind, thinned, cases, ranks[cases], rng) for kind in _KINDS
        ]
        few = rng.permutation(len(cases))[:_ECHO_CASES]
        some, channels = sample.take(few), self._channels()
        self._echoes = find_echoes(some, ranks[cases[few]], self._match(some), channels)

    def _fit_bank(
        self,
        kind: str,
        sample: Packed,
        cases: np.ndarray,
        ranks: np.ndarray,
        rng: np.random.Generator,
    ) -> Bank:
        order, normalise = _KINDS[kind]
        width = max(1, int(np.median(sample.lengths)) // 200) if order else 1
        signal = derive(sample, order, width)
        odds = channel_odds(signal, ranks, normalise, rng)
        if self.search == "cd_cover":
            places = best_words(signal, ranks, normalise, odds, rng, workers_of(self))
        else:
            channels = rng.choice(len(odds), affordable(_DILATED, signal), p=odds)
            places = random_places(signal, channels, rng)
        shapelets = Shapelets.cut(signal, *places)
        return Bank(
            kind=kind,
            signal=[order, width],
            normalise=normalise,
            measures=list(FIELDS if normalise else _RAW_MEASURES),
            values=shapelets.values,
            lengths=shapelets.lengths,
            channels=shapelets.channels,
            dilations=shapelets.dilations,
            radii=draw_radii(signal, shapelets, normalise, rng),
            cases=cases[places[0]],
            starts=places[2],
        )

    def _transform(self, X: Collection, y: object = None) -> np.ndarray:
        return self._match(to_units(pack(X), self.units_))

    def _thin(self, series: Packed) -> Packed:
        return (
            series if self.stride_ == 1 else window_means(series, self.stride_, False)
        )

    def _match(self, series: Packed) -> np.ndarray:
        tables, series = [], self._thin(series)
        for bank in self._banks:
            shapelets = Shapelets(
                bank["values"], bank["lengths"], bank["channels"], bank["dilations"]
            )
            signal = derive(series, *bank["signal"])
            fields = [FIELDS.index(measure) for measure in bank["measures"]]
            found = match(
                signal, shapelets, bank["normalise"], workers_of(self), bank["radii"],
                fields, np.float32,
            )  # fmt: skip
            found[:, :, fields.index(POSITION)] *= self.stride_
            tables.append(found.reshape(len(found), -1))
        return np.hstack(tables)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict]:
        return [{}, {"search": "dilated"}]

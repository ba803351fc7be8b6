"""The CD-Cover shapelet transform."""

from numbers import Real

import numpy as np
from aeon.transformations.collection import BaseCollectionTransformer
from sklearn.utils import check_random_state, check_scalar

from aeon_ordinal._params import check_choice, check_count, workers_of
from aeon_ordinal._recoding import check_codes
from aeon_ordinal._series import pack
from aeon_ordinal._shapelets.candidates import Candidates
from aeon_ordinal._shapelets.distance import Shapelets, distances
from aeon_ordinal._shapelets.quality import BY_DISTANCE
from aeon_ordinal._shapelets.search import Search
from aeon_ordinal._sourced import check_source_order
from aeon_ordinal._typing import Collection, Labels, Order, Params, Seed
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._targets import check_grades
from aeon_ordinal.transformations._sax import SAX
from aeon_ordinal.transformations._shapelet import (
    MOST_EXACT_SECONDS,
    Shapelet,
    build_shapelets,
    check_time_limit,
    describe_words,
)
from aeon_ordinal.transformations._table_output import MakesTable

_DEFAULT_DRAWS = 10_000
_AUTO_EXACT_SECONDS = 5
_MOST_SYMBOLS = 30_000_000  # exact CD-Cover needs about 200 bytes for each


class CDCoverShapeletTransform(MakesTable, BaseCollectionTransformer):
    """Describe each case by its distances to shapelets that mark out grades.

    A candidate is a substring of a training case's SAX series. CD-Cover scores it
    from the grades of the cases that contain the same word, with no distance computed.

    Parameters
    ----------
    n_shapelets : int, default=100
        The most shapelets to keep. Those that overlap a better one are dropped.
    quality : {"cd_cover", "information_gain", "spearman", "pearson"}
        The measure of a candidate; CD-Cover by default.
    search : {"auto", "exact", "random"}, default="auto"
        Score every substring, or draw them at random as the paper does. ``"auto"``
        is exact where the size of the data promises a few seconds at most.
    n_candidates : int, optional
        Draws for the random search: 10,000, or unlimited under a time limit.
    alpha : float, default=0.5
        CD-Cover's weight on concentration; the rest is on dominance.
    window, alphabet_size : int, default=1 and 10
        As in :class:`SAX`.
    min_length, max_length : int, default=3 and None
        Bounds on a shapelet's length, in time points.
    normalise : bool, default=True
        Whether shapelet and window are z-normalised before they are compared.
    time_limit_in_minutes : float, optional
        A limit on the random search. A seed does not reproduce a search that it cuts.
    order : sequence, optional
        The grades, lowest first. See :class:`~aeon_ordinal.OrdinalScale`.
    n_jobs : int, default=1
        Threads; -1 for all. They do not change the result.
    random_state : int, RandomState or None
        The seed of the random search.
    verbose : bool, default=False
        Whether to show progress.

    Attributes
    ----------
    shapelets_ : list of Shapelet
        Best first, one for each column of the output.
    order_ : ndarray
        The grades, lowest first.
    search_ : str
        The search that ran.
    n_scored_ : int
        The number of candidates that it scored.

    References
    ----------
    Yang, Jing and Zhong, "Shapelet extraction algorithm for time series ordinal
    classification" (in Chinese).

    Examples
    --------
    >>> from aeon.datasets import load_classification
    >>> X, y = load_classification("Covid3Month_disc", "train")
    >>> transform = CDCoverShapeletTransform(n_shapelets=20).fit(X, y)
    >>> transform.transform(X).shape
    (140, 20)
    """

    _tags = {
        "algorithm_type": "shapelet",
        "capability:multithreading": True,
        "output_data_type": "Tabular",
        "removes_missing_values": True,
        "requires_y": True,
    }

    def __init__(
        self,
        n_shapelets: int = 100,
        quality: str = "cd_cover",
        search: str = "auto",
        n_candidates: int | None = None,
        alpha: float = 0.5,
        window: int = 1,
        alphabet_size: int = 10,
        min_length: int = 3,
        max_length: int | None = None,
        normalise: bool = True,
        time_limit_in_minutes: float | None = None,
        order: Order = None,
        n_jobs: int = 1,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.n_shapelets = n_shapelets
        self.quality = quality
        self.search = search
        self.n_candidates = n_candidates
        self.alpha = alpha
        self.window = window
        self.alphabet_size = alphabet_size
        self.min_length = min_length
        self.max_length = max_length
        self.normalise = normalise
        self.time_limit_in_minutes = time_limit_in_minutes
        self.order = order
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        super().__init__()

    @property
    def shapelets_(self) -> list[Shapelet]:
        self._check_is_fitted()
        return build_shapelets(self._bank["values"], self._records, Shapelet)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return a name for each column of the output."""
        self._check_is_fitted()
        numbers = range(len(self._records["score"]))
        return np.array([f"shapelet{number}" for number in numbers], object)

    def _check_y(self, y: Labels, n_cases: int) -> None:
        # Only here is a Categorical's order sure to be seen. transform ignores y.
        if not self.is_fitted:
            check_codes(self.metadata_, y, self.order)
            self.order_ = check_grades(y, self.order, n_cases)[0].grades

    def _fit(self, X: Collection, y: Labels) -> None:
        check_source_order(X, y)
        search = self._make_search(X, OrdinalScale(self.order_).ranks(y))
        found = self._run(search)
        starts, lengths = search.locate(found)
        self._bank = search.shapelets(found)._asdict()
        self._records = {
            "case": found.cases,
            "channel": found.channels,
            "start": starts,
            "length": lengths,
            "score": found.scores,
        } | describe_words(search.index, *found[:4])

    def _transform(self, X: Collection, y: Labels | None = None) -> np.ndarray:
        bank = Shapelets(**self._bank)
        return distances(pack(X), bank, bool(self.normalise), workers_of(self))

    def _make_search(self, X: Collection, ranks: np.ndarray) -> Search:
        check_choice(self.quality, "quality", ("cd_cover", *BY_DISTANCE))
        if not 0 <= check_scalar(self.alpha, "alpha", Real) <= 1:
            raise ValueError(f"alpha must lie between 0 and 1; got {self.alpha}.")
        series = pack(X)
        symbols = SAX(self.window, self.alphabet_size).fit(X)._symbolise(X)
        least, longest = (
            check_count(self.min_length, "min_length"),
            series.lengths.max(),
        )
        most = longest + self.window - 1
        if self.max_length is not None:
            most = min(most, check_count(self.max_length, "max_length", least))
        search = Search(
            series, symbols, int(self.window), ranks, len(self.order_), least, most,
            self.quality, float(self.alpha), bool(self.normalise),
        )  # fmt: skip
        if least > longest or search.shortest > search.longest:
            raise ValueError(
                f"No shapelet fits min_length={least} and max_length={self.max_length} "
                f"in whole windows of {self.window}, as the longest series has "
                f"{longest} points. Lower min_length or window, or raise max_length."
            )
        return search

    def _run(self, search: Search) -> Candidates:
        count = check_count(self.n_shapelets, "n_shapelets")
        seconds = check_time_limit(self.time_limit_in_minutes)
        n_draws = _DEFAULT_DRAWS if seconds == np.inf else np.inf
        if self.n_candidates is not None:
            n_draws = check_count(self.n_candidates, "n_candidates")
        self.search_ = self._choose_search(search, seconds)
        if self.search_ == "exact":
            found, self.n_scored_ = search.exact(count, workers_of(self))
        else:
            rng = check_random_state(self.random_state)
            found, self.n_scored_ = search.random(
                count, n_draws, seconds, rng, workers_of(self)
            )
        return found

    def _choose_search(self, search: Search, seconds: float) -> str:
        check_choice(self.search, "search", ("auto", "exact", "random"))
        if self.search == "auto":
            quick = search.exact_seconds <= min(seconds, _AUTO_EXACT_SECONDS)
            return "exact" if quick else "random"
        if self.search == "exact" and (
            search.exact_seconds > min(seconds, MOST_EXACT_SECONDS)
            or len(search.sax.values) > _MOST_SYMBOLS
        ):
            raise ValueError(
                f"An exact search of {len(search.sax.values):,} symbols by "
                f"{self.quality} would take about {search.exact_seconds:,.0f} s. Its "
                f"limits are {_MOST_SYMBOLS:,} symbols and {MOST_EXACT_SECONDS} s, or "
                "time_limit_in_minutes. Use search='random' or a larger window."
            )
        return self.search

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[Params]:
        return [
            {"n_shapelets": 5},
            {"quality": "spearman", "search": "random", "n_candidates": 50},
        ]

"""Fuzzy-rough selection of a table's columns."""

import numpy as np
from sklearn.feature_selection import SelectorMixin

from aeon_ordinal._fuzzy_rough.reduct import Settings
from aeon_ordinal._params import check_choice
from aeon_ordinal._sourced import with_source
from aeon_ordinal._table import check_table, stack_cases
from aeon_ordinal._typing import Collection, Hierarchy, Labels, Params, TableLike
from aeon_ordinal.transformations._fuzzy_rough_base import BaseFuzzyRough

_LARGEST = 1e300  # ranges stay finite
_LEAST_LIMIT, _MOST_LIMIT = 250, 1000  # the bounds of max_features="auto"


class FuzzyRoughSelector(BaseFuzzyRough, SelectorMixin):
    """Select the features that keep each case apart from the classes it is not in.

    The *dependency* of a set of features is the mean, over cases, of
    ``1 - exp(-d**2 / (2 * sigma**2))``, where d is the distance to the case's nearest
    negative, with all but the outliers of each feature scaled to [0, 1]. A *reduct* has
    a dependency within ``epsilon`` of that of all the features, and no feature to
    spare. ``fit`` finds one greedily, and ``partial_fit`` keeps one up to date as cases
    arrive.

    Parameters
    ----------
    strategy : {"inclusive", "sibling", "exclusive"}, default="inclusive"
        The negatives of a class: all but it and the classes below it; the other
        children of its parent; or all other classes.
    hierarchy : LabelTree, dict, str or None
        The tree of classes, as ``{child: parent}`` or the separator of labels that are
        paths. By default the classes are flat, and the strategies agree.
    sigma : float or "auto", default="auto"
        The width of the kernel. A wider one keeps more features. ``"auto"`` follows
        the distances in the data; the paper uses 0.2.
    epsilon : float, default=0.01
        How far the dependency may fall short of that of all the features.
    max_features : int, "auto" or None, default="auto"
        The most features to select. At least one always is. With ``sigma="auto"`` and
        over 250 columns, ``"auto"`` allows a tenth of them, but from 250 to 1,000. It
        chooses among twice that many, those whose class means differ most, and leaves
        near copies until last. Otherwise ``"auto"`` sets no limit, as None does.
    n_jobs : int, default=1
        Threads; -1 for all. They do not change the result.
    verbose : bool, default=False
        Whether to show progress.

    Attributes
    ----------
    selected_, gains_ : ndarray
        The columns in the order of their selection, and what each then added to the
        dependency. ``transform`` keeps the table's own order.
    dependency_, full_dependency_ : float
        The dependency of the selected features, and of all, on all the cases so far.
    steps_ : DataFrame
        A row for each feature added or dropped: ``feature``, ``added``, ``gain``, and
        the ``dependency``, its ``target`` and ``n_cases`` at that time.
    sigma_ : float
        The width in use.
    scale_ : ndarray
        Each column's range without its outliers, which is the unit of distance.
    n_cases_seen_, n_features_in_ : int
        The size of the data so far.
    feature_names_in_ : ndarray
        The names of the columns, if they had any.

    References
    ----------
    She, Huang, He and Qian, "Incremental feature selection for hierarchically
    structured data" (in Chinese).

    Examples
    --------
    >>> X = [[0, 5, 0], [0, 5, 1], [0, 5, 1], [1, 5, 1]]
    >>> y = ["ok", "ill/mild", "ill/mild", "ill/severe"]
    >>> selector = FuzzyRoughSelector(hierarchy="/").partial_fit(X[:3], y[:3])
    >>> selector.get_support()
    array([False, False,  True])
    >>> selector.partial_fit(X[3:], y[3:]).selected_
    array([2, 0])
    """

    _tags = {"X_inner_type": "numpy2D", "output_data_type": "Tabular"}

    def __init__(
        self,
        strategy: str = "inclusive",
        hierarchy: Hierarchy = None,
        sigma: float | str = "auto",
        epsilon: float = 0.01,
        max_features: int | str | None = "auto",
        n_jobs: int = 1,
        verbose: bool = False,
    ) -> None:
        self.strategy = strategy
        self.hierarchy = hierarchy
        self.sigma = sigma
        self.epsilon = epsilon
        self.max_features = max_features
        self.n_jobs = n_jobs
        self.verbose = verbose
        super().__init__()

    @property
    def scale_(self) -> np.ndarray:
        return self._reduct().unit[0]

    def _preprocess_collection(
        self, X: TableLike, store_metadata: bool = True
    ) -> Collection:
        # A row is no series: aeon would warn of flat ones, and ignore column names.
        table = check_table(self, _as_table(X), store_metadata, _LARGEST, False)
        if not store_metadata:
            return table
        self.metadata_ = self._get_X_metadata(table)
        return with_source(table, X)

    def _check_shape(self, X: np.ndarray) -> None:
        """scikit-learn has counted the columns."""

    def _limit(self, settings: Settings) -> Settings:
        if not isinstance(self.max_features, str):
            return super()._limit(settings)
        check_choice(self.max_features, "max_features", ("auto",))
        if settings.sigma is not None or self.n_features_in_ <= _LEAST_LIMIT:
            return settings
        # An automatic sigma widens with every column, even one that says nothing new,
        # so a reduct would hold a fixed share of a table however redundant it is.
        most = min(max(self.n_features_in_ // 10, _LEAST_LIMIT), _MOST_LIMIT)
        return settings._replace(max_features=most, shortlist=2 * most)

    def _describe(self, X: Collection) -> np.ndarray:
        return np.asarray(X, np.float64)[:, None]

    def _transform(self, X: np.ndarray, y: Labels | None = None) -> np.ndarray:
        return np.asarray(X)[:, self.get_support()]

    def _get_support_mask(self) -> np.ndarray:
        selected = self.selected_
        return np.isin(np.arange(self.n_features_in_), selected)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[Params]:
        return [{}, {"strategy": "sibling", "sigma": 0.2, "max_features": 2}]


def _as_table(X: TableLike) -> TableLike:
    """Read a collection of one channel, as aeon's pipelines may pass, as a table."""
    X = stack_cases(X)
    if isinstance(X, list) or getattr(X, "ndim", 2) != 3:
        return X
    if X.shape[1] != 1:
        raise ValueError(
            f"X has shape {X.shape}, but must be a table, (n_cases, n_features). Make "
            "features from the series first, or use FuzzyRoughChannelSelector."
        )
    return X[:, 0]

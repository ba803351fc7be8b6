"""Names for the kinds of input that many functions take."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from sklearn.model_selection import BaseCrossValidator
    from xarray import DataArray

    from aeon_ordinal.labels import LabelTree, OrdinalScale

type Collection = np.ndarray | list[np.ndarray]  # clean series, 3D or of any lengths
type SeriesLike = np.ndarray | list | pd.DataFrame | DataArray  # as users give them
type TableLike = np.ndarray | list | pd.DataFrame
type Labels = np.ndarray | Sequence | pd.Series | pd.Categorical | pd.DataFrame
type Order = np.ndarray | Sequence | pd.Index | OrdinalScale | None
type Hierarchy = LabelTree | Mapping | pd.Series | str | None
type Cost = str | ArrayLike
type ClassWeight = dict[str | float, float] | str | None
type Splits = int | BaseCrossValidator | Iterable[tuple[np.ndarray, np.ndarray]] | None
type Seed = int | np.random.RandomState | None
type Step = float | str | timedelta | np.timedelta64 | None  # between readings
type Params = dict[str, object]  # an estimator's, by name
type Tags = dict[str, object]
type OneSeries = np.ndarray | pd.Series | pd.DataFrame | DataArray
type SiblingOrder = Sequence[Hashable] | Sequence[Sequence[Hashable]] | None

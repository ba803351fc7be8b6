"""The base of the transformers that turn series into a table with a meaning."""

from abc import abstractmethod

import numpy as np
import pandas as pd
from aeon.transformations.collection import BaseCollectionTransformer

from aeon_ordinal.transformations._table_output import MakesTable


class BaseFeatures(MakesTable, BaseCollectionTransformer):
    """A family of features, whose columns say where they look and what they measure.

    A subclass writes aeon's ``_transform``, which gets series with their gaps filled
    and returns a (case, feature) table, and ``describe_features``. It writes ``_fit``
    too if it learns anything. The classifiers may call ``transform`` from several
    threads at once.

    Attributes
    ----------
    resolution : float
        Differences between values that are smaller than this are only rounding.
    min_channels : int
        The classifiers leave the family out if their data has fewer channels.

    Examples
    --------
    >>> class LastReading(BaseFeatures):
    ...     def _transform(self, X, y=None):
    ...         return np.array([case[:, -1] for case in X])
    ...
    ...     def describe_features(self):
    ...         channels = range(self.metadata_["n_channels"])
    ...         where = {"channel": channels, "start": 0.99, "stop": 1.0}
    ...         return pd.DataFrame(where).assign(measure="last reading")
    >>> LastReading().fit(np.ones((3, 1, 10))).get_feature_names_out()
    array(['LastReading0: last reading'], dtype=object)
    """

    _tags = {"output_data_type": "Tabular", "removes_missing_values": True}
    resolution = 0.0
    min_channels = 1

    def __init__(self) -> None:
        super().__init__()

    @property
    def family(self) -> str:
        """The name under which explanations list these features."""
        return type(self).__name__

    @abstractmethod
    def describe_features(self) -> pd.DataFrame:
        """Return a row for each column of the output.

        ``channel`` is the channel that it reads, or -1 for all of them. ``start`` and
        ``stop`` bound the time that it reads, as fractions of a case's length.
        ``measure`` says in words what it measures. These columns are optional:

        - ``kind`` is the kind of evidence, such as ``"level"``, ``"trend"``,
          ``"variability"``, ``"frequency band"`` or ``"shape"``.
        - ``partner`` is a second channel, which gets half of the credit.
        - ``low`` and ``high`` narrow down where the evidence lies: in cycles for each
          step if its kind is a frequency band, or else as fractions of the length.
        - ``static`` names a value that belongs to the case, and to no channel.
        """

    def channel_weights(self, features: pd.DataFrame) -> np.ndarray:
        """Say how much each channel counts in some features that read all of them.

        ``features`` holds rows of ``describe_features`` whose ``channel`` is -1. The
        result broadcasts to (feature, channel), and by default all count alike. A row
        of zeros leaves that feature's credit to no channel.
        """
        return np.ones((len(features), 1))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return a name for each column of the output."""
        measures = enumerate(self.describe_features()["measure"])
        return np.array([f"{self.family}{i}: {what}" for i, what in measures], object)

    def locate(
        self, features: pd.DataFrame, table: np.ndarray, lengths: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the time points at which some features start and stop in each case.

        ``features`` holds rows of ``describe_features``, and ``table`` is the output
        for cases of these ``lengths``.
        """
        starts, stops = (np.outer(lengths, features[end]) for end in ("start", "stop"))
        return np.floor(starts + 1e-9).astype(int), np.ceil(stops - 1e-9).astype(int)

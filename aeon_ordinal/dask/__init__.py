"""Logs that outgrow one machine, as Dask DataFrames. It needs the ``dask`` extra."""

from aeon_ordinal.dask._parquet import read_parquet
from aeon_ordinal.dask._predict import predict
from aeon_ordinal.dask._sample import sample

__all__ = ["predict", "read_parquet", "sample"]

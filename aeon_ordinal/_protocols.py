"""scikit-learn's protocols, which aeon's base classes refuse or forget."""

from typing import Self

from sklearn.base import BaseEstimator
from sklearn.utils.metadata_routing import MetadataRequest

from aeon_ordinal._saving import CarriesFormat


class FollowsScikitLearn(CarriesFormat):
    """Lets an aeon estimator take part in metadata routing and ``set_output``."""

    def get_metadata_routing(self) -> MetadataRequest:
        """Return the metadata that this estimator's methods ask for."""
        return BaseEstimator.get_metadata_routing(self)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose the container of tables, as in scikit-learn. Series stay series."""
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}
        return self

    def reset(self, keep: str | list[str] | None = None) -> Self:
        """Forget the fit, but not ``set_output`` or the requests for metadata."""
        self.is_fitted = False  # aeon reads every property, under the new parameters
        kept = [keep] if isinstance(keep, str) else keep or []
        settings = ["_metadata_request", "_sklearn_output_config"]
        return super().reset([*kept, *settings])  # type: ignore[misc]

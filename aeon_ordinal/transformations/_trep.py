"""The T-Rep transformer."""

from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from aeon.transformations.collection import BaseCollectionTransformer
from numpy.typing import ArrayLike
from scipy.ndimage import label
from sklearn.utils import check_scalar
from sklearn.utils.metaestimators import available_if

from aeon_ordinal._extras import import_extra
from aeon_ordinal._layout import conform_one
from aeon_ordinal._outliers import inlier_limits
from aeon_ordinal._params import check_choice, check_count, draw_seed
from aeon_ordinal._series import as_series, hold_gaps
from aeon_ordinal._shapelets.distance import FLAT
from aeon_ordinal._trep.pooling import POOLINGS, TABLES, pool
from aeon_ordinal._typing import Collection, Labels, Params, Seed, SeriesLike, Tags
from aeon_ordinal.transformations._table_output import MakesTable

if TYPE_CHECKING:
    from torch import device as Device

    from aeon_ordinal._trep.inference import Encoder

_TASKS = ("instance", "temporal", "divergence", "prediction")
_NEED_TIME = {"divergence", "prediction"}
_WINDOWS = 20
_EMBEDDINGS = ("sine", "cosine", "small", "big")
_MOST_VALUES = 2**30  # from one transform: 8 GB
_FARTHEST = 10.0  # standard deviations, beyond which an outlier grows as a logarithm


def clip_outliers(points: np.ndarray) -> np.ndarray:
    """Move the outliers of each (channel, time) row to the edge of its other values."""
    return points.clip(*inlier_limits(points, share=0.02, reach=5)[..., None])


def _check_positive(value: float, name: str) -> float:
    if not check_scalar(value, name, Real) > 0:
        raise ValueError(f"{name} must be above 0; got {value}.")
    return float(value)


class TRepTransformer(MakesTable, BaseCollectionTransformer):
    """Learn a representation of each time step, without labels.

    A dilated convolutional encoder, told the time through a learned embedding, is
    trained on four pretext tasks. It needs the ``torch`` extra.

    Parameters
    ----------
    output_dims : int, default=128
        The size of a step's representation.
    n_iterations : int, optional
        Steps of training. The default is 200, or fewer for a small collection of series
        that are longer than about 150 points.
    batch_size : int, default=16
        The series in each step.
    pooling : {"series", "windows", "steps", "multiscale"}, default="series"
        A table of maxima over the whole series, or over 20 overlapping windows; or a
        collection, of each step's representation or of its running maxima at each
        scale. It can be changed after ``fit``.
    task_weights : dict or sequence, optional
        Relative weights of ``"instance"``, ``"temporal"``, ``"divergence"`` and
        ``"prediction"``, equal by default. A task that a dict omits is off.
    time_embedding : {"sine", "cosine", "small", "big"} or None, default="sine"
        Time2Vec with either wave, or a network of one or two layers. With None, only
        the first two tasks are possible.
    device : str, default="auto"
        ``"cpu"`` or a CUDA device. ``"auto"`` takes a GPU whenever there is one. A
        fitted model encodes as for ``"auto"`` on a machine that lacks its GPU.
    random_state : int, RandomState or None
        The seed.
    verbose : bool, default=False
        Whether to show progress.
    heads : {"trained", "frozen"}, default="trained"
        Whether the small networks behind the last two tasks learn, or keep their first
        weights as in the authors' code.
    precision : {"auto", "float32", "bfloat16"}, default="auto"
        The encoder's arithmetic in training. ``"auto"`` takes bfloat16 on an x86
        processor that has it, and float32 elsewhere. Encoding is always in float32.
    max_length : int, default=800
        The most steps in a training crop.
    max_shift : int, default=9
        The most steps that the prediction task looks ahead or back.
    hidden_dims : int, optional
        One width for the ten inner blocks, in place of the paper's 64 to 256. The time
        embedding adds ``time_dims``. A narrower network is faster and smaller.
    flat_spread : float, optional
        The standard deviation to assume for a channel that never moves in training, as
        a fraction of its level. By default the encoder ignores such a channel.
    max_bridge : int or None, default=2
        The longest gap, in steps, that is filled with a straight line. A longer one is
        masked, so the encoder knows that it is missing. 0 masks every gap, and None
        fills every gap. A gap in only some of the channels is always filled.
    learning_rate : float, default=0.001
        The step size of the AdamW optimiser.
    time_dims : int, default=64
        The size of the time embedding.
    mask_runs : bool, default=True
        Whether training hides runs of steps as well as up to half of the single steps.
        With False it hides half of the single steps, as in the paper. That can be
        better where the class lies in the exact shape of the whole series.

    Attributes
    ----------
    history_ : dict of ndarray
        Each task's loss, unweighted, at each iteration.
    period_ : int
        The longest possible crop. Times are counted modulo this.

    References
    ----------
    Fraikin, Bennetot and Allassonnière, "T-Rep: Representation Learning for Time
    Series using Time-Embeddings", ICLR 2024.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 2, 20))
    >>> encoder = TRepTransformer(output_dims=16, n_iterations=2).fit(X)
    >>> encoder.transform(X).shape
    (8, 16)
    >>> encoder.set_params(pooling="steps").transform(X).shape
    (8, 16, 20)
    """

    _tags = {
        "algorithm_type": "deeplearning",
        "output_data_type": "Tabular",
        "removes_missing_values": True,
    }

    def __init__(
        self,
        output_dims: int = 128,
        n_iterations: int | None = None,
        batch_size: int = 16,
        pooling: str = "series",
        task_weights: dict[str, float] | Sequence[float] | None = None,
        time_embedding: str | None = "sine",
        device: str = "auto",
        random_state: Seed = None,
        verbose: bool = False,
        heads: str = "trained",
        precision: str = "auto",
        max_length: int = 800,
        max_shift: int = 9,
        hidden_dims: int | None = None,
        flat_spread: float | None = None,
        max_bridge: int | None = 2,
        learning_rate: float = 1e-3,
        time_dims: int = 64,
        mask_runs: bool = True,
    ) -> None:
        self.output_dims = output_dims
        self.n_iterations = n_iterations
        self.batch_size = batch_size
        self.pooling = pooling
        self.task_weights = task_weights
        self.time_embedding = time_embedding
        self.device = device
        self.random_state = random_state
        self.verbose = verbose
        self.heads = heads
        self.precision = precision
        self.max_length = max_length
        self.max_shift = max_shift
        self.hidden_dims = hidden_dims
        self.flat_spread = flat_spread
        self.max_bridge = max_bridge
        self.learning_rate = learning_rate
        self.time_dims = time_dims
        self.mask_runs = mask_runs
        super().__init__()

    def get_tags(self) -> Tags:
        """Return aeon's tags, of which the type of output follows ``pooling``."""
        output = "Tabular" if self.pooling in TABLES else "Collection"
        return super().get_tags() | {"output_data_type": output}

    @available_if(lambda self: self.pooling in TABLES)
    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return a name for each column of the output, if that is a table."""
        self._check_is_fitted()
        width = self._pool(np.zeros((1, 1, self.output_dims))).size
        return np.array([f"trep{number}" for number in range(width)], object)

    def transform_causal(
        self, series: ArrayLike, context: int = 200, mask_last: bool = False
    ) -> np.ndarray:
        """Encode each step of one series from its past alone.

        Parameters
        ----------
        series : array of shape (n_channels, n_timepoints) or (n_timepoints,)
            A line across a gap would need the future, so every missing step is masked.
            With ``max_bridge=None``, or in only some channels, it holds the last value.
        context : int, default=200
            The earlier steps that each one sees.
        mask_last : bool, default=False
            Whether to hide each step's own value from it.

        Returns
        -------
        ndarray of shape (output_dims, n_timepoints)
        """
        self._check_is_fitted()
        series = conform_one(series, self.metadata_)
        return self._encode_past(series, context, bool(mask_last)).T

    def _encode_past(
        self, series: ArrayLike, context: int, mask_last: bool = False, first: int = 0
    ) -> np.ndarray:
        held = hold_gaps(series)
        if len(held) != len(self._means):
            raise ValueError(
                f"The series has {len(held)} channel(s), but the model was fitted on "
                f"{len(self._means)}. Pass shape (n_channels, n_timepoints)."
            )
        values = np.nan_to_num(self._standardise(held))
        if self.max_bridge is not None:
            values[np.isnan(as_series(series)).all(axis=0)] = np.nan
        context = check_count(context, "context", 0)
        return self._encoder().causal(values, context, mask_last, first)

    def _clean(
        self, X: SeriesLike, cases: Collection, fitting: bool
    ) -> tuple[Collection, bool]:
        """Bridge the gaps, then put NaN back at the steps that are to be masked."""
        bridged, has_missing = super()._clean(X, cases, fitting)
        if self.max_bridge is None:
            return bridged, has_missing
        longest = check_count(self.max_bridge, "max_bridge", 0)
        if has_missing:
            for case, given in zip(bridged, cases, strict=True):
                gaps, _ = label(np.isnan(given[:, : case.shape[1]]).all(axis=0))
                case[:, (gaps > 0) & (np.bincount(gaps)[gaps] > longest)] = np.nan
        return bridged, has_missing

    def _fit(self, X: Collection, y: Labels | None = None) -> None:
        device, torch = self._device(), import_extra("torch")
        from aeon_ordinal._trep.training import Trainer

        check_choice(self.pooling, "pooling", POOLINGS)
        check_choice(self.heads, "heads", ("frozen", "trained"))
        check_choice(self.precision, "precision", ("auto", "float32", "bfloat16"))
        self._longest = max(case.shape[1] for case in X)
        if self._longest < 2:
            raise ValueError("T-Rep needs a training series of at least two points.")
        self.period_ = min(self._longest, check_count(self.max_length, "max_length", 2))
        self._embedding = self.time_embedding
        self._n_windows = min(_WINDOWS, self._longest)
        points = clip_outliers(np.concatenate(X, axis=1))
        ends = np.cumsum([case.shape[1] for case in X])
        self._fit_scale(points[:, ~np.isnan(points[0])])
        if self.n_iterations is not None:
            check_count(self.n_iterations, "n_iterations", 0)
        if self.hidden_dims is not None:
            check_count(self.hidden_dims, "hidden_dims")
        # The caller may have turned gradients off, in either of torch's ways.
        with torch.inference_mode(False), torch.enable_grad():
            self._weights, self.history_ = Trainer(
                series=np.split(self._standardise(points), ends[:-1]),
                period=self.period_,
                output_dims=check_count(self.output_dims, "output_dims"),
                embedding=self.time_embedding,
                task_weights=self._task_weights(),
                frozen_heads=self.heads == "frozen",
                max_shift=check_count(self.max_shift, "max_shift", 0),
                precision=self.precision,
                device=device,
                rng=np.random.default_rng(draw_seed(self.random_state)),
                hidden_dims=self.hidden_dims,
                time_dims=check_count(self.time_dims, "time_dims", 2),
                learning_rate=_check_positive(self.learning_rate, "learning_rate"),
                mask_runs=bool(self.mask_runs),
            ).train(
                self.n_iterations,
                check_count(self.batch_size, "batch_size"),
                self.verbose,
            )
        if not all(np.isfinite(weight).all() for weight in self._weights.values()):
            raise ValueError(
                f"Training diverged with learning_rate={self.learning_rate}. Lower it."
            )

    def _transform(self, X: Collection, y: Labels | None = None) -> SeriesLike:
        check_choice(self.pooling, "pooling", POOLINGS)
        self._check_output_size(X)
        pooled: dict[int, np.ndarray] = {}
        for cases, z in self._encoder().each([self._standardise(case) for case in X]):
            pooled.update(zip(cases, self._pool(z), strict=True))
        out = [pooled.pop(case).astype(float, "C") for case in range(len(X))]
        joined = np.array(out) if len({case.shape for case in out}) == 1 else out
        return joined if self.pooling in TABLES else self._label_like(X, joined, None)

    def _pool(self, z: np.ndarray) -> np.ndarray:
        return pool(z, self.pooling, self._n_windows, self._longest)

    def _check_output_size(self, X: Collection) -> None:
        one_step = np.zeros((1, 1, self.output_dims))
        size = self._pool(one_step).size
        size *= len(X) if self.pooling in TABLES else sum(case.shape[1] for case in X)
        if size > _MOST_VALUES:
            raise ValueError(
                f"pooling={self.pooling!r} would give {size:,} values, and the limit "
                f"is {_MOST_VALUES:,}. Use pooling='series', or fewer cases at a time."
            )

    def _fit_scale(self, points: np.ndarray) -> None:
        self._means, spreads = points.mean(axis=1), points.std(axis=1)
        fraction = np.inf
        if self.flat_spread is not None:
            fraction = _check_positive(self.flat_spread, "flat_spread")
        levels = abs(self._means)
        assumed = fraction * np.where(levels > 0, levels, 1)
        self._spreads = np.where(spreads > FLAT * levels, spreads, assumed)
        extremes = np.abs(points.T - self._means).max(axis=0) / self._spreads
        self._farthest = np.maximum(extremes, _FARTHEST)

    def _standardise(self, case: np.ndarray) -> np.ndarray:
        values = (case.T - self._means) / self._spreads
        near = values.clip(-self._farthest, self._farthest)
        beyond = np.copysign(np.log1p(np.abs(values - near)), values)
        return (near + beyond).astype(np.float32, "C")

    def _encoder(self) -> Encoder:
        device = self._device(may_have_moved=True)
        from aeon_ordinal._trep.inference import Encoder

        return Encoder.load(self._weights, self._embedding, self.period_, device)

    def _device(self, may_have_moved: bool = False) -> Device:
        torch = import_extra("torch")
        gpus = [f"cuda:{i}" for i in range(torch.cuda.device_count())]
        names = ["cuda", *gpus, "cpu"] if torch.cuda.is_available() else ["cpu"]
        name = str(self.device)
        is_elsewhere = may_have_moved and name.startswith("cuda") and name not in names
        if name == "auto" or is_elsewhere:
            name = names[0]
        check_choice(name, "On this machine, device", ["auto", *names])
        return torch.device(name)

    def _task_weights(self) -> dict[str, float]:
        """The tasks that are on, with weights that sum to 1."""
        timeless = self.time_embedding is None
        if not timeless:
            check_choice(self.time_embedding, "time_embedding", _EMBEDDINGS)
        weights = self.task_weights
        if weights is None:
            weights = [1, 1, not timeless, not timeless]
        if isinstance(weights, dict) and set(weights) <= set(_TASKS):
            weights = [weights.get(task, 0) for task in _TASKS]
        values = np.array(
            weights if np.asarray(weights).shape == (4,) else np.nan, float
        )
        if not (values.min() >= 0 and 0 < values.sum() < np.inf):
            raise ValueError(
                f"task_weights must weigh the tasks {_TASKS}, with none below 0 and "
                f"some above; got {self.task_weights!r}."
            )
        pairs = zip(_TASKS, (values / values.sum()).tolist(), strict=True)
        tasks = {task: weight for task, weight in pairs if weight}
        if timeless and _NEED_TIME & set(tasks):
            raise ValueError(
                "The divergence and prediction tasks need a time_embedding. Give one, "
                "or give them no weight."
            )
        return tasks

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[Params]:
        small: Params = {"output_dims": 4, "n_iterations": 1, "hidden_dims": 4}
        small |= {"batch_size": 2, "max_length": 4, "time_dims": 2}
        return [small, small | {"pooling": "steps", "time_embedding": None}]

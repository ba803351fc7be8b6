"""A generated log of machines that run until they fail."""

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state, check_scalar

from aeon_ordinal._typing import Seed

_STATES = "healthy", "worn", "critical"
_LIMITS = 0.3, 0.6  # the wear, from 0 to 1, at which the next state begins


def make_sensor_log(n_machines: int = 20, *, random_state: Seed = None) -> pd.DataFrame:
    """Generate the sensor log of engines that wear until they fail.

    Each engine lasts from 120 to 220 cycles, and wears ever faster. As it does, its
    ``temperature`` rises, its ``pressure`` falls and its ``vibration`` grows more
    uneven. ``load`` moves the first two, but like ``voltage`` it says nothing of wear.
    Every engine's sensors have small offsets of their own.

    Parameters
    ----------
    n_machines : int, default=20
        The number of engines.
    random_state : int or RandomState, optional
        The seed.

    Returns
    -------
    DataFrame
        A row for each ``engine`` and ``cycle``, with the five sensors and ``state``,
        an ordered Categorical of healthy, worn and critical.

    Examples
    --------
    >>> log = make_sensor_log(3, random_state=0)
    >>> log.engine.unique().tolist(), log.state.cat.categories.tolist()
    (['E001', 'E002', 'E003'], ['healthy', 'worn', 'critical'])
    """
    check_scalar(n_machines, "n_machines", (int, np.integer), min_val=1)
    rng = check_random_state(random_state)
    engines = [_run(f"E{number + 1:03}", rng) for number in range(n_machines)]
    return pd.concat(engines, ignore_index=True)


def _run(engine: str, rng: np.random.RandomState) -> pd.DataFrame:
    life = rng.randint(120, 221)
    cycle = np.arange(1, life + 1)
    wear = (cycle / life) ** rng.uniform(1.6, 2.4)
    duty = np.sin(2 * np.pi * (cycle / rng.uniform(10, 16) + rng.uniform()))

    def error(noise: float | np.ndarray, offset: float) -> np.ndarray:
        return noise * rng.normal(size=life) + rng.normal(0, offset)

    sensors = {
        "temperature": 640 + 12 * wear + 1.5 * duty + error(1.5, 0.7),
        "pressure": 55 - 2.5 * wear + 0.3 * duty + error(0.4, 0.2),
        "vibration": 3 + error(0.1 + 0.5 * wear, 0.15),
        "load": 75 + 10 * duty + error(2, 3),
        "voltage": 28 + error(0.2, 0.1),
    }
    state = pd.Categorical.from_codes(
        np.digitize(wear, _LIMITS), pd.Index(_STATES), True
    )
    log = {"engine": engine, "cycle": cycle, **sensors, "state": state}
    return pd.DataFrame(log).round(2)

"""T-Rep against the same network written with Conv1d, as ratios in one run."""

import common  # isort: skip

import resource
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy.stats import gmean

from aeon_ordinal._trep.training import Trainer
from aeon_ordinal.transformations import TRepTransformer

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import trep_oracle

TASKS = dict.fromkeys(("instance", "temporal", "divergence", "prediction"), 0.25)


def series(n_cases, length):
    return np.random.default_rng(0).normal(size=(n_cases, 3, length))


def untrained(X):
    model = TRepTransformer(n_iterations=0, device="cpu", random_state=0).fit(X)
    return model, trep_oracle.PlainTRep(model._weights, "sine")


def training(length, options):
    """Milliseconds for an iteration, from the first on, over the same random crops."""
    cases = list(series(64, length).transpose(0, 2, 1).astype(np.float32))
    count = max(4, options.steps // length)

    def time(train, precision="float32"):
        shape = length, 128, "sine", TASKS, False, 9, precision, torch.device("cpu")
        trainer = Trainer(cases, *shape, np.random.default_rng(0))
        return 1e3 * common.timed(train, trainer)[1] / count

    times = {"plain": time(lambda trainer: trep_oracle.train(trainer, count, 16))}
    for precision in "auto", "float32":
        times[precision] = time(lambda t: t.train(count, 16, False), precision)
        times[f"ratio_{precision}"] = times["plain"] / times[precision]
    return times


def encoding(length, options):
    """Milliseconds to encode 128 series. The plain network gets its best batch size."""
    X = series(128, length)
    model, plain = untrained(X)
    x = torch.tensor(X, dtype=torch.float32).mT

    def in_batches(size):
        return [plain.encode(batch, length).amax(1) for batch in x.split(size)]

    other = min(common.seconds(lambda s=s: in_batches(s), 1) for s in (4, 16, 64))
    own = common.seconds(lambda: model.transform(X), 1)
    return {"plain": 1e3 * other, "ours": 1e3 * own, "ratio": other / own}


def causal(length, options):
    """Milliseconds for each step, with a context of 200, on 20 times this length."""
    X = series(1, 20 * length)
    model, plain = untrained(X)
    x = torch.tensor(X[0, :, :128].T, dtype=torch.float32)  # each window costs the same
    other = common.seconds(lambda: plain.slide(x, model.period_, 200)) / len(x)
    own = common.seconds(lambda: model.transform_causal(X[0])) / X.shape[2]
    return {"plain": 1e3 * other, "ours": 1e3 * own, "ratio": other / own}


def gpu(length, options):
    """Milliseconds for an iteration and for a causal step, and peak MB, on a GPU."""
    X, long = series(64, length), series(1, 100_000)[0]
    model = TRepTransformer(n_iterations=2, device="cuda", random_state=0).fit(X)
    model.set_params(n_iterations=50)
    found = {}
    for name, work, count in [
        ("training", lambda: model.fit(X), model.n_iterations),
        ("causal", lambda: model.transform_causal(long), long.shape[1]),
    ]:
        torch.cuda.reset_peak_memory_stats()
        found[name] = 1e3 * common.seconds(work) / count
        found[f"{name} MB"] = torch.cuda.max_memory_allocated() / 2**20
    return found


def memory():
    """Megabytes that the process has held, before and after a default fit."""
    X, peaks = series(64, 200), {}
    for name, model in ("imports", {"n_iterations": 0}), ("fit", {}):
        TRepTransformer(device="cpu", random_state=0, **model).fit(X)
        peaks[name] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    common.show(f"memory: {memory.__doc__}", pd.Series(peaks), 0)


def main():
    parts = {part.__name__: part for part in (training, encoding, causal, gpu)}
    parser = common.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts)[:-1])
    parser.add_argument("--memory", action="store_true", help="measure that alone")
    parser.add_argument("--lengths", nargs="+", type=int, default=[30, 100, 300])
    parser.add_argument("--steps", type=int, default=6000, help="iterations x length")
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.memory:
        return memory()
    torch.optim.AdamW([torch.zeros(1)])  # the plain loop's optimiser is slow to import
    for part in options.parts:
        table = pd.DataFrame({n: parts[part](n, options) for n in options.lengths}).T
        table.loc["geometric mean"] = gmean(table)
        common.show(f"{part}: {parts[part].__doc__}", table)


if __name__ == "__main__":
    main()

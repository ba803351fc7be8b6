"""The CD-Cover paper's experiment: test scores against search time, for four measures.

The part "search" reads no clock. It draws a fixed number of candidates, and takes the
shapelets that the paper's search would have returned at several points on the way. The
part "rates" times the candidates. Each part saves its table in the output folder, and
the report joins the two, so either can be run again alone.
"""

import common  # isort: skip

from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import wilcoxon
from sklearn.metrics import accuracy_score
from sklearn.utils import gen_batches
from tqdm import tqdm

from aeon_ordinal._series import pack
from aeon_ordinal._shapelets.candidates import BloomFilter, Candidates
from aeon_ordinal._shapelets.distance import distances
from aeon_ordinal._shapelets.quality import BY_DISTANCE
from aeon_ordinal._workers import Workers
from aeon_ordinal.benchmarking import log_table
from aeon_ordinal.datasets import load_ordinal
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.metrics import quadratic_kappa
from aeon_ordinal.tabular import TunedSVM
from aeon_ordinal.transformations import CDCoverShapeletTransform

MEASURES = {
    "cd_cover": "CD-Cover",
    "information_gain": "Information gain",
    "pearson": "Pearson",
    "spearman": "Spearman",
}
HEADS = ["svc", "svorex", "svorim"]  # the first is scored at every point of a search
N_SHAPELETS = 100
SHARES = (1 / 125, 1 / 25, 1 / 5, 1)  # of the draws, at the points of a search
# The draws for CD-Cover, and for each other measure, that take about three seconds.
DRAWS = {
    "DistalPhalanxOutlineAgeGroup": (2_700_000, 45_000),
    "MiddlePhalanxOutlineAgeGroup": (2_700_000, 45_000),
    "DistalPhalanxTW": (2_700_000, 45_000),
    "ProximalPhalanxTW": (2_700_000, 45_000),
    "EthanolLevel": (25_000, 375),
    "Covid3Month_disc": (2_100_000, 230_000),
    "AppliancesEnergy": (2_300_000, 100_000),
    "FloodModeling1": (330_000, 11_000),
    "DailyOilGasPrices": (6_000_000, 220_000),
    "BitcoinSentiment": (5_000_000, 140_000),
    "SteamPredictor": (1_900_000, 46_000),
}


def make_search(X, y):
    transform = CDCoverShapeletTransform(search="random", n_candidates=1).fit(X, y)
    return transform._make_search(X, OrdinalScale(transform.order_).ranks(y))


def by_cd_cover(search, words):
    return {"cd_cover": search._score(words).scores}


def by_distance(search, words):
    """Score by the three other measures, which share the costly distances."""
    table = distances(search.series, search.shapelets(words), True, Workers()).T.copy()
    return {
        quality: measure(table, search.ranks, search.ranks[words.cases])
        for quality, measure in BY_DISTANCE.items()
    }


def search_once(search, score, budgets, seed):
    """Yield a measure, a budget, and what a search with that ``n_candidates`` finds."""
    most = min(max(budgets), search.substrings.count)
    draws = search.substrings.shuffled(most, 1024, np.random.RandomState(seed))
    drawn = Candidates.join(list(draws))
    new = np.flatnonzero(BloomFilter(most).add(search.sax, drawn))
    words = drawn.take(new)
    parts = [score(search, words.take(part)) for part in gen_batches(len(new), 512)]
    for quality in parts[0]:
        scored = words._replace(scores=np.concatenate([p[quality] for p in parts]))
        for budget in budgets:
            pool = scored.take(slice(new.searchsorted(budget))).best_first()
            found = replace(search, quality=quality).choose(pool, N_SHAPELETS)
            yield quality, budget, found


def score_searches(name, seed, options):
    """Yield the test scores at each point of each measure's search."""
    X, y = load_ordinal(name, "train", options.data_dir)
    X_test, y_test = load_ordinal(name, "test", options.data_dir)
    search, points = make_search(X, y), []
    for score, draws in zip((by_cd_cover, by_distance), DRAWS[name], strict=True):
        budgets = [round(options.scale * share * draws) for share in SHARES]
        for quality, budget, found in search_once(search, score, budgets, seed):
            points.append((quality, budget, budget == budgets[-1], found))
    # Many shapelets last from one point to the next, so measure each only once.
    everything = Candidates.join([point[-1] for point in points])
    _, firsts, columns = np.unique(
        everything[:4], axis=1, return_index=True, return_inverse=True
    )
    bank = search.shapelets(everything.take(firsts))
    train, test = (distances(pack(x), bank, True, Workers()) for x in (X, X_test))

    @cache
    def judge(head, kept):
        svm = TunedSVM(head, grid=options.grid, cv=options.folds).fit(train[:, kept], y)
        pair = y_test, svm.predict(test[:, kept])
        kappa = quadratic_kappa(*pair, order=svm.order_)
        return {"accuracy": accuracy_score(*pair), "kappa": kappa}

    for quality, budget, is_last, found in points:
        kept, columns = np.split(columns, [len(found.cases)])
        for head in HEADS if is_last else HEADS[:1]:
            row = {"dataset": name, "quality": quality, "seed": seed, "head": head}
            row |= {"budget": budget, "shapelets": len(kept)}
            yield row | judge(head, tuple(kept))


def take_rates(name, data_dir):
    """Yield the seconds that a draw takes in the transform's own search."""
    base = make_search(*load_ordinal(name, "train", data_dir))
    for quality in MEASURES:
        search = replace(base, quality=quality)
        draws = max(DRAWS[name][quality != "cd_cover"] // 50, 48)
        draws = min(draws, search.substrings.count)

        def run(draws=draws, search=search):
            rng = np.random.RandomState(0)
            search.random(N_SHAPELETS, draws, np.inf, rng, Workers())

        run(1)  # load the kernels, and build the index of words
        row = {"dataset": name, "quality": quality}
        row["substrings"] = search.substrings.count
        yield row | {"seconds_each": common.seconds(run, 0.15) / draws}


def kappa_by_time(cells):
    """Interpolate each search's kappa at times that all the searches span."""
    runs = cells[cells["head"] == HEADS[0]].groupby(["quality", "dataset", "seed"])
    # A search that has drawn every substring would find the same at any later time.
    ends = runs["seconds"].max()[runs["budget"].max() < runs["substrings"].max()]
    times = np.geomspace(runs["seconds"].min().max(), ends.min(), 7)
    return runs.apply(
        lambda run: pd.Series(
            np.interp(np.log(times), np.log(run["seconds"]), run["kappa"]), times
        )
    )


def rank_measures(last):
    """Mean scores and ranks under each head, and tests against CD-Cover over sets."""
    rows = {}
    for (head, runs), metric in product(last.groupby("head"), ("accuracy", "kappa")):
        scores = runs.pivot_table(metric, "dataset", "quality")
        by_seed = runs.pivot_table(metric, "seed", "quality")
        ranks = scores.rank(axis=1, ascending=False)
        for quality in MEASURES:
            lead = scores[quality] - scores["cd_cover"]
            rows[metric, head, quality] = {
                "mean": scores[quality].mean(),
                "sd over seeds": by_seed[quality].std(),
                "rank": ranks[quality].mean(),
                "sets above CD-Cover": (lead > 0).sum(),
                "Wilcoxon p": wilcoxon(lead).pvalue if lead.any() else 1,
            }
    table = pd.DataFrame(rows).T.rename_axis(["metric", "head", "quality"])
    return table.sort_index()


def plot_curves(cells, curves):
    """Draw the mean over seeds, and their range, for each set and for all together."""
    cells = cells[cells["head"] == HEADS[0]]
    panels = {"Mean of the sets": curves.groupby(["quality", "seed"]).mean()}
    for name, runs in cells.groupby("dataset", sort=False):
        panels[name] = runs.pivot_table("kappa", ["quality", "seed"], "seconds")
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    for place, (title, kappas) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(-(-len(panels) // 4), 4, place)
        for (quality, label), marker in zip(MEASURES.items(), "os^v", strict=True):
            seeds = kappas.loc[quality].dropna(axis=1)
            axes.semilogx(seeds.mean(), marker=marker, ms=4, label=label)
            axes.fill_between(seeds.columns, seeds.min(), seeds.max(), alpha=0.15)
        axes.minorticks_off()
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_title(title, size=9, weight="bold" if place == 1 else "normal")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=4
    )
    figure.supxlabel("Search time (s)")
    figure.supylabel("Quadratic kappa on the test split")
    return figure


def report(folder):
    tables = (pd.read_csv(folder / f"{part}.csv") for part in ("search", "rates"))
    cells = pd.merge(*tables)
    drawn = cells[["budget", "substrings"]].min(axis=1)
    cells["seconds"] = drawn * cells["seconds_each"]
    rates = 1 / cells.pivot_table("seconds_each", "dataset", "quality")
    common.show("Draws a second", rates, 0)
    most = cells.groupby(["dataset", "quality"])["budget"].transform("max")
    last = cells[cells["budget"] == most]
    for column in "seconds", "shapelets", "kappa":
        table = last.pivot_table(column, "dataset", "quality")
        common.show(f"At the end of the search: {column}", table, 2)
    ranking, curves = rank_measures(last), kappa_by_time(cells)
    common.show("At the end of the search, under each head", ranking)
    means = curves.groupby("quality").mean().rename(columns="{:.2g} s".format)
    common.show(f"Kappa under {HEADS[0]}, by search time", means)
    plot_curves(cells, curves).savefig(folder / "search-curves.png", dpi=90)
    return ranking


def main():
    parser = common.parser(__doc__)
    parts = ["search", "rates"]
    parser.add_argument("--parts", nargs="*", choices=parts, default=parts)
    parser.add_argument("--datasets", nargs="+", choices=[*DRAWS], default=[*DRAWS])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the draws")
    parser.add_argument("--grid", type=float, nargs="+", default=[0.1, 1, 10])
    parser.add_argument("--folds", type=int, default=3, help="to tune the SVMs on")
    parser.add_argument("--output", type=Path, default=Path("results/paper"))
    parser.add_argument("--tracking-uri")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)

    if "search" in options.parts:
        rows, runs = [], list(product(range(options.seeds), options.datasets))
        for seed, name in tqdm(runs, "Searching"):
            rows += score_searches(name, seed, options)
            pd.DataFrame(rows).to_csv(options.output / "search.csv", index=False)
    if "rates" in options.parts:
        rows = [r for n in options.datasets for r in take_rates(n, options.data_dir)]
        pd.DataFrame(rows).to_csv(options.output / "rates.csv", index=False)
    ranking = report(options.output)
    print("MLflow run", log_table(ranking, "paper", options.tracking_uri))


if __name__ == "__main__":
    main()

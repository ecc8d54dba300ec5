"""Plots that set presence in the optima beside coefficients and SHAP values."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from lonscope.findings import Results
from lonscope.report import exports, palette, wording
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Look, Plot
from lonscope.report.plots.short_names import short_names

_COLOURS = {"presence": palette.BLUE, "coefficient": palette.ORANGE, "shap": palette.GREEN}
#: Each is thinner than the one beneath it.
_PLACES: dict[str, Look] = {
    "presence": {"color": "#b3d7ee", "linewidth": 11},
    "coefficient": {"color": palette.ORANGE, "linewidth": 7},
    "shap": {"color": palette.INK, "linewidth": 2.5},
}
_NEAR: Look = {"color": palette.GREY, "linewidth": 0.8}
_FAR: Look = {"color": palette.RED, "linewidth": 1.2, "label": "far apart"}
_SCOPES = ["all features", "high", *(f"cluster {number}" for number in range(1, 6))]
_OPTIMA = {"high": "the high optima", "cluster 1": "the optima in the best one's cluster"}
#: No more rankings fit side by side.
_MOST_RANKINGS = 8
_LEADING = "features that these optima hold, the highest in any ranking"


def importance(results: Results, scope: str = "high") -> Plot:
    every = _held(results, scope)
    table = _leading(every)
    labels = table.index.map(short_names(results.lon.features, 20))
    figure, panels = canvas.rows(labels, table.shape[1], gap=0.3, bottom=0.3, right=0.3)
    for axes, (ranking, values) in zip(panels, table.items(), strict=True):
        axes.hlines(range(len(values)), 0, values, _COLOURS[ranking], linewidth=9)
        axes.set_title(wording.RANKINGS[ranking], loc="left", **canvas.HEADING)
        axes.set_xlim(left=0)
        if ranking == "presence":
            axes.set(xlim=(0, 1), xticks=np.linspace(0, 1, 2 if len(panels) > 2 else 3))
            axes.xaxis.set_major_formatter(PercentFormatter(1))
    canvas.footnote(figure, len(table), len(every), _LEADING)
    weights = " and ".join(wording.RANKINGS[name] for name in table.columns.drop("presence"))
    return figure.explain(
        f"The share of {_OPTIMA[scope]} that hold each feature.",
        weights and f"Beside it is its mean {weights} in their models, 0 where it is absent.",
        scope == "high"
        and not results.lon.space
        and "Presence is no verdict: a feature that does no harm can be there, yet not be needed.",
    )


def cluster_importance(results: Results) -> Plot:
    return importance(results, "cluster 1")


def _held(results: Results, scope: str) -> pd.DataFrame:
    """A feature that no optimum holds is last in every ranking, and needs no row."""
    every = exports.importance(results.findings, scope)
    return every[every.presence > 0]


def _leading(every: pd.DataFrame) -> pd.DataFrame:
    """The features that any ranking puts near its top, in the order of the first ranking."""
    best_rank = every.rank(ascending=False).min(axis="columns")
    table = every[every.index.isin(best_rank.nsmallest(canvas.MAX_ROWS).index)]
    return table.sort_values(list(table.columns), ascending=False)


def ranks(results: Results, scope: str = "high") -> Plot:
    every = _held(results, scope)
    shown = _leading(every).index
    # Sums that are equal but for their last bits must tie.
    level = (every / every.max().replace(0, 1)).round(12)
    first, last = (level.rank(ascending=False, method=end).loc[shown] for end in ("min", "max"))
    figure, (axes,) = canvas.rows(shown.map(short_names(results.lon.features)))
    rows = np.arange(len(shown))
    for ranking in every:
        spans = first[ranking] - 0.4, last[ranking] + 0.4
        axes.hlines(rows, *spans, label=wording.RANKINGS[ranking], **_PLACES[ranking])
    # Rankings disagree on a feature only by the places that lie between its ties.
    start, end = last.min(axis="columns"), first.max(axis="columns")
    is_far = (end - start >= max(2, len(every) / 4)).to_numpy()
    for chosen, look in ((~is_far & (end > start), _NEAR), (is_far, _FAR)):
        if chosen.any():
            axes.hlines(rows[chosen], start[chosen], end[chosen], zorder=1, **look)
    axes.set(xlim=(0.3, last.max(axis=None) + 0.7), xlabel="Rank (a long bar is a tie)")
    canvas.whole_numbers(axes)
    names = wording.RANKINGS
    taus = [
        f"{names[row.first]} and {names[row.second]} {wording.fixed(row.tau, 1, 2)}"
        for row in exports.agreement(results.findings, scope).itertuples()
    ]
    canvas.note(figure, f"Tau: {', '.join(taus)}.")
    canvas.key(figure)
    canvas.footnote(figure, len(shown), len(every), _LEADING)
    return figure.explain(
        f"Each row has one feature's place in each ranking, among {_OPTIMA[scope]}.",
        (last > first).any(axis=None) and "Features that tie share a bar over all their places.",
        (end > start).any() and "A line spans a disagreement.",
        "Kendall's tau is 1 for the same order and 0 for unrelated ones.",
    )


def cluster_ranks(results: Results) -> Plot:
    return ranks(results, "cluster 1")


def tau(results: Results) -> Plot:
    pairs = {}
    for row in results.findings.tables()["tau"].itertuples():
        first, second = (row.first, row.first_scope), (row.second, row.second_scope)
        pairs[first, second] = pairs[second, first] = row.tau
    every = {first for first, _ in pairs}
    counts = np.cumsum([sum(scope == own for _, own in every) for scope in _SCOPES])
    scopes = _SCOPES[: np.count_nonzero(counts <= _MOST_RANKINGS)]
    kept = [key for key in itertools.product(wording.RANKINGS, scopes) if key in every]
    names = [f"{wording.RANKINGS[ranking]}, {scope}" for ranking, scope in kept]
    matrix = np.array([[pairs.get((a, b)) for b in kept] for a in kept], dtype=float)
    matrix[np.triu_indices(len(kept))] = np.nan

    figure, (axes,) = canvas.rows(names[1:], bottom=1.35, right=max(0.05, 3 - 0.6 * len(kept)))
    canvas.cells(axes, matrix[1:, :-1], "RdBu", -1, "{:z.2f}")
    slant: Look = {"rotation": 40, "rotation_mode": "anchor", "ha": "right", "va": "top"}
    for column, name in enumerate(names[:-1]):
        axes.text(column, len(kept) - 1.4, name, **slant)
    canvas.footnote(figure, len(kept), len(every), "rankings, without the later clusters")
    return figure.explain(
        "Kendall's tau for each pair of rankings; the darker the blue, the closer they agree.",
        any(scope == "all features" for _, scope in kept)
        and "“All features” is the model before any selection: where it agrees little with "
        "presence, it is a poor guide to the good subsets.",
    )

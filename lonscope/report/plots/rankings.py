"""Plots that set presence in the optima beside coefficients and SHAP values."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import PercentFormatter

from lonscope.findings import Results
from lonscope.report import exports, palette, wording
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Look, Plot
from lonscope.report.plots.short_names import room_for, short_names

_COLOURS = {"presence": palette.BLUE, "coefficient": palette.ORANGE, "shap": palette.GREEN}
_SCOPES = ["all features", "high", *(f"cluster {number}" for number in range(1, 6))]
_LEADING = "features, the highest in any ranking"


def importance(results: Results, scope: str = "high") -> Plot:
    every = exports.importance(results.findings, scope)
    table = _leading(every)
    labels = table.index.map(short_names(results.lon.features))
    figure, panels = canvas.rows(labels, table.shape[1], gap=0.45, bottom=0.45)
    for axes, (ranking, values) in zip(panels, table.items(), strict=True):
        axes.hlines(range(len(values)), 0, values, _COLOURS[ranking], linewidth=9)
        axes.set_title(wording.RANKINGS[ranking], loc="left", **canvas.HEADING)
        axes.set_xlim(left=0)
        if ranking == "presence":
            axes.set_xlim(0, 1)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
    canvas.footnote(figure, len(table), len(every), _LEADING)
    return figure


def cluster_importance(results: Results) -> Plot:
    return importance(results, "cluster 1")


def _leading(every: pd.DataFrame) -> pd.DataFrame:
    """The features that any ranking puts near its top, in the order of the first ranking."""
    best_rank = every.rank(ascending=False).min(axis="columns")
    table = every[every.index.isin(best_rank.nsmallest(canvas.MAX_ROWS).index)]
    return table.sort_values(list(table.columns), ascending=False)


def ranks(results: Results, scope: str = "high") -> Plot:
    every = exports.importance(results.findings, scope)
    rank = every.rank(ascending=False, method="min")
    shown = rank.index.isin(_leading(every).index)
    order = [ranking for ranking in ("shap", "presence", "coefficient") if ranking in every]
    row = rank.loc[shown, order].rank(method="first")
    figure, (axes,) = canvas.panels(canvas.ROW * (len(row) + 1), left=0.1, right=0.1, bottom=0.25)
    labels = short_names(results.lon.features, 25)
    inches = canvas.WIDTH - 0.2
    width = room_for(row.index.map(labels)) + 0.1
    starts = dict(zip(order, np.linspace(0.06, inches - width, len(order)), strict=True))
    for ranking, x in starts.items():
        axes.text(x, 0, wording.RANKINGS[ranking], va="bottom", **canvas.HEADING)
        axes.hlines(range(1, len(row) + 1, 2), x - 0.06, x + width, "#f0f3f6", linewidth=12)
        for name, y in row[ranking].dropna().items():
            axes.text(x, y, f"{rank[ranking][name]:.0f}. {labels[name]}", va="center")
    pairs = exports.agreement(results.findings, scope)
    for left, right in itertools.pairwise(order):
        x = starts[left] + width, starts[right] - 0.06
        _slopes(axes, x, row[[left, right]].to_numpy())
        for value in pairs.tau[
            pairs["first"].isin([left, right]) & pairs.second.isin([left, right])
        ]:
            axes.text(np.mean(x), 0, f"tau {wording.fixed(value, 1, 2)}", ha="center", va="bottom")
    axes.set(xlim=(0, inches), ylim=(len(row) + 0.5, -0.5))
    axes.set_axis_off()
    canvas.footnote(figure, len(row), len(every), _LEADING)
    return figure


def _slopes(axes: Axes, x: tuple[float, float], rows: np.ndarray) -> None:
    """A line for each feature; one that moves by a quarter of the list or more stands out."""
    far = np.abs(rows[:, 0] - rows[:, 1]) >= max(2, len(rows) / 4)
    lines = np.dstack([np.broadcast_to(x, rows.shape), rows])
    axes.add_collection(LineCollection(list(lines[~far]), color=palette.GREY, linewidth=0.8))
    axes.add_collection(LineCollection(list(lines[far]), color=palette.RED, linewidth=1.4))


def cluster_ranks(results: Results) -> Plot:
    return ranks(results, "cluster 1")


def tau(results: Results) -> Plot:
    pairs = {}
    for row in results.findings.tables()["tau"].itertuples():
        first, second = (row.first, row.first_scope), (row.second, row.second_scope)
        pairs[first, second] = pairs[second, first] = row.tau
    every = {first for first, _ in pairs}
    kept = [key for key in itertools.product(wording.RANKINGS, _SCOPES) if key in every]
    names = [f"{wording.RANKINGS[ranking]}, {scope}" for ranking, scope in kept]
    matrix = np.array([[pairs.get((a, b)) for b in kept] for a in kept], dtype=float)
    matrix[np.triu_indices(len(kept))] = np.nan

    figure, (axes,) = canvas.rows(names[1:], bottom=1.3, right=max(0.25, 6 - 0.8 * len(kept)))
    canvas.cells(axes, matrix[1:, :-1], "RdBu", -1, "{:z.2f}")
    slant: Look = {"rotation": 40, "rotation_mode": "anchor", "ha": "right", "va": "top"}
    for column, name in enumerate(names[:-1]):
        axes.text(column, len(kept) - 1.4, name, **slant)
    canvas.footnote(figure, len(kept), len(every), "rankings, without the later clusters")
    return figure

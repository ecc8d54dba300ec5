"""Plots of the optima themselves."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import PercentFormatter

from lonscope.findings import PRICED, Results
from lonscope.report import palette, wording
from lonscope.report.graph.drawing import Drawing
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Look, Plot
from lonscope.report.plots.short_names import room_for, short_names
from lonscope.runtime.counting import counted
from lonscope.wording.words import own_words

_MAX_DOTS, _MAX_EDGES, _MAX_LINES = 1_500, 2_000, 100
_ROLES = {"other": "o", "sink": "v", "global": "D"}
_SHARE = "Optima with the feature"
_HELD = "features that an optimum holds"
_DASHES = {"improving": "-", "neutral": "--", "deteriorating": ":"}


def lon(results: Results) -> Plot:
    drawing = Drawing.of(results.lon, _MAX_DOTS, _MAX_EDGES)
    optima = drawing.optima
    figure, (axes,) = canvas.panels(3.4, bottom=0.3)
    places = optima[["x", "fitness"]].to_numpy(float)
    opacity = float(np.clip(9 / np.sqrt(len(drawing.edges) + 1), 0.25, 0.9))
    for role, marker in _ROLES.items():
        if (chosen := optima.role == role).any():
            look: Look = {"color": palette.ROLES[role], "markeredgecolor": "white", "mew": 0.4}
            size = 4.5 if role == "other" else 6
            axes.plot(*places[chosen].T, marker, ms=size, label=wording.ROLES[role], **look)
    for kind, edges in drawing.edges.groupby("kind"):
        # One line with gaps is one SVG path, where a collection is a path for each edge.
        gaps = np.full((len(edges), 2), np.nan)
        line = np.hstack([places[edges.source], places[edges.target], gaps]).reshape(-1, 2)
        look = {"color": palette.KINDS[kind], "alpha": opacity, "linewidth": 0.7, "zorder": 1}
        axes.plot(*line.T, _DASHES[kind], label=kind, **look)
    axes.set(xticks=[], ylabel=wording.axis_title(results))
    axes.grid(axis="y")
    canvas.key(figure)
    drawn = f"edges, among the best {counted(len(optima), 'optimum', 'optima')}"
    canvas.footnote(figure, len(drawing.edges), len(results.lon.edges), drawn)
    return figure.explain(
        "Each mark is an optimum, at the height of its fitness.",
        len(drawing.edges) and "Each line is an escape. A funnel ends where no escape improves.",
    )


def beeswarm(results: Results) -> Plot:
    every, beta = results.lon.optima, results.findings.beta
    kind = np.where(results.lon.is_high(beta), 1, 0) if beta is not None else 0
    ordered = every.assign(kind=np.where(every.level == every.level.max(), 2, kind))
    ordered = ordered.sort_values("level", kind="stable")
    optima = ordered.iloc[np.unique(np.linspace(0, len(every) - 1, _MAX_DOTS).round().astype(int))]
    fitness = optima.fitness.to_numpy(float)
    column = np.round(90 * (fitness - fitness.min()) / (np.ptp(fitness) or 1))
    place = optima.groupby(column).cumcount().to_numpy()
    offset = (place + 1) // 2 * np.where(place % 2, 1, -1)

    figure, (axes,) = canvas.panels(2.0, left=0.25)
    size = 4 if len(optima) > 40 else 6
    kinds = [
        ("o", palette.GREY, "other optimum" if beta is None else "below beta"),
        ("o", palette.BLUE, "high"),
        ("D", palette.RED, wording.ROLES["global"]),
    ]
    for number, (marker, colour, label) in enumerate(kinds):
        if (chosen := optima.kind.to_numpy() == number).any():
            look: Look = {"color": colour, "markeredgewidth": 0, "markersize": size, "label": label}
            axes.plot(fitness[chosen], offset[chosen], marker, **look)
    _mark_beta(axes, beta)
    reach = max(16, 1.05 * offset.max())
    axes.set(yticks=[], ylim=(-reach, reach), xlabel=wording.axis_title(results))
    axes.spines.left.set_visible(False)
    axes.locator_params("x", nbins=5)
    canvas.key(figure)
    canvas.footnote(figure, len(optima), len(every), "optima, evenly spaced by rank")
    return figure.explain(
        "Each dot is an optimum.",
        offset.max() > 1 and "A tall stack is many with much the same fitness.",
        beta is not None
        and f"Those at least as fit as beta ({wording.number(beta, 6)}) are the high optima.",
    )


def presence(results: Results) -> Plot:
    table = results.findings.tables()["presence"]
    every = table.pivot_table("presence", "beta", "feature", sort=False)
    every = every.sort_index(ascending=not results.lon.minimise)
    every = every[every.max().sort_values(ascending=False, kind="stable").index]
    every = every.loc[:, every.any()]
    if len(every) == 1:
        return _presence_at_one_fitness(results, every.iloc[0])
    change = every.std(ddof=0).round(9).sort_values(ascending=False, kind="stable")
    lines = every[change.index[:_MAX_LINES]]
    named = lines.iloc[:, : len(palette.SERIES)]
    labels = [short_names(results.lon.features, 20)[name] for name in named]

    figure, (axes,) = canvas.panels(3.0, left=0.7, right=room_for(labels))
    rest = [np.column_stack([lines.index, lines[name]]) for name in lines.columns[len(labels) :]]
    others = own_words("other features", results.lon) if rest else None
    axes.add_collection(LineCollection(rest, color="#ccd2d9", linewidth=0.7, label=others))
    heights = _apart(named.iloc[-1], 0.055)
    for name, label, colour in zip(named, labels, palette.SERIES, strict=False):
        axes.plot(named[name], "o-", color=colour, markevery=[-1], markersize=4)
        leader: Look = {"color": colour, "clip_on": False, "transform": axes.get_yaxis_transform()}
        axes.plot([1, 1.03, 1.05], [named[name].iloc[-1], *[heights[name]] * 2], **leader)
        axes.text(1.06, heights[name], label, va="center", transform=leader["transform"])
    _mark_beta(axes, results.findings.beta)
    axes.set(ylim=(-0.03, 1.03), ylabel=own_words(_SHARE, results.lon), xmargin=0.01)
    measure = "fitness" if results.landscape == PRICED else wording.metric(results)
    axes.set_xlabel(f"Threshold on {measure}")
    axes.locator_params("x", nbins=3)
    axes.xaxis.set_inverted(results.lon.minimise)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    canvas.key(figure)
    which = f"{_HELD}, those that change most"
    canvas.footnote(figure, len(labels), every.shape[1], which, "Named")
    return figure.explain(
        "Each line is a feature: the share of the optima at least this fit that hold it. A line "
        "that climbs to the right is a feature that the best subsets favour. The right end rests "
        f"on {counted(int(table.optima.min()), 'optimum', 'optima')}."
    )


def _presence_at_one_fitness(results: Results, every: pd.Series) -> Plot:
    shown = every.head(canvas.MAX_ROWS)
    figure, (axes,) = canvas.rows(shown.index.map(short_names(results.lon.features)), right=0.3)
    axes.hlines(range(len(shown)), 0, shown, palette.BLUE, linewidth=9)
    axes.set(xlim=(0, 1), xlabel=own_words(_SHARE, results.lon))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    canvas.footnote(figure, len(shown), len(every), _HELD)
    return figure.explain(
        "No optimum is fitter than another, so there is no threshold to raise. Each bar is the "
        "share of the optima that hold a feature."
    )


def _mark_beta(axes: Axes, beta: float | None) -> None:
    if beta is not None:
        axes.axvline(beta, color=palette.MUTED, linestyle=":", linewidth=1, label="beta")


def _apart(heights: pd.Series, gap: float) -> pd.Series:
    """Heights between 0 and 1, moved until no two are closer than ``gap``."""
    ordered = heights.sort_values(kind="stable")
    steps = gap * np.arange(len(ordered))
    return (ordered - steps).cummax().clip(upper=1 - steps[-1]) + steps

"""The feature graph: pairs of features that help each other or overlap."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection

from lonscope.findings import Results
from lonscope.report import palette
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Look, Plot
from lonscope.report.plots.short_names import short_names

_MAX_PAIRS = 15
_LINES = {
    "synergy": ("help each other", palette.GREEN, "dashed"),
    "overlap": ("overlap", palette.PINK, "solid"),
}


def interactions(results: Results) -> Plot:
    tables = results.findings.tables()
    every = tables["interactions"].assign(strength=lambda table: table.strength.abs())
    pairs = every.sort_values("strength", ascending=False, kind="stable")
    pairs = pairs.groupby("kind").head(_MAX_PAIRS)
    places = _two_columns(pairs)
    height = 0.5 + 0.26 * max(Counter(x for x, _ in places.values()).values())
    figure, (axes,) = canvas.panels(height, left=1.7, right=1.7, bottom=0.1)
    for kind, group in pairs.groupby("kind"):
        label, colour, dashes = _LINES[kind]
        chords = [_chord(places[a], places[b]) for a, b in group[["first", "second"]].to_numpy()]
        widths = 0.8 + 3 * group.strength / (pairs.strength.max() or 1)
        axes.add_collection(LineCollection(chords, linewidths=widths, color=colour, ls=dashes))
        axes.plot([], [], color=colour, linestyle=dashes, label=label)
    axes.plot(*np.transpose(list(places.values())), "o", color=palette.MUTED, markersize=5)
    verdict_of = tables["verdicts"].set_index("feature").verdict if "verdicts" in tables else {}
    for verdict, colour in palette.VERDICTS.items():
        if chosen := [at for name, at in places.items() if verdict_of.get(name) == verdict]:
            look: Look = {"color": colour, "markersize": 7, "label": verdict, "clip_on": False}
            axes.plot(*np.transpose(chosen), palette.MARKERS[verdict], **look)
    labels = short_names(results.lon.features, 20)
    for name, (x, y) in places.items():
        side = "left" if x > 0 else "right"
        axes.text(x + 0.12 * np.sign(x), y, labels[name], ha=side, va="center")
    axes.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05))
    axes.set_axis_off()
    canvas.key(figure)
    canvas.footnote(figure, len(pairs), len(every), "pairs, the strongest of each kind")
    meanings = {
        "synergy": "A dashed line joins two features that add more together than apart.",
        "overlap": "A solid line joins two that overlap: they add less together than apart.",
    }
    return figure.explain(
        *(meaning for kind, meaning in meanings.items() if kind in set(pairs.kind)),
        len(pairs) > 1 and "The wider the line, the stronger the effect.",
    )


def _two_columns(pairs: pd.DataFrame) -> dict[str, np.ndarray]:
    """Place the features in two columns.

    Each feature faces most of its partners, so that lines run across and names never collide.
    """
    graph = nx.from_pandas_edgelist(pairs, "first", "second")
    side: dict[str, int] = {}
    for name in sorted(graph, key=graph.degree, reverse=True):
        side[name] = 1 if sum(side.get(partner, 0) for partner in graph[name]) < 0 else -1
    places = {}
    for x in (-1, 1):
        column = [name for name in nx.dfs_preorder_nodes(graph) if side[name] == x]
        for row, name in enumerate(column):
            places[name] = np.array([x, 1 - (2 * row + 1) / len(column)])
    return places


def _chord(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    along = np.linspace(0, 1, 24)[:, None]
    via = (start + end) * [0.35, 0.5]
    return (1 - along) ** 2 * start + 2 * along * (1 - along) * via + along**2 * end

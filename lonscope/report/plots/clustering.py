"""Plots of the clusters of high optima."""

import numpy as np
import pandas as pd

from lonscope.findings import Results
from lonscope.report import palette
from lonscope.report.exports import importance
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Plot
from lonscope.report.plots.short_names import short_names
from lonscope.runtime.counting import counted
from lonscope.wording.words import listed

_MOST_CLUSTERS = 10


def dendrogram(results: Results) -> Plot:
    links = results.findings.tables()["dendrogram"]
    figure, (axes,) = canvas.panels(2.6, bottom=0.3)
    for cluster, group in links.groupby("cluster"):
        group = group.assign(gap=np.nan)
        x = group[["left", "left", "right", "right", "gap"]].to_numpy(float)
        y = group[["left_height", "height", "height", "right_height", "gap"]].to_numpy(float)
        label = f"cluster {cluster}" if cluster else None
        axes.plot(x.ravel(), y.ravel(), color=palette.series(cluster), linewidth=1, label=label)
    axes.set(xticks=[], xmargin=0.01, ylim=(0, None), xlabel="High optima", ylabel="Ward distance")
    if links.cluster.any():
        canvas.key(figure)
    sizes = results.findings.table("clusters").set_index("cluster").optima
    coloured = sizes.index.isin(links.cluster) & (sizes.index <= len(palette.SERIES))
    grey = [f"cluster {number}" for number in sizes.index[~coloured]]
    return figure.explain(
        "Optima that join low down have nearly the same features.",
        f"They fall into {counted(len(sizes), 'cluster')}.",
        coloured.all() and len(sizes) > 1 and "Each has a colour.",
        not coloured.all() and f"Without a colour of its own: {listed(grey)}.",
    )


def clusters(results: Results) -> Plot:
    findings = results.findings
    numbers = findings.tables()["clusters"].cluster[:_MOST_CLUSTERS]
    every = pd.DataFrame({n: importance(findings, f"cluster {n}").presence for n in numbers})
    every = every[every.any(axis="columns")]
    spread = every.max(axis="columns") - every.min(axis="columns")
    table = every.loc[spread.nlargest(canvas.MAX_ROWS).index]
    right = max(0.05, 2.4 - 0.7 * len(numbers))
    labels = table.index.map(short_names(results.lon.features, 22))
    figure, (axes,) = canvas.rows(labels, right=right, bottom=0.1)
    canvas.cells(axes, table.to_numpy(), "Blues", 0, "{:.0%}" if len(numbers) <= 6 else "{:.1f}")
    above = axes.get_xaxis_transform()
    for column, number in enumerate(numbers):
        name = f"cluster {number}" if len(numbers) <= 4 else str(number)
        axes.text(column, 1.005, name, ha="center", va="bottom", transform=above)
    canvas.footnote(figure, len(numbers), len(findings.table("clusters")), "clusters")
    canvas.footnote(figure, len(table), len(every), "features, those that differ most")
    return figure.explain(
        f"A column for each of {len(numbers)} clusters, with the share of its optima that hold "
        "the feature. The rows at the top are what sets the clusters apart."
    )

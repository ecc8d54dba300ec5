"""Plots of the clusters of high optima."""

import numpy as np
import pandas as pd

from lonscope.findings import Results
from lonscope.report import palette
from lonscope.report.exports import importance
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Plot
from lonscope.report.plots.short_names import short_names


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
    return figure


def clusters(results: Results) -> Plot:
    findings = results.findings
    numbers = findings.tables()["clusters"].cluster
    every = pd.DataFrame({n: importance(findings, f"cluster {n}").presence for n in numbers})
    spread = every.max(axis="columns") - every.min(axis="columns")
    table = every.loc[spread.nlargest(canvas.MAX_ROWS).index]
    right = max(0.1, 3.6 - 0.7 * len(numbers))
    labels = table.index.map(short_names(results.lon.features))
    figure, (axes,) = canvas.rows(labels, right=right, bottom=0.25)
    canvas.cells(axes, table.to_numpy(), "Blues", 0, "{:.0%}")
    above = axes.get_xaxis_transform()
    for column, number in enumerate(numbers):
        name = f"cluster {number}" if len(numbers) <= 5 else str(number)
        axes.text(column, 1.005, name, ha="center", va="bottom", transform=above)
    canvas.footnote(figure, len(table), len(every), "features, those that differ most")
    return figure

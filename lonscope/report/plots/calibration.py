"""Predictions against what happened."""

import pandas as pd
from matplotlib.ticker import PercentFormatter

from lonscope.findings import Results
from lonscope.report import palette
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Plot
from lonscope.report.plots.short_names import short_names
from lonscope.settings import confidence


def calibration(results: Results) -> Plot:
    return agreement(results.findings.tables()["calibration"], is_chance=True).explain(
        "Each dot is a group of rows to which the recommended model gave a like chance, with a "
        f"{confidence(results.config)} interval for the share that had the class. On the dashed "
        "line, a chance of 30% comes true 30% of the time."
    )


def agreement(table: pd.DataFrame, is_chance: bool) -> Plot:
    """Plot outcomes against predictions, which are chances or else values."""
    figure, (axes,) = canvas.panels(3.0, right=0.6)
    through = (table.predicted.mean(),) * 2
    axes.axline(through, slope=1, color=palette.GREY, linestyle="--", label="perfect calibration")
    labels = short_names(tuple(table.output.unique()), 36)
    outputs = table.groupby("output", sort=False)
    for (output, groups), colour in zip(outputs, canvas.OUTPUT_COLOURS, strict=False):
        axes.vlines(groups.predicted, groups.low, groups.high, colour, linewidth=1, alpha=0.6)
        axes.plot(groups.predicted, groups.observed, "o-", color=colour, ms=4, label=labels[output])
    axes.set(xlabel="Mean prediction", ylabel="Mean outcome")
    if is_chance:
        reach = min(1, 1.1 * table[["predicted", "high"]].max(axis=None))
        limits = -0.03 * reach, 1.03 * reach
        axes.set(xlabel="Predicted chance", ylabel="Share that had it", xlim=limits, ylim=limits)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    canvas.key(figure)
    return figure

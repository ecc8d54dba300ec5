"""The recommended model's curves, one small panel for each feature."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lonscope.findings import Results
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Look, Plot
from lonscope.report.plots.short_names import short_names

_ACROSS, _MOST_PANELS = 3, 24
#: In inches: a panel's height, the room for its title and ticks, and the margins.
_HEIGHT, _BETWEEN, _LEFT, _GAP = 1.1, 0.85, 0.6, 0.2


def curves(results: Results) -> Plot:
    """Each of several targets has rows of panels of its own, with their own scale."""
    table = results.findings.tables()["curves"].astype({"value": float, "prediction": float})
    colours = dict(zip(table.output.unique(), canvas.OUTPUT_COLOURS, strict=False))
    parts = [part for _, part in table.groupby(table.get("target", 0 * table.index), sort=False)]
    ranked = [(part, _by_span(part)) for part in parts]
    drawn = [(part, features) for part, features in ranked if part.output.isin(colours).all()]
    most, rows = _ACROSS * max(_MOST_PANELS // _ACROSS // len(drawn), 1), []
    for part, features in drawn:
        rows += [
            (part, features[at : at + _ACROSS]) for at in range(0, len(features[:most]), _ACROSS)
        ]
    top, names = 0.45, short_names(results.lon.features, 24)
    whole = top + len(rows) * (_HEIGHT + _BETWEEN)
    figure, width = Plot(figsize=(canvas.WIDTH, whole)), (canvas.WIDTH - _LEFT) / _ACROSS
    for row, (part, features) in enumerate(rows):
        low, high = part.prediction.min(), part.prediction.max()
        margin, bottom = (
            (high - low) / 15 or 1,
            whole - top - row * (_HEIGHT + _BETWEEN) - _HEIGHT - 0.1,
        )
        for column, feature in enumerate(features):
            left = _LEFT + column * width
            box = (
                left / canvas.WIDTH,
                bottom / whole,
                (width - _GAP) / canvas.WIDTH,
                _HEIGHT / whole,
            )
            axes = figure.add_axes(box, ylim=(low - margin, high + margin))
            axes.set_title(names[feature], fontsize=8.5, pad=4)
            axes.yaxis.set_major_locator(MaxNLocator(4))
            axes.tick_params(labelsize=7.5, labelleft=not column, left=False)
            axes.grid(axis="y")
            _draw(axes, part[part.feature == feature], colours)
    shown = tuple(output for part, _ in drawn for output in part.output.unique())
    for output, label in short_names(shown, 36).items():
        axes.plot([], [], color=colours[output], label=label)
    canvas.key(figure)
    counts = (sum(len(features) for _, features in each) for each in (rows, ranked))
    what = (
        "features, those that move it most"
        if len(parts) == 1
        else "panels, the steepest of each target"
    )
    canvas.footnote(figure, next(counts), next(counts), what)
    return figure


def _by_span(table: pd.DataFrame) -> list[str]:
    """The features, those that move a prediction most first."""
    spans = table.groupby(["feature", "output"], sort=False).prediction.agg(np.ptp)
    return spans.groupby("feature").max().sort_values(ascending=False).index.tolist()


def _draw(axes: Axes, points: pd.DataFrame, colours: dict[str, str]) -> None:
    """Numbers as a line, with their gaps as a dotted level; categories as dots."""
    is_number = points.value.notna().any()
    for output, own in points.groupby("output", sort=False):
        look: Look = {"color": colours[output], "markersize": 3.5}
        if is_number:
            axes.plot(own.value, own.prediction, marker="o" if len(own) < 8 else "", **look)
            for level in own.prediction[own.value.isna()]:
                axes.axhline(level, linestyle=":", linewidth=1, **look)
        else:
            axes.plot(range(len(own)), own.prediction, "o", **look)
    if is_number:
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        return
    labels = [label if len(label) <= 13 else f"{label[:6]}…{label[-6:]}" for label in own.category]
    slant: Look = {"rotation": 45, "ha": "right", "rotation_mode": "anchor", "fontsize": 6.5}
    is_crowded = len(labels) * max(map(len, labels)) > 22
    axes.set_xticks(range(len(labels)), labels, **slant if is_crowded else {})
    axes.set_xlim(-0.5, len(labels) - 0.5)

"""The recommended model's curves, one small panel for each feature."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lonscope.findings import Results
from lonscope.report import palette
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Look, Plot
from lonscope.report.plots.short_names import short_names
from lonscope.settings import confidence

_ACROSS, _MOST_PANELS = 2, 16
#: In inches: a panel's height, room for its title and ticks, more for slanted ones, and margins.
_HEIGHT, _BETWEEN, _SLANTED, _LEFT, _GAP = 1.0, 0.55, 0.6, 0.7, 0.25
_NUMBERS = dict.fromkeys(["value", "prediction", "low", "high", "rows"], float)
#: The part of a panel's height that its histogram takes.
_HISTOGRAM = 0.14


def curves(results: Results) -> Plot:
    """A panel for each feature's curve.

    Each of several targets has rows of panels of its own, with their own scale.
    """
    table = results.findings.tables()["curves"]
    # Releases 1 and 2 gave no bands and no counts.
    table = table.assign(**{name: table.get(name, np.nan) for name in _NUMBERS}).astype(_NUMBERS)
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
    slanted = [any(_labels(part[part.feature == f])[1] for f in own) for part, own in rows]
    tops = np.cumsum([top, *(_HEIGHT + _BETWEEN + _SLANTED * each for each in slanted)])
    whole = tops[-1] - 0.1
    figure, width = Plot(figsize=(canvas.WIDTH, whole)), (canvas.WIDTH - _LEFT) / _ACROSS
    for row, (part, features) in enumerate(rows):
        low, high = _limits(part)
        margin, bottom = (high - low) / 15 or 1, whole - tops[row] - _HEIGHT - 0.1
        for column, feature in enumerate(features):
            left = _LEFT + column * width
            box = (
                left / canvas.WIDTH,
                bottom / whole,
                (width - _GAP) / canvas.WIDTH,
                _HEIGHT / whole,
            )
            axes = figure.add_axes(box, ylim=(low - 3.5 * margin, high + margin))
            axes.set_title(names[feature], fontsize=9, pad=4)
            axes.yaxis.set_major_locator(MaxNLocator(4))
            axes.tick_params(labelleft=not column, left=False)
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
    points = pd.concat([part[part.feature.isin(features)] for part, features in rows])
    has_line = points.groupby("feature").value.transform("nunique") > 2
    return figure.explain(
        "Each panel is the model's mean prediction when one feature is set to a value, and the "
        "others stay as they are.",
        points.low.notna().any()
        and f"Around it is a {confidence(results.config)} interval, which takes the choice of "
        "features as given.",
        points.rows.notna().any() and "The grey histograms show where the rows lie.",
        points.value[has_line].isna().any() and "A dotted line is the prediction for a gap.",
        points.category[~has_line].notna().any() and "Of many categories, the commonest are drawn.",
        "They show how the model predicts, not what causes what.",
    )


def _by_span(table: pd.DataFrame) -> list[str]:
    """The features, those that move a prediction most first."""
    spans = table.groupby(["feature", "output"], sort=False).prediction.agg(np.ptp)
    return spans.groupby("feature").max().sort_values(ascending=False).index.tolist()


def _limits(table: pd.DataFrame) -> tuple[float, float]:
    """The bands too, unless a few wide ones would flatten every curve."""
    low, high = table.prediction.min(), table.prediction.max()
    reach = (high - low) / 4
    least, most = np.clip([table.low.min(), table.high.max()], low - reach, high + reach)
    return np.fmin(low, least), np.fmax(high, most)


def _draw(axes: Axes, points: pd.DataFrame, colours: dict[str, str]) -> None:
    """Numbers as a line, with their gaps as a dotted level; two values or categories as dots."""
    is_line = points.value.nunique() > 2
    for output, own in points.groupby("output", sort=False):
        look: Look = {"color": colours[output]}
        if is_line:
            axes.plot(own.value, own.prediction, marker="o" if len(own) < 8 else "", ms=3.5, **look)
            axes.fill_between(own.value, own.low, own.high, alpha=0.18, linewidth=0, **look)
            for level in own.prediction[own.value.isna()]:
                axes.axhline(level, linestyle=":", linewidth=1, **look)
        else:
            axes.plot(range(len(own)), own.prediction, "o", ms=3.5, **look)
            axes.vlines(range(len(own)), own.low, own.high, linewidth=1, alpha=0.6, **look)
    if is_line:
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        values, rows = own.dropna(subset="value")[["value", "rows"]].to_numpy().T
        middles = (values[1:] + values[:-1]) / 2
        edges = np.r_[2 * values[0] - middles[0], middles, 2 * values[-1] - middles[-1]]
        _histogram(axes, rows / np.diff(edges), edges)
        return
    edges = np.add.outer(np.arange(len(own)), [-0.3, 0.3]).ravel()
    _histogram(axes, np.column_stack([own.rows, 0 * own.rows]).ravel()[:-1], edges)
    labels, is_crowded = _labels(points)
    slant: Look = {"rotation": 60, "ha": "right", "va": "center", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(labels)), labels, **slant if is_crowded else {})
    axes.set_xlim(-0.5, len(labels) - 0.5)


def _labels(points: pd.DataFrame) -> tuple[list[str], bool]:
    """The labels of a panel's dots, and whether they are too crowded to stand level."""
    own = points[points.output == points.output.iloc[0]]
    names = [f"{v:g}" if pd.isna(c) else c for v, c in zip(own.value, own.category, strict=True)]
    labels = [label if len(label) <= 11 else f"{label[:5]}…{label[-5:]}" for label in names]
    return labels, own.value.nunique() <= 2 and len(labels) * max(map(len, labels)) > 22


def _histogram(axes: Axes, heights: np.ndarray, edges: np.ndarray) -> None:
    if not np.isnan(heights).any():
        look: Look = {"color": palette.GREY, "alpha": 0.45, "linewidth": 0, "step": "post"}
        tops = np.append(heights, 0) / heights.max() * _HISTOGRAM
        axes.fill_between(edges, tops, transform=axes.get_xaxis_transform(), **look)

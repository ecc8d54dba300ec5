"""Figures of one width and style, laid out in inches.

Margins are fixed, and names are plain texts instead of ticks, because a layout engine and
matplotlib's ticks would each take longer than all the drawing.
"""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.ticker import MaxNLocator

from lonscope.report import palette
from lonscope.report.plots.short_names import room_for

#: Keywords that style a matplotlib artist.
Look = dict[str, Any]

#: All text has 9 points, which are 10 pixels when so many inches are fitted to a phone.
WIDTH = 4.6
ROW = 0.175
#: The most features that one plot names.
MAX_ROWS = 30
#: Without the fallback fonts, which may have no bold.
HEADING: Look = {"family": "DejaVu Sans", "weight": "bold", "size": 9}
#: For what a model predicts, of which there is mostly one.
OUTPUT_COLOURS = (palette.BLUE, *(each for each in palette.SERIES if each != palette.BLUE))
#: The height of a line of text, and the letters that it holds.
_LINE, _LETTERS = 0.17, 64
# matplotlib's own font has no Chinese, Japanese or Korean, and it warns of each font that it lacks.
_CJK_FONTS = {"Arial Unicode MS", "Malgun Gothic", "Microsoft YaHei", "Noto Sans CJK JP"}
_STYLE = {
    "font.size": 9,
    "font.family": ["DejaVu Sans", *sorted(_CJK_FONTS.intersection(get_font_names()))],
    "text.parse_math": False,
    "text.color": palette.INK,
    "axes.edgecolor": palette.GREY,
    "axes.labelcolor": palette.INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "grid.color": palette.RULE,
    "xtick.color": palette.MUTED,
    "ytick.color": palette.MUTED,
    "legend.frameon": False,
    # The browser sets the text, so it can be searched and has every script that the reader has.
    "svg.fonttype": "none",
    "svg.hashsalt": "lonscope",
}


class Plot(Figure):
    """A Figure that also shows itself in a notebook."""

    #: Whether it leaves out some of its table.
    is_partial = False
    #: How to read it, which speaks only of what was drawn.
    caption = ""

    def explain(self, *sentences: object) -> "Plot":
        """Set the caption to those of these that are text, as a condition may leave one False."""
        self.caption = " ".join(each for each in sentences if isinstance(each, str) and each)
        return self

    def _repr_svg_(self) -> str:
        text = io.StringIO()
        with styled(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            self.savefig(text, format="svg", metadata=metadata)
        # Group ids restart in every figure, and would clash on one page.
        return re.sub(r'<g id="[^"]*"', "<g", text.getvalue()[text.getvalue().index("<svg") :])


def styled() -> AbstractContextManager[None]:
    return matplotlib.style.context(["default", _STYLE])


def panels(
    height: float,
    count: int = 1,
    *,
    left: float = 0.8,
    right: float = 0.2,
    bottom: float = 0.5,
    gap: float = 0.8,
) -> tuple[Plot, list[Axes]]:
    """A figure with ``count`` axes side by side, each ``height`` high."""
    whole = bottom + height + 0.35
    figure = Plot(figsize=(WIDTH, whole))
    width = (WIDTH - left - right - gap * (count - 1)) / count
    starts = left + np.arange(count) * (width + gap)
    return figure, [
        figure.add_axes((start / WIDTH, bottom / whole, width / WIDTH, height / whole))
        for start in starts
    ]


def rows(labels: Sequence[str], count: int = 1, **margins: float) -> tuple[Plot, list[Axes]]:
    """Panels that share named rows; row 0 is at the top."""
    height = len(labels) * (ROW if len(labels) > 10 else 1.5 * ROW)
    figure, all_axes = panels(height, count, left=room_for(labels), **margins)
    for axes in all_axes:
        axes.set(ylim=(len(labels) - 0.5, -0.5), yticks=[])
        axes.spines.left.set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(4 // count + 1, steps=[1, 2, 5, 10]))
        axes.grid(axis="x")
    margin = all_axes[0].get_yaxis_transform()
    for row, label in enumerate(labels):
        all_axes[0].text(-0.015 * count, row, label, ha="right", va="center", transform=margin)
    return figure, all_axes


def key(figure: Plot) -> None:
    """The legend of all axes, at the top. The figure grows by any line after the first."""
    drawn = [zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes]
    marks = {label: mark for pairs in drawn for mark, label in pairs}
    widths = [room_for([label]) + 0.15 for label in marks]
    lines = 1 if sum(widths) <= WIDTH else math.ceil(len(marks) / max(1, WIDTH // max(widths)))
    across = math.ceil(len(marks) / lines)
    _grow(figure, top=0.19 * (lines - 1))
    spacing: Look = {"handlelength": 1.6, "handletextpad": 0.4, "columnspacing": 1.2}
    figure.legend(marks.values(), marks, loc="upper left", ncols=across, borderpad=0, **spacing)


def footnote(figure: Plot, shown: int, total: int, which: str, done: str = "Drawn") -> None:
    """Say so, below the axes, if a plot leaves some out."""
    if shown < total:
        figure.is_partial = True
        note(figure, f"{done}: {shown:,} of {total:,} {which}.")


def note(figure: Plot, text: str) -> None:
    """Below all else. The figure grows by its lines."""
    lines, last = textwrap.wrap(text, _LETTERS), figure.texts[-1:]
    _grow(figure, bottom=_LINE * len(lines))
    lines = [each.get_text() for each in last] + lines
    for each in last:
        each.remove()
    look: Look = {"ha": "right", "va": "bottom", "color": palette.MUTED}
    figure.text(WIDTH - 0.03, 0.04, "\n".join(lines), transform=figure.dpi_scale_trans, **look)


def _grow(figure: Plot, top: float = 0, bottom: float = 0) -> None:
    before = figure.get_figheight()
    figure.set_figheight(after := before + top + bottom)
    for axes in figure.axes:
        x, y, width, height = axes.get_position().bounds
        axes.set_position((x, (y * before + bottom) / after, width, height * before / after))


def whole_numbers(axes: Axes, axis: str = "x", most: int = 6) -> None:
    getattr(axes, f"{axis}axis").set_major_locator(MaxNLocator(most, integer=True, min_n_ticks=1))


def intervals(axes: Axes, places: Sequence[int], spans: Any, colour: str, **marks: Any) -> None:
    """A dot with its interval in each of these rows, from rows of (value, low, high)."""
    value, low, high = np.asarray(spans, dtype=float).T
    axes.hlines(places, low, high, colour, linewidth=1.6)
    axes.plot(value, places, **{"marker": "o", **marks}, linestyle="", color=colour, markersize=5.5)


def cells(axes: Axes, values: np.ndarray, colours: str, low: float, pattern: str) -> None:
    """A heat map of values from ``low`` to 1, each written in its cell; NaN is left blank."""
    y, x = (np.arange(size + 1) - 0.5 for size in values.shape)
    axes.pcolormesh(x, y, values, cmap=colours, vmin=low, vmax=1, edgecolor="white", linewidth=0.5)
    for row, column in np.argwhere(~np.isnan(values)):
        value = values[row, column]
        text = pattern.format(value).replace("-", "−").replace("0.", ".")
        ink = "white" if abs(value) > 0.62 else palette.INK
        axes.text(column, row, text, ha="center", va="center", color=ink)
    axes.set_axis_off()

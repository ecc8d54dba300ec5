"""What each amount of money buys."""

import numpy as np
from matplotlib.ticker import StrMethodFormatter, SymmetricalLogLocator

from lonscope.findings import Results
from lonscope.report import palette, wording
from lonscope.report.exports import overview
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Look, Plot

#: Costs that differ by more than this factor get a logarithmic axis.
_WIDE = 20


def costs(results: Results) -> Plot:
    table = results.findings.tables()["costs"]
    front, chosen = table[table.score >= table.score.cummax()], table[table.recommended]
    figure, (axes,) = canvas.panels(2.3)
    label = "best subset up to this cost"
    axes.step(front.cost, front.score, "o-", where="post", ms=4, color=palette.BLUE, label=label)
    axes.plot(chosen.cost, chosen.score, "D", color=palette.RED, label="recommended")
    if scores := overview(results.findings):
        top = (chosen if results.findings.has_differences else table).score.max()
        band: Look = {"color": palette.BLUE, "alpha": 0.12, "linewidth": 0, "label": "tolerance"}
        axes.axhspan(top - scores["tolerance"], top, **band)
    paid = table.cost[table.cost > 0]
    if paid.max() > _WIDE * paid.min():
        least = 10.0 ** np.floor(np.log10(paid.min()))
        axes.set_xscale("symlog", linthresh=least, linscale=0.3)
        steps = [1, 3] if paid.max() < 100 * least else [1]
        axes.xaxis.set_major_locator(SymmetricalLogLocator(subs=steps, linthresh=least, base=10))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.set(xlabel="Cost of the subset", ylabel=f"Score ({wording.metric(results)})")
    axes.grid(axis="y")
    canvas.key(figure)
    return figure.explain(
        "Each dot is a subset that no cheaper one matched.",
        len(front) > 2 and "Where the line flattens, more money buys little.",
        results.findings.has_differences
        and results.findings.targets is None
        and "A subset below the band loses more than the tolerance.",
    )

"""Plots of whether the search was long enough."""

from lonscope.findings import Results
from lonscope.report import palette, wording
from lonscope.report.exports import agreement
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Look, Plot
from lonscope.spelling import option


def runs(results: Results) -> Plot:
    table = results.findings.tables()["runs"].sort_values("run")
    table = table.assign(number=range(1, len(table) + 1), best=table.reached_best.astype(bool))
    counted = table.new_subsets.notna().all()
    figure, panels = canvas.panels(2.0, 2 if counted else 1)
    groups = [
        (table[table.best], "D", palette.RED, "reached the best"),
        (table[~table.best], "o", palette.GREY, "ended lower"),
    ]
    for group, marker, colour, label in groups:
        look: Look = {"color": colour, "markersize": 4, "label": f"{label} ({len(group):,})"}
        panels[0].plot(group.number, group.fitness, marker, **look)
    panels[0].set_ylabel("Final fitness")
    if counted:
        found = [0, *table.new_subsets.cumsum()]
        panels[1].step(range(len(found)), found, where="post", color=palette.BLUE)
        title, total = "Best optima found", found[-1]
        if (good := results.findings.subsets) is not None:
            title, total = "Good subsets met", len(good)
            look = {"color": palette.MUTED, "linestyle": ":", "label": f"good subsets ({total:,})"}
            panels[1].axhline(total, **look)
        panels[1].set(ylabel=title, ylim=(0, 1.08 * max(total, 1)))
        canvas.whole_numbers(panels[1], "y")
    for axes in panels:
        axes.set_xlabel("Run")
        axes.grid(axis="y")
        canvas.whole_numbers(axes, most=4)
    canvas.key(figure)
    news, good = table.number[table.new_subsets > 0], results.findings.subsets
    return figure.explain(
        f"{table.best.sum():,} of the {len(table):,} runs ended at the best fitness.",
        counted
        and good is not None
        and f"Their last optima contain {found[-1]:,.0f} of the {len(good):,} good subsets, which "
        "were sought apart from them.",
        len(news) and f"Run {news.max():,} was the last to bring a new subset.",
        f"A higher {option('runs')} extends this study.",
    )


def tau_intervals(results: Results) -> Plot:
    table = agreement(results.findings, "high").dropna(subset="tau")
    first, second = (table[end].map(wording.RANKINGS) for end in ("first", "second"))
    figure, (axes,) = canvas.rows(first + " and " + second)
    axes.axvline(0, color=palette.MUTED, linewidth=0.8)
    spans = table[["tau", "low", "high"]]
    canvas.intervals(axes, range(len(table)), spans, palette.BLUE)
    axes.set(xlabel="Kendall's tau", xlim=(min(0, spans.min(axis=None)) - 0.03, 1.03))
    figures = "; ".join(wording.estimate(a, b, c, 1, 2) for a, b, c in spans.to_numpy())
    return figure.explain(
        f"Tau among the high optima, with a bootstrap interval over the runs: {figures}. A wide "
        "one means that other runs could rank the features differently."
    )

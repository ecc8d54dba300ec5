"""Plots of the evidence for a choice of features."""

import numpy as np
from matplotlib.ticker import PercentFormatter

from lonscope.findings import Results
from lonscope.report import palette, wording
from lonscope.report.exports import marked_subset, ranked_verdicts
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Look, Plot
from lonscope.report.plots.short_names import short_names


def verdicts(results: Results) -> Plot:
    ranked = ranked_verdicts(results.findings)
    table = ranked.dropna(subset="loss").head(canvas.MAX_ROWS).reset_index(drop=True)
    labels = table.feature.map(short_names(results.lon.features))
    figure, (axes,) = canvas.rows(labels + np.where(table.weak, " *", ""))
    axes.axvline(0, color=palette.MUTED, linewidth=0.8)
    chosen = results.findings.recommended_names()
    lost, added = (wording.worth(results.findings, is_chosen) for is_chosen in (True, False))
    is_added = ~table.feature.isin(chosen)
    for verdict, group in table.groupby("verdict", sort=False):
        colour, marker = palette.VERDICTS[verdict], palette.MARKERS[verdict]
        axes.plot([], [], marker, color=colour, markersize=5.5, label=verdict)
        for is_hollow, part in group.groupby(is_added):
            spans, face = part[["loss", "loss_low", "loss_high"]], "white" if is_hollow else colour
            canvas.intervals(axes, part.index, spans, colour, marker=marker, markerfacecolor=face)
    meaning = f"{lost} (filled), {added} (hollow)" if is_added.any() else lost
    axes.set_xlabel(f"{wording.metric(results)}: {meaning}", loc="right")
    canvas.key(figure)
    canvas.footnote(figure, len(table), len(ranked), "features, the most needed of those measured")
    return figure


def holdout(results: Results) -> Plot:
    table = results.findings.tables()["holdout"]
    names = [f"{row.model} ({row['size']})" for _, row in table.iterrows()]
    figure, (axes,) = canvas.rows(names)
    spans = table[["score", "low", "high"]]
    canvas.intervals(axes, range(len(table)), spans, palette.BLUE, label="held-out rows")
    best = results.lon.best_score()
    axes.axvline(best, color=palette.RED, linestyle="--", label="best of the search (optimistic)")
    axes.set_xlabel(f"Score ({wording.metric(results)})")
    canvas.key(figure)
    return figure


def front(results: Results) -> Plot:
    table = results.findings.tables()["front"].sort_values("size")
    figure, (axes,) = canvas.panels(2.3)
    line: Look = {"drawstyle": "steps-post", "marker": "o", "markersize": 4, "color": palette.BLUE}
    axes.plot(
        table["size"],
        table.get("score", table.fitness),
        label="best subset up to this size",
        **line,
    )
    if chosen := marked_subset(results, "recommended"):
        point = len(chosen["features"]), np.float64(chosen["score"])
        axes.plot(*point, "D", color=palette.RED, label="recommended")
    axes.set(xlabel="Features in the subset", ylabel=f"Score ({wording.metric(results)})")
    axes.grid(axis="y")
    canvas.whole_numbers(axes)
    canvas.key(figure)
    return figure


def sizes(results: Results) -> Plot:
    table = results.findings.tables()["sizes"].astype({"low": float, "high": float})
    steps, priced = (table[table.path == path] for path in ("elimination", "price"))
    figure, (axes,) = canvas.panels(2.3)
    axes.fill_between(steps["size"], steps.low, steps.high, color=palette.BLUE, alpha=0.15, lw=0)
    axes.plot(
        steps["size"],
        steps.expected_score,
        "o-",
        markersize=4,
        color=palette.BLUE,
        label="elimination",
    )
    axes.plot(
        priced["size"].clip(lower=1),
        priced.expected_score,
        "s",
        color=palette.ORANGE,
        label="the price's choice",
    )
    recommended = results.findings.table("subsets").bits[0]
    chosen = table[table.bits == recommended][:1]
    if len(chosen):
        axes.plot(
            chosen["size"].clip(lower=1),
            chosen.expected_score,
            "D",
            color=palette.RED,
            label="recommended",
        )
    axes.set(
        xscale="log", xlabel="Features in the subset", ylabel=f"Expected {wording.metric(results)}"
    )
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")
    axes.grid(axis="y")
    canvas.key(figure)
    return figure


def prefilter(results: Results) -> Plot:
    figure, (scores, shares) = canvas.panels(2.2, 2)
    styles = {"shap": (palette.BLUE, "o-"), "coefficient": (palette.ORANGE, "s--")}
    for ranking, table in results.findings.tables()["prefilter"].groupby("ranking"):
        colour, line = styles[ranking]
        look: Look = {"color": colour, "markersize": 3, "label": f"by {wording.RANKINGS[ranking]}"}
        scores.plot(table.k, table.fitness.astype(float), line, **look)
        shares.plot(table.k, table.optima_left.astype(float), line, **look)
    best = results.lon.best_score()
    scores.axhline(best, color=palette.MUTED, linestyle=":", label="no filter")
    scores.set_ylabel("Best fitness left")
    shares.set(ylabel="High optima left", ylim=(-0.04, 1.04))
    shares.yaxis.set_major_formatter(PercentFormatter(1))
    for axes in (scores, shares):
        axes.set_xlabel("Top features kept")
        axes.grid(axis="y")
        canvas.whole_numbers(axes)
    canvas.key(figure)
    return figure

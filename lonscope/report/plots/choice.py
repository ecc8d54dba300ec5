"""Plots of the evidence for a choice of features."""

import numpy as np
from matplotlib.ticker import PercentFormatter

from lonscope.findings import Results
from lonscope.report import palette, wording
from lonscope.report.exports import marked_subset, ranked_verdicts
from lonscope.report.plots import canvas
from lonscope.report.plots.canvas import Look, Plot
from lonscope.report.plots.short_names import short_names
from lonscope.settings import confidence


def verdicts(results: Results) -> Plot:
    ranked = ranked_verdicts(results.findings)
    table = ranked.dropna(subset="loss").head(canvas.MAX_ROWS).reset_index(drop=True)
    labels = table.feature.map(short_names(results.lon.features))
    figure, (axes,) = canvas.rows(labels + np.where(table.weak, " *", ""), bottom=0.65)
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
    axes.set_xlabel(f"{wording.metric(results)}:\n{meaning}", loc="right")
    canvas.key(figure)
    canvas.footnote(figure, len(table), len(ranked), "features, the most needed of those measured")
    adds = "would add to the recommended subset"
    adds = adds if results.findings.has_differences else "adds to a subset that holds it"
    level = "" if results.findings.overview is None else f"{confidence(results.config)} "
    return figure.explain(
        not is_added.all() and "A filled mark is the score lost without a recommended feature.",
        is_added.any() and f"A hollow mark is what a feature that is left out {adds}.",
        table.loss_low.notna().any() and f"The lines are {level}intervals.",
        table.weak.any() and "A star marks weak evidence.",
    )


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
    return figure.explain(
        f"These {table.rows.max():,} rows took no part in the search, so these are the scores to "
        "expect on new data. In brackets is the number of features."
    )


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
    return figure.explain(
        "Each dot is a subset that no smaller one matched, among all that were scored on the "
        "search's folds.",
        len(table) > 2 and "Where the line flattens, more features buy little.",
        results.findings.runs is not None
        and "Sizes that the search seldom visited look worse than they are.",
    )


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
    return figure.explain(
        "Each fold chose its own subset of each size, and was scored on rows that it had not seen.",
        f"The band is a {confidence(results.config)} interval.",
        'study.table("sizes") has the subsets.',
    )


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
        canvas.whole_numbers(axes, most=3)
    canvas.key(figure)
    return figure.explain(
        "Had you kept only the top features of the full model and then searched: the best fitness "
        "that would be left, and the share of the high optima that would still be possible. Each "
        "fitness is the best of the optima and of some climbs within those features, so it is a "
        "lower bound."
    )

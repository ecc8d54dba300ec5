"""``report.html``, and the shorter card that a notebook shows."""

from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from lonscope.findings import PRICED, Findings, Results
from lonscope.model import feature_names
from lonscope.report import exports, plots, wording
from lonscope.report.configurations import best_optima, variables
from lonscope.report.grid import grid
from lonscope.report.methods import methods
from lonscope.report.rendering import environment
from lonscope.report.targets import by_target
from lonscope.report.validation import validations
from lonscope.runtime.plain import plain
from lonscope.selection.constants import FEW
from lonscope.settings import confidence
from lonscope.wording import formula, searches
from lonscope.wording.words import listed, own_words

#: Where to find what a plot leaves out, unless that is in the study's table of the plot.
_REST = {
    "verdicts": "the table of verdicts",
    "interactions": "the table below",
    **dict.fromkeys(["lon", "beeswarm"], "optima.csv and edges.csv"),
    **dict.fromkeys(["importance", "ranks", "clusters"], "the fold with all figures"),
    **dict.fromkeys(["cluster_importance", "cluster_ranks"], 'study.table("importance")'),
}


class Exhibit(NamedTuple):
    """A plot in the report, or the reason why it is not there."""

    name: str
    title: str
    svg: Markup | None
    #: What the analysis says of the plot's table in this study.
    note: str | None
    absent: str | None
    #: Where to find what the plot leaves out, if it leaves out anything.
    rest: str | None = None
    #: How to read it.
    caption: str = ""


def render(results: Results, graph: str) -> str:
    """The report, around the page of the graph."""
    template = environment(**_values(results)).get_template("report/page.html")
    exhibits = _exhibits(results)
    return template.render(
        graph=graph,
        exhibits=exhibits,
        importance_title=_importance_title(results, exhibits),
        search=_search(results),
        validations=validations(results),
        methods=methods(results),
        optima=best_optima(results),
        formula=_formula(results.findings),
    )


def card(results: Results, graph: str) -> str:
    """The answer, and the graph in a frame that keeps its styles and a notebook's apart."""
    pages = environment(**_values(results))
    return pages.get_template("report/notebook.html").render(graph=graph)


def _exhibits(results: Results) -> dict[str, Exhibit]:
    notes = {name: str(note) for name, note in results.findings.notes.items()}
    # The note on tau is about its intervals.
    notes["tau_intervals"] = notes.pop("tau", "")
    # Older studies have a note here that advises a longer search, even after an enumeration.
    notes.pop("prefilter", None)
    notes.pop("runs", None)  # It leads its section.
    exhibits = {}
    for name, entry in plots.CATALOGUE.items():
        if reason := plots.why_absent(results, name) or _why_idle(results, name):
            exhibits[name] = Exhibit(name, entry.title, None, None, reason)
        else:
            plot = plots.plot(results, name)
            svg, rest = Markup(plot._repr_svg_()), _rest(name) if plot.is_partial else None
            exhibits[name] = Exhibit(
                name, entry.title, svg, notes.get(name), None, rest, plot.caption
            )
    return exhibits


def _why_idle(results: Results, name: str) -> str | None:
    """Why a plot that can be drawn would say nothing."""
    if name in ("beeswarm", "presence") and len(results.lon.optima) == 1:
        return "There is only one optimum."
    if name == "importance":
        table = exports.importance(results.findings, "high")
        if table.shape[1] == 1 and table.presence.isin([0, 1]).all():
            return "There is only one high optimum, and its model was not explained."
    return None


def _importance_title(results: Results, exhibits: dict[str, Exhibit]) -> str | None:
    """A title that names the section's rankings; None if the section has nothing to show."""
    if not (exhibits["importance"].svg or exhibits["prefilter"].svg):
        return None
    names = {"presence": "presence", "coefficient": "coefficients", "shap": "SHAP"}
    shown = [names[each] for each in exports.importance(results.findings, "high")] or ["importance"]
    return own_words(f"The features' {listed(shown)}", results.lon)


def _search(results: Results) -> str | None:
    """What became of the search, if the study knows."""
    if results.findings.next is not None:
        return "No: the table lacks some configurations, and a better one may be among them."
    if wording.is_exact(results):
        return own_words("Yes: every allowed subset was scored.", results.lon)
    if results.status == "time_limited":
        return searches.CUT_SHORT
    return str(results.findings.notes.get("runs", "")) or None


def _rest(name: str) -> str:
    return _REST.get(name) or f'study.table("{plots.CATALOGUE[name].table}")'


def _values(results: Results) -> dict[str, Any]:
    findings = results.findings
    tables = {
        name: plain(getattr(findings, name)) or []
        for name in (
            "subsets",
            "front",
            "costs",
            "panels",
            "holdout",
            "parts",
            "distribution",
            "clusters",
            "next",
        )
    }
    for subset in tables["subsets"] + tables["front"] + tables["costs"]:
        subset["features"] = feature_names(subset["bits"], results.lon.features)
    return {
        "results": results,
        "findings": findings,
        "tables": tables,
        "verdicts": _verdicts(findings),
        "credible": [row for row in plain(findings.credible) or () if row["members"][1:]],
        "swaps": {swap.bits: swap for swap in findings.swaps()},
        "level": confidence(results.config),
        "grid": grid(results),
        "variables": variables(results),
        "own": partial(own_words, lon=results.lon),
        "by_target": by_target(findings),
        "pairs": _pairs(findings),
        "weights": _weights(findings),
        "is_crowded": _is_crowded(findings),
        "recommended": exports.marked_subset(results, "recommended"),
        "cheapest": exports.marked_subset(results, "cheapest"),
        "overview": exports.overview(findings),
        "is_priced": results.landscape == PRICED,
        "scale": results.lon.best_score(),
        "best": exports.best_optimum(results.lon),
        "metric": wording.metric(results),
        "sampler": wording.origin(results),
    }


def _formula(findings: Findings) -> dict[str, Any] | None:
    """The effects of the features that have curves, which are those that are worth most."""
    if (effects := findings.effects) is None or findings.curves is None:
        return None
    rows = formula.table(effects[effects.feature.isin(findings.curves.feature)])
    is_whole = effects.feature.nunique() <= FEW
    equation = "\n".join(formula.equations(effects)) if is_whole else None
    return {"rows": rows, "equation": equation, "caution": formula.TOO_NARROW}


def _is_crowded(findings: Findings) -> bool:
    """Whether elimination recommends too many features to have searched their swaps."""
    if (sizes := findings.sizes) is None:
        return False
    large = sizes.bits[(sizes.path == "elimination") & (sizes["size"] > FEW)]
    return findings.table("subsets").bits[0] in set(large)


def _verdicts(findings: Findings) -> list[dict[str, Any]]:
    """The verdicts' rows, each with the label of its loss, and its swaps as ``ways``."""
    rows = plain(exports.ranked_verdicts(findings))
    chosen = set(findings.recommended_names() if rows and findings.subsets is not None else ())
    swaps = findings.replacements()
    for row in rows:
        feature, ways = row["feature"], row["replaced_by"] or ()
        row["worth"] = wording.worth(findings, feature in chosen)
        row["ways"] = [(way, swaps.get((feature, frozenset(way)))) for way in ways]
    return rows


def _pairs(findings: Findings) -> list[dict[str, Any]]:
    if (pairs := findings.interactions) is None or pairs.empty:
        return []
    return plain(pairs.sort_values("strength", key=abs, ascending=False, kind="stable"))


def _weights(findings: Findings) -> list[dict[str, Any]]:
    """The features that a high optimum holds: their importance, and presence in each cluster."""
    if (table := exports.importance(findings, "high")).empty:
        return []
    numbers = () if findings.clusters is None else findings.clusters.cluster
    shares = {n: exports.importance(findings, f"cluster {n}").presence for n in numbers}
    table["clusters"] = pd.DataFrame(shares, table.index).to_numpy().tolist()
    table = table[table.presence > 0].sort_values("presence", ascending=False, kind="stable")
    return plain(table.reset_index())

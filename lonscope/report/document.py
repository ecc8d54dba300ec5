"""``report.html``, and the shorter card that a notebook shows."""

from typing import Any, NamedTuple

from markupsafe import Markup

from lonscope.findings import PRICED, Results
from lonscope.model import feature_names
from lonscope.report import exports, plots, wording
from lonscope.report.rendering import environment
from lonscope.runtime.plain import plain


class Exhibit(NamedTuple):
    """A plot in the report, or the reason why it is not there."""

    name: str
    title: str
    svg: Markup | None
    #: What the analysis says of the plot's table in this study.
    note: str | None
    absent: str | None


def render(results: Results, graph: str) -> str:
    """The report, around the page of the graph."""
    template = environment(**_values(results)).get_template("report/page.html")
    return template.render(graph=graph, exhibits=_exhibits(results))


def card(results: Results, graph: str) -> str:
    """The answer, and the graph in a frame that keeps its styles and a notebook's apart."""
    pages = environment(**_values(results))
    return pages.get_template("report/notebook.html").render(graph=graph)


def _exhibits(results: Results) -> dict[str, Exhibit]:
    notes = dict(results.findings.notes)
    # The note on tau is about its intervals.
    notes["tau_intervals"] = notes.pop("tau", "")
    exhibits = {}
    for name, entry in plots.CATALOGUE.items():
        if reason := plots.why_absent(results, name):
            exhibits[name] = Exhibit(name, entry.title, None, None, reason)
        else:
            svg = Markup(plots.plot(results, name)._repr_svg_())
            exhibits[name] = Exhibit(name, entry.title, svg, notes.get(name), None)
    return exhibits


def _values(results: Results) -> dict[str, Any]:
    findings = results.findings
    tables = {
        name: plain(getattr(findings, name)) or []
        for name in ("subsets", "front", "costs", "panels", "holdout", "distribution", "clusters")
    }
    for subset in tables["subsets"] + tables["front"] + tables["costs"]:
        subset["features"] = feature_names(subset["bits"], results.lon.features)
    return {
        "results": results,
        "findings": findings,
        "tables": tables,
        "verdicts": plain(exports.ranked_verdicts(findings)),
        "recommended": exports.marked_subset(results, "recommended"),
        "cheapest": exports.marked_subset(results, "cheapest"),
        "overview": exports.overview(findings),
        "is_priced": results.landscape == PRICED,
        "scale": results.lon.best_score(),
        "best": exports.best_optimum(results.lon),
        "metric": wording.metric(results),
        "sampler": wording.origin(results),
    }

"""A drawing as a pyvis page that works offline."""

from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from pyvis.network import Network

from lonscope.findings import PRICED, Results
from lonscope.report import palette, wording
from lonscope.report.graph import answer
from lonscope.report.graph.drawing import Drawing
from lonscope.report.rendering import environment
from lonscope.runtime.plain import plain
from lonscope.stored import outputs
from lonscope.variables import from_json

MAX_OPTIMA, MAX_EDGES = 3_000, 7_000
SCRIPTS = Path(__file__).with_name("scripts")
_VIS = "lib/vis-9.1.2/vis-network.min.js"
# Physics never settles on a dense LON, and would move optima off their fitness.
_OPTIONS = {
    "autoResize": False,
    "physics": {"enabled": False},
    "layout": {"improvedLayout": False},
    "edges": {"smooth": False, "arrowStrikethrough": False},
    "interaction": {"dragNodes": False, "selectable": False},
}


def render(results: Results, view: str) -> str:
    drawing = Drawing.of(results.lon, MAX_OPTIMA, MAX_EDGES)
    network = Network(directed=True, heading=results.name, cdn_resources="in_line")
    # add_node and add_edge scan all that was added before, and set_options strips every space.
    network.nodes = plain(drawing.optima.reset_index(names="id"))
    for node in network.nodes if results.lon.space else ():
        node["columns"] = from_json(results.lon.space).columns(node["bits"])
    network.edges = _edges(drawing.edges)
    network.options = _OPTIONS
    # pyvis's own template fetches Bootstrap and escapes nothing.
    network.path = "graph/page.html"
    network.templateEnv = environment(
        vis=Path(network.template_dir, _VIS).read_text(encoding="utf-8"),
        modules=modules(),
        study=_study(results, drawing, view),
        sampler=wording.origin(results),
        status=results.status,
        is_stored=results.is_stored,
        findings=results.findings,
    )
    return network.generate_html()


@cache
def modules() -> dict[str, str]:
    """The page's scripts as an import map has them: each name, with its source in an address."""
    return {
        file.relative_to(SCRIPTS).as_posix(): "data:text/javascript;charset=utf-8,"
        + quote(file.read_bytes(), safe=" !$()*+,/:;=?@[]^`{|}")
        for file in sorted(SCRIPTS.glob("*/*.js"))
    }


def _edges(edges: pd.DataFrame) -> list[dict[str, Any]]:
    return edges.rename(columns={"source": "from", "target": "to"}).to_dict("records")


def _study(results: Results, drawing: Drawing, view: str) -> dict[str, Any]:
    """What the scripts need beside the optima and edges."""
    lon, found = results.lon, answer.of(results, drawing.optima)
    is_possible = {"subsets": found, "features": found, "compressed": drawing.structured}
    study = {
        "name": results.name,
        "reference": results.name if results.is_stored else outputs.STUDY,
        "view": view if is_possible.get(view, True) else "lon",
        "answer": found,
        "isPriced": results.landscape == PRICED,
        "features": lon.features,
        "isOfConfigurations": bool(lon.space),
        "minimise": lon.minimise,
        "roles": wording.ROLES,
        "axisTitle": wording.axis_title(results),
        "beta": results.findings.beta,
        "structured": drawing.structured,
        "members": drawing.members,
        "varying": drawing.varying,
        "links": _edges(drawing.links),
        "totals": {
            "optima": len(lon.optima),
            "edges": len(lon.edges),
            "climbing": (lon.edges.kind != "deteriorating").sum(),
            "links": drawing.all_links,
        },
        "palette": {
            "roles": palette.ROLES,
            "verdicts": palette.VERDICTS,
            "kinds": palette.KINDS,
            "series": palette.SERIES,
            "ramp": palette.RAMP,
            "good": palette.BLUE,
            "loss": palette.ORANGE,
            "ink": palette.INK,
            "muted": palette.MUTED,
            "rule": palette.RULE,
        },
    }
    return plain(study)

"""Reaching into the graph page's modules."""

import json

from lonscope.report.graph.pyvis_page import modules

#: A page with the modules of the logic, and nothing that they could draw on.
BARE = '<meta charset="utf-8"><script type="importmap">{}</script>'.format(
    json.dumps({"imports": {k: v for k, v in modules().items() if k.startswith("logic/")}})
)


def inside(page, code, argument=None, of=("draw/state", "draw/stage", "draw/flat", "draw/study")):
    """The value of an expression or of a function, in which these modules' names can be used."""
    run = """async ([names, code, argument]) => {
        const loaded = await Promise.all(names.map((name) => import(`${name}.js`)));
        const all = Object.assign({}, ...loaded);
        const value = new Function(...Object.keys(all), `return ${code}`)(...Object.values(all));
        return typeof value === "function" ? value(argument) : value;
    }"""
    return page.evaluate(run, [list(of), code, argument])

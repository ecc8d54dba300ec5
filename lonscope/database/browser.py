"""What Neo4j Browser shows at login: our style, and a tour of the query library."""

import html
import re
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from string import Template
from textwrap import indent

from lonscope import cypher

#: The guide's pages by their statements, from the answer down to the landscape behind it. Beside
#: each title is what a study needs for that page to apply, as ``browser/traits`` names it.
TOUR = {
    "explore/verdicts": ("Which features are needed", "answer"),
    "explore/targets": ("Which target needs which feature", "targets"),
    "explore/minimal": ("The good subsets", "answer"),
    "browser/subsets": ("The good subsets, drawn", "answer"),
    "explore/substitutes": ("What replaces what", "swaps"),
    "browser/substitutes": ("What replaces what, drawn", "swaps"),
    "explore/credible": ("Where the causes may lie", "credible"),
    "browser/bans": ("Doing without a feature", "bans"),
    "explore/best-with": ("With and without features", "features"),
    "explore/asked": ("Your questions", "answer"),
    "browser/asked": ("Your questions, drawn", "answer"),
    "explore/panels": ("Panels", "panels"),
    "explore/interactions": ("Pairs that interact", "interactions"),
    "browser/network": ("The network", "escapes"),
    "explore/best": ("The best optima", None),
    "explore/smallest": ("The smallest optima", "escapes"),
    "explore/presence": ("How often each feature is there", "features"),
    "explore/pairs": ("Features that go together", "clusters"),
    "explore/escapes": ("From one optimum to another", "escapes"),
    "explore/path": ("The way to the top", "centrality"),
    "explore/plateau": ("Plateaus", "plateaus"),
    "explore/funnels": ("Funnels", "escapes"),
    "explore/central": ("Where escapes lead", "centrality"),
    "explore/communities": ("Communities", "centrality"),
    "explore/agreement": ("Communities and clusters", "clusters"),
    "explore/baselines": ("Other selectors", "baselines"),
    "explore/studies": ("Your studies", None),
    "explore/compare": ("Two studies", None),
}
#: The guide is served without a password, so no example is a study's own.
_EXAMPLES = {
    "include": "['age', 'blood pressure']",
    "exclude": "['age']",
    "bits": "'0110'",
    "other": "'my study'",
    "beta": "0.95",
    "limit": "100",
}
# By default a node expands to 100 neighbours, and the notice of that is hidden while the pointer is
# on the node. With all neighbours, adding every escape among them would freeze the page.
_SETTINGS = "config maxNeighbours: 2000, autoComplete: false"
# Browser keeps nothing of a guide but its slides, and its own sidebar would leave a laptop little
# room for a picture.
_LOOK = (
    "<style>div:has(> #guide-drawer, > * > #guide-drawer)"
    " { max-width: min(380px, 100vw - 60px) !important }"
    "#guide-drawer .slide { padding: 0 12px } #guide-drawer pre { font-size: 11px }</style>"
)


def login_commands(http: int) -> str:
    files = _address(http)
    # ``guide`` opens the sidebar. ``play`` would make a frame, of which Browser keeps the last 15.
    return "; ".join(
        [_SETTINGS, f"style {files}/style.grass", _parameter_command(), f"guide {files}/guide.html"]
    )


def install(folder: Path, http: int) -> None:
    """The style, the whole tour, and the one that a login opens, at first the same."""
    shutil.copy(Path(__file__).with_name("style.grass"), folder)
    for name in ("whole.html", "guide.html"):
        (folder / name).write_text(_guide(TOUR, http), encoding="utf-8")


def fit_tour(folder: Path, http: int, traits: Mapping[str, bool]) -> None:
    """Leave the next login only the pages that apply to a study with these ``traits``."""
    pages = [statement for statement, (_, needs) in TOUR.items() if not needs or traits[needs]]
    (folder / "guide.html").write_text(_guide(pages, http), encoding="utf-8")


def command_of(statement: str) -> str:
    """A page's query. Where it has no rows, its first column says why."""
    body, reason = cypher.body(statement), cypher.described(statement).if_empty
    if reason is None:
        return body
    first, *others = cypher.columns(statement)
    why = f'CASE WHEN found THEN {first} ELSE "{reason}" END AS {first}'
    inner = re.sub(r"(?ms)(.*^RETURN )", r"\1true AS found, ", body, count=1)
    return f"OPTIONAL CALL () {{\n{indent(inner, ' ')}\n}}\nRETURN {', '.join([why, *others])}"


def _address(http: int) -> str:
    return f"http://localhost:{http}/browser"


def _guide(pages: Collection[str], http: int) -> str:
    opening = cypher.body("browser/open").replace("$study", "'NAME'")
    whole = (
        "<p>This tour leaves out the pages that had nothing to show for the study that "
        "<code>lonscope db browser</code> opened. "
        f'<a data-exec="guide {_address(http)}/whole.html">Show all pages</a></p>'
    )
    return Template(Path(__file__).with_name("guide.html").read_text(encoding="utf-8")).substitute(
        opening=_runnable(f":param [{{study, outcome}}] => {{{opening}}}"),
        reset=html.escape(_parameter_command()),
        whole=whole * (len(pages) < len(TOUR)),
        look=_LOOK,
        slides="".join(map(_slide, pages)),
    )


def _parameter_command() -> str:
    """Gives every library parameter a value, so that each file runs as it is pasted."""
    defaults = {
        name: default
        for query in cypher.library().values()
        for name, default in _adjustable(query).items()
    }
    opened = " ".join(cypher.body("browser/opened").split())
    values = "".join(f", {default} AS {name}" for name, default in defaults.items())
    return f"param [{{study, {', '.join(defaults)}}}] => {{{opened}{values}}}"


def _adjustable(query: cypher.LibraryQuery) -> dict[str, str]:
    return {name: default for name, default in query.parameters.items() if name != "study"}


def _slide(statement: str) -> str:
    query = cypher.described(statement)
    parts = [f"<h3>{TOUR[statement][0]}</h3><p>{html.escape(query.description)}</p>"]
    if parameters := _adjustable(query):
        parts.append("<p>To change a parameter, edit and run its line, and then the query.</p>")
    for name, value in parameters.items():
        parts.append(f"<p><b>{name}</b>, such as <code>{html.escape(_EXAMPLES[name])}</code></p>")
        # Without the semicolon, Browser ignores a click on a command that ends with null.
        parts.append(_runnable(f":param {name} => {value};"))
    parts += ["<p><b>The query</b></p>" * bool(parameters), _runnable(command_of(statement))]
    if query.name in cypher.library():
        flag = " --study NAME" if "$study" in cypher.body(statement) else ""
        parts.append(f"<p>In a terminal: <code>lonscope query {query.name}{flag}</code></p>")
    return f"<slide>{_LOOK}{''.join(parts)}</slide>\n"


def _runnable(command: str) -> str:
    return f'<pre class="code runnable">{html.escape(command)}</pre>'

"""What Neo4j Browser shows at login: our style, and a tour of the query library."""

import html
import shutil
from pathlib import Path
from string import Template

from lonscope import cypher

#: The guide's pages by their statements, from the answer down to the landscape behind it.
TOUR = {
    "explore/verdicts": "Which features are needed",
    "explore/minimal": "The good subsets",
    "browser/subsets": "The good subsets, drawn",
    "explore/substitutes": "What replaces what",
    "browser/substitutes": "What replaces what, drawn",
    "explore/credible": "Where the causes may lie",
    "browser/bans": "Doing without a feature",
    "explore/best-with": "With and without features",
    "explore/asked": "Your questions",
    "browser/asked": "Your questions, drawn",
    "explore/panels": "Panels",
    "explore/interactions": "Pairs that interact",
    "explore/network": "The network",
    "explore/best": "The best optima",
    "explore/smallest": "The smallest optima",
    "explore/presence": "How often each feature is there",
    "explore/pairs": "Features that go together",
    "explore/escapes": "From one optimum to another",
    "explore/path": "The way to the top",
    "explore/plateau": "Plateaus",
    "explore/funnels": "Funnels",
    "explore/central": "Where escapes lead",
    "explore/communities": "Communities",
    "explore/agreement": "Communities and clusters",
    "explore/baselines": "Other selectors",
    "explore/studies": "Your studies",
    "explore/compare": "Two studies",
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
    files = f"http://localhost:{http}/browser"
    # ``guide`` opens the sidebar. ``play`` would make a frame, of which Browser keeps the last 15.
    return "; ".join(
        [_SETTINGS, f"style {files}/style.grass", _parameter_command(), f"guide {files}/guide.html"]
    )


def install(folder: Path) -> None:
    here = Path(__file__).parent
    shutil.copy(here / "style.grass", folder)
    opening = cypher.body("browser/open").replace("$study", "'NAME'")
    guide = Template((here / "guide.html").read_text(encoding="utf-8")).substitute(
        opening=_runnable(f":param [{{study}}] => {{{opening}}}"),
        reset=html.escape(_parameter_command()),
        look=_LOOK,
        slides="".join(_slide(statement, title) for statement, title in TOUR.items()),
    )
    (folder / "guide.html").write_text(guide, encoding="utf-8")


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


def _slide(statement: str, title: str) -> str:
    query = cypher.described(statement)
    parts = [f"<h3>{title}</h3><p>{html.escape(query.description)}</p>"]
    parts.append(_runnable(cypher.body(statement)))
    if parameters := _adjustable(query):
        parts.append("<p>To change a parameter, edit and run its line, and then the query:</p>")
        # Without the semicolon, Browser ignores a click on a command that ends with null.
        parts += [_runnable(f":param {name} => {value};") for name, value in parameters.items()]
    if statement.startswith("explore/"):
        flag = " --study NAME" if "study" in query.parameters else ""
        parts.append(f"<p>In a terminal: <code>lonscope query {query.name}{flag}</code></p>")
    return f"<slide>{_LOOK}{''.join(parts)}</slide>\n"


def _runnable(command: str) -> str:
    return f'<pre class="code runnable">{html.escape(command)}</pre>'

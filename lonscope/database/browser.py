"""What Neo4j Browser shows at login: our style, and a guide made from the query library."""

import html
import shutil
from pathlib import Path
from string import Template

from lonscope import cypher


def login_commands(http: int) -> str:
    files = f"http://localhost:{http}/browser"
    return f"style {files}/style.grass; {_parameter_command()}; play {files}/guide.html"


def install(folder: Path) -> None:
    here = Path(__file__).parent
    shutil.copy(here / "style.grass", folder)
    guide = Template((here / "guide.html").read_text(encoding="utf-8")).substitute(
        parameters=html.escape(f":{_parameter_command()}"),
        slides="".join(map(_slide, cypher.library().values())),
    )
    (folder / "guide.html").write_text(guide, encoding="utf-8")


def _parameter_command() -> str:
    """Gives every library parameter a value, so that each file runs as it is pasted."""
    defaults = {
        name: default
        for query in cypher.library().values()
        for name, default in query.parameters.items()
        if name != "study"
    }
    latest = " ".join(cypher.body("load/latest").split())
    values = "".join(f", {default} AS {name}" for name, default in defaults.items())
    return f"param [{{study, {', '.join(defaults)}}}] => {{{latest}{values}}}"


def _slide(query: cypher.LibraryQuery) -> str:
    examples = "".join(
        f"<li><code>:param {name} =&gt; {html.escape(default)}</code></li>"
        for name, default in query.parameters.items()
    )
    return (
        f'<slide class="row-fluid"><div class="col-sm-3"><h3>{query.name}</h3>'
        f"<p>{html.escape(query.description)}</p><ul>{examples}</ul></div>"
        '<div class="col-sm-9"><pre class="pre-scrollable code runnable">'
        f"{html.escape(cypher.body(f'explore/{query.name}'))}</pre></div></slide>\n"
    )

"""Sphinx's settings. ``make docs`` builds the README and the pages that it lists as a site."""

import re
import shutil
from pathlib import Path

from sphinx.application import Sphinx

from lonscope import __version__

project, version = "lonscope", __version__
html_title = f"lonscope {version}"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = html_copy_source = False

# The source folder is the checkout, so that the pages' links also work where it is hosted.
root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "*/README.md", "lonscope/papers/DATA.md"]
exclude_patterns = [".*"]
myst_heading_anchors = 3
suppress_warnings = ["misc.highlighting_failure"]  # Pygments does not know Cypher's $parameters.

autodoc_member_order = "bysource"
autodoc_typehints = "none"  # Spelt out, NumPy's ArrayLike alone fills three lines.
napoleon_use_ivar = True


def add_contents(app: Sphinx, name: str, source: list[str]) -> None:
    """Make the sidebar from the README's table of pages, with a heading for each row."""
    if name == root_doc:
        for heading, cell in re.findall(r"^\| ([\w ]+) \| (\[.*) \|$", source[0], re.MULTILINE):
            pages = "\n".join(re.findall(r"\]\((\S+)\.md\)", cell))
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {heading}\n\n{pages}\n```\n"


def add_index(app: Sphinx, error: Exception | None) -> None:
    if not error:
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_index)

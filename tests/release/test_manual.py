import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lonscope

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
#: Lines that set a machine up. CI runs these itself: it calls make, and installs the wheel.
SET_UP = ("make ", "pip ", ". ")


def blocks(page):
    text = page.read_text(encoding="utf-8")
    code, shown = r"^```(sh|python|cypher)\n(.*?)^```", r"(?:\s*```text\n(.*?)[…`])?"
    return re.findall(code + shown, text, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_every_command_and_snippet_runs(cli, database, page):
    shutil.copytree(ROOT / "examples", "examples")
    namespace = {}
    for language, code, shown in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "cypher":
            assert len(lonscope.load("penguins-select").query(code)), code
        else:
            for line in code.replace("\\\n", " ").splitlines():
                if line and not line.startswith(SET_UP):
                    program, *arguments = shlex.split(line, comments=True)
                    assert program == "lonscope", line
                    assert " ".join(shown.split()) in " ".join(cli(*arguments).out.split())


def test_the_manual_is_short():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in PAGES) <= 15_000


@pytest.mark.parametrize(
    "page", [*PAGES, *ROOT.glob("C*.md"), ROOT / "benchmarks/README.md"], ids=lambda page: page.name
)
def test_every_link_leads_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda f: f.name)
def test_every_example_runs(database, example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LANDSCAPES", "4")
    study = runpy.run_path(example, run_name="__main__")["study"]
    assert study.status == "finished"
    assert {file.name for file in tmp_path.glob("lonscope-out/*/*")} & {
        "report.html",
        "success.png",
    }


@pytest.mark.slow
def test_the_notebook_runs_in_a_jupyter_kernel(database, chromium, tmp_path):
    command = [sys.executable, "-m", "jupyter", "execute", "--inplace", "tour.ipynb"]
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    subprocess.run(command, cwd=folder, check=True)
    cells = json.loads((folder / "tour.ipynb").read_text(encoding="utf-8"))["cells"]
    shown = [each["data"] for cell in cells for each in cell.get("outputs", ()) if "data" in each]
    assert "site-packages" not in str(cells)  # no library's warning
    assert any("image/svg+xml" in each for each in shown)
    page = chromium.new_page()
    page.set_content("".join(shown[1]["text/html"]))
    page.frame_locator("iframe").get_by_label("body_mass_g").uncheck()
    assert "island" in page.frame_locator("iframe").get_by_role("status").inner_text()

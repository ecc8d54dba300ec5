"""The pages of a table of configurations."""

import itertools
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import lonscope

KIND = "<b>subset</b>"


def test_the_pages_show_values_and_say_what_matters_and_what_is_open(visit, tmp_path):
    values = range(2, 14, 2), [KIND, "tree", "line"], [0, 1]
    frame = pd.DataFrame(list(itertools.product(*values)) * 2, columns=["depth", "kind", "seed"])
    peaks = frame.kind.map({KIND: 6, "tree": 12, "line": 2})
    signal = (frame.kind == KIND) - abs(frame.depth - peaks)
    frame["auc"] = signal + np.random.default_rng(0).normal(0, 0.01, len(frame))
    table = frame.query("not (depth == 10 and kind == 'tree')")
    lonscope.run(table, fitness="auc", store=False, out=tmp_path / "o")
    page = visit((tmp_path / "o" / "report.html").read_text(encoding="utf-8"))
    expect(page.locator("#best")).to_contain_text(f"depth=6kind={KIND}")
    rows = page.locator(".variables tbody tr")
    expect(rows.locator(".verdict")).to_have_text(["matters", "matters", "free"])
    expect(rows.filter(has_text="kind")).to_contain_text(f"{KIND} 33%")
    expect(page.locator("#optima ~ table").first).to_contain_text("Stays")
    expect(page.locator("#next ~ table")).to_contain_text("depth=10, kind=tree")
    said = page.locator("main").inner_text().replace(KIND, "")
    assert not re.search("subset|feature", said[: said.index("Settings")])
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    graph = visit((tmp_path / "o" / "lon.html").read_text(encoding="utf-8"))
    graph.fill("[name=feature]", "kind=tree")
    graph.locator(".row").click()
    expect(graph.locator("#panel .chip").first).to_have_text("depth=12")
    expect(graph.locator("#panel dl")).to_contain_text("75%, so it is only a candidate")

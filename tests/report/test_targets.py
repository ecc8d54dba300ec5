"""The pages of a study with several targets."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import lonscope


def test_the_grid_shades_what_each_target_needs_and_names_stay_text(visit, tmp_path):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(200, 3)), columns=["shared", "own", "noise"])
    Y = pd.DataFrame({"<b>one</b>": X.shared, "two": X.shared + X.own})
    lonscope.select(X, Y + random.normal(0, 0.5, Y.shape), store=False, out=tmp_path / "out")
    page = visit((tmp_path / "out" / "report.html").read_text(encoding="utf-8"))
    grid = page.locator(".by-target").first
    expect(grid.locator("thead")).to_contain_text("<b>one</b>")
    shaded = {
        row.locator("th").inner_text(): row.locator(".counts").count()
        for row in grid.locator("tbody tr").all()
    }
    assert shaded == {"shared": 2, "own": 1}
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert grid.locator("tbody th").first.bounding_box()["width"] > 100
    graph = visit((tmp_path / "out" / "lon.html").read_text(encoding="utf-8"))
    expect(graph.get_by_text("within each target's tolerance")).to_be_visible()
    graph.fill("[name=feature]", "own")
    losses = graph.locator("#panel h3:has-text('by target') + dl")
    expect(losses.locator("dt")).to_have_text(list(Y))
    first, second = (
        float(text.split()[0].replace("−", "-")) for text in losses.locator("dd").all_inner_texts()
    )
    assert abs(first) < 0.02 and second > 0.3

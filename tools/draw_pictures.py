"""Draw the README's picture and that of docs/networks.md, from real studies."""

import itertools
import shutil
import tempfile
from pathlib import Path

from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

import lonscope
from lonscope.model import to_subset
from lonscope.report import palette
from lonscope.workflow.measure import scorer

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs" / "images"
SHOWN = {"island": "island", "bill_length_mm": "length", "bill_depth_mm": "depth"}
#: So high that two of those features are enough.
PRICE = 220


def good_subsets():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        lonscope.select("wdbc", out=folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1380, "height": 700}, device_scale_factor=1.5)
        page.goto(Path(folder, "lon.html").as_uri())
        page.get_by_label("worst area").uncheck()
        left, right = (page.locator(each).bounding_box() for each in ("#question", "#board"))
        size = {"width": left["width"] + right["width"], "height": 420}
        page.screenshot(path=IMAGES / "lon.png", clip=left | size)


def box(axes, place, text, colour=palette.GREY):
    look = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": colour, "linewidth": 2}
    return axes.text(*place, text, ha="center", va="center", bbox=look)


def arrow(axes, start, end, colour=palette.GREY, bend=0.0):
    look = {"arrowstyle": "-|>", "color": colour, "connectionstyle": f"arc3,rad={bend}"}
    look |= {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
    axes.annotate("", end.get_position(), start.get_position(), arrowprops=look)


def tiny_network():
    study = lonscope.select(ROOT / "examples" / "penguins.csv", target="species", price=PRICE)
    landscape = scorer(study._contents.record, study._restored)[0]
    columns, width = landscape.features.index, len(landscape.features)
    layers = [list(map(frozenset, itertools.combinations(SHOWN, size))) for size in range(4)]
    fitness = {
        s: landscape.score(to_subset(map(columns, s), width)) for s in itertools.chain(*layers)
    }
    best = {s: max((s, *(s ^ {name} for name in SHOWN)), key=fitness.get) for s in fitness}

    def label(subset):
        names = " + ".join(short for name, short in SHOWN.items() if name in subset)
        return f"{names or 'no feature'}\n{fitness[subset]:.0f}"

    figure = Figure((9.5, 3.8), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=[3, 2])
    boxes = {
        subset: box(left, (place - (len(layer) - 1) / 2, size), label(subset))
        for size, layer in enumerate(layers)
        for place, subset in enumerate(layer)
    }
    optima = [subset for subset in best if best[subset] == subset]
    for subset in best:
        if subset in optima:
            boxes[subset].get_bbox_patch().set_edgecolor(palette.RED)
        else:
            arrow(left, boxes[subset], boxes[best[subset]])
    nodes = [box(right, (0, 2.8 - 2.4 * n), label(s), palette.RED) for n, s in enumerate(optima)]
    for n, side in ((0, -1), (1, 1)):
        arrow(right, nodes[n], nodes[1 - n], palette.BLUE, bend=0.4)
        (banned,) = optima[n] - optima[1 - n]
        right.text(0.85 * side, 1.6, f"forbid\n{SHOWN[banned]}", ha="center", color=palette.BLUE)
    for axes, title in ((left, "Every subset climbs to an optimum"), (right, "Their network")):
        axes.set(title=title, xlim=(-1.45, 1.45), ylim=(-0.35, 3.4))
        axes.set_axis_off()
    figure.savefig(IMAGES / "network.png", dpi=130)


if __name__ == "__main__":
    good_subsets()
    tiny_network()

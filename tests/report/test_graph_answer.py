"""The views of the graph page that show a study's answer."""

import shlex
from dataclasses import replace

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
from answers import Planted
from playwright.sync_api import expect
from report.scripts import inside
from report.studies import AWKWARD, lon_of, results_of, structured

from lonscope import fitness, report, tables
from lonscope.analysis.answer import conclusion
from lonscope.findings import PRICED, RAW, Findings
from lonscope.model import LON
from lonscope.settings import Settings

FEATURES = ("age", "weight", "waist", "pulse", "sleep")


def selected(features=FEATURES, **changes):
    """Age is essential. Waist replaces weight, and so do pulse and sleep together."""
    optima = {"11000": 50.0, "10100": 49.0, "10011": 47.0}
    scores = pd.DataFrame({"bits": list(optima), "score": [0.9, 0.898, 0.901]})
    lon = structured(lon_of(optima, [("10100", "11000", 1)], features)).with_scores(scores)
    age, weight, waist, pulse, sleep = features
    config = {"metric": "r2", "costs": dict(zip(features, [1, 2, 4, 1, 1], strict=True))}
    findings = Findings(
        subsets=scores.assign(cost=[3.0, 5.0, 3.0], recommended=[True, False, False]),
        bans=pd.DataFrame(
            [
                ("11000", age, "01000", 20.0, 0.7),
                ("11000", weight, "10100", 49.0, 0.898),
                ("10100", age, "00100", 21.0, np.nan),
            ],
            columns=["optimum", "feature", "bits", "fitness", "score"],
        ),
        verdicts=pd.DataFrame(
            {
                "feature": features,
                "verdict": ["essential", "replaceable", "replaceable", "undecided", "undecided"],
                "replaced_by": [[], [[waist], [pulse, sleep]], [[weight]], [], []],
            }
        ),
    )
    return results_of(lon, findings, **{"landscape": PRICED, "config": config} | changes)


def test_a_selection_opens_on_its_good_subsets_named_by_their_differences(visit):
    page = visit(report.graph_page(selected()))
    expect(page.locator("#chosen .tick")).to_have_text(["age", "weight"])
    expect(page.get_by_role("status")).to_contain_text(
        "age and weight.R² 0.9000, 2 features, cost 3"
    )
    assert page.locator(".card").all_inner_texts() == [
        "waist for weight\nR² 0.8980 (−0.0020) · 2 features · cost 5 (+2)",
        "pulse and sleep for weight\nR² 0.9010 (+0.0010) · 3 features · cost 3",
        "without age\nR² 0.7000 (−0.2000) · 1 feature · cost 2 (−1)",
    ]
    with page.expect_download() as download:
        page.click("text=Save picture")
    with download.value.path().open("rb") as file:
        picture = matplotlib.image.imread(file, "png")
    assert (abs(picture[:300, :, :3] * 255 - [0xD2, 0x40, 0x1E]) < 2).all(axis=2).any()

    page.locator(".card").first.click()
    page.click("text=Show Optimum 2 in the LON")
    expect(page.locator("#panel")).to_contain_text("Optimum 2waist for weight")
    painted = """() => {
        const texts = [];
        flat.canvas().getContext("2d").fillText = text => texts.push(text);
        network.redraw();
        return texts;
    }"""
    labels = {"Recommended", "waist for weight", "pulse and sleep for weight"}
    assert labels <= set(inside(page, painted))


def test_without_a_sketch_it_answers_from_what_is_stored_and_says_so(visit):
    page = visit(report.graph_page(selected()))
    outcome = page.get_by_role("status")
    page.get_by_label("waist").uncheck()
    expect(outcome).to_contain_text("without waist: age and weight.")
    expect(outcome).to_contain_text("Nothing changes.")
    page.get_by_label("weight").press("Space")
    expect(outcome).to_contain_text(
        "age, pulse and sleep.What changed: pulse and sleep for weight."
    )
    expect(outcome).to_contain_text("one of the good subsets")
    expect(page.get_by_label("weight")).to_be_focused()
    page.click("text=Start again")
    page.get_by_label("age").uncheck()
    expect(outcome).to_contain_text("The best stored subset without age: weight.")
    expect(outcome).to_contain_text("R² 0.7000 (−0.2000)")
    expect(outcome).to_contain_text("This page carries no sketch")
    expect(outcome.locator("code")).to_have_text("lonscope best trial --exclude age")
    page.locator("li:has-text('pulse') .pin").click()
    expect(outcome).to_contain_text("What is left with pulse, without age: weight and pulse.")
    expect(outcome).to_contain_text("not measured")
    expect(outcome.locator("code").last).to_have_text("lonscope assess trial weight pulse")
    page.get_by_label("Highest cost").fill("0.5")
    expect(outcome).to_contain_text("The features that must be in it cost 1.")


def test_a_joint_stand_in_is_one_arrow_to_one_box(visit):
    page = visit(report.graph_page(Planted().results(), "features"))
    joined = """() => [...document.querySelectorAll("#wires path")].map(path => {
        const origin = path.ownerSVGElement.getBoundingClientRect();
        const namesAt = (length, step) => {
            const {x, y} = path.getPointAtLength(length);
            const under = document.elementFromPoint(origin.x + x + step, origin.y + y);
            const box = under.closest(".box");
            return [...box.querySelectorAll("bdi")].map(name => name.textContent).join(" ");
        };
        return [namesAt(0, -4), namesAt(path.getTotalLength(), 4)];
    })"""
    assert page.evaluate(joined) == [
        ["pulse", "beat"],
        ["weight", "waist"],
        ["weight", "hip neck"],
        ["weight pulse", "hip neck beat"],
    ]
    page.locator(".feature:has-text('weight')").first.click()
    expect(page.locator("#panel dl")).to_contain_text("in 2 of 6")
    page.click("text=The best without it")
    expect(page.get_by_role("status")).to_contain_text("without weight: age, pulse, diet and waist")


def test_the_count_of_cards_and_the_button_for_more_agree(visit):
    names = tuple(f"x{n}" for n in range(15))
    subsets = pd.DataFrame({"bits": [f"{1 << n:015b}" for n in range(15)], "score": 0.9})
    findings = Findings(subsets=subsets.assign(recommended=subsets.index == 0))
    lon = lon_of({subsets.bits[0]: 1.0}, [], names)
    page = visit(report.graph_page(results_of(lon, findings), "subsets"))
    expect(page.locator("#extent")).to_have_text("Showing 12 of 14 other good subsets.")
    expect(page.locator(".card")).to_have_count(12)
    page.click("text=Show 2 more")
    expect(page.locator(".card")).to_have_count(14)


@pytest.mark.parametrize("view", ["subsets", "features", "lon"])
def test_on_a_phone_the_search_opens_a_feature_that_is_not_drawn(visit, view):
    page = visit(report.graph_page(Planted().results(), view))
    page.set_viewport_size({"width": 390, "height": 700})
    page.fill("[name=feature]", "nois")
    page.press("[name=feature]", "Enter")
    expect(page.locator("#panel h2")).to_have_text("noise")
    expect(page.locator("#panel .reason")).to_be_in_viewport(ratio=1)
    expect(page.locator("[name=feature]")).to_be_in_viewport(ratio=1)
    if view != "lon":
        match = page.locator("bdi:visible", has_text="noise").bounding_box()
        assert 0 < match["y"] < page.locator("#panel").bounding_box()["y"] - match["height"]


def test_a_swap_has_its_interval_even_if_it_is_no_optimum(visit):
    page = visit(report.graph_page(Planted().results(error_rate=0.01)))
    expect(page.get_by_role("status")).to_contain_text("expect 0.8500 (0.8200 to 0.8800)")
    expect(page.locator("#panel")).to_contain_text("its 99% interval")
    card = page.locator(".card").first
    expect(card).to_contain_text("beat for pulseROC AUC 0.8530 (−0.0010; −0.0050 to 0.0050)")
    expect(page.locator(".card").filter(has_text="hip and neck for weight")).to_have_count(2)
    card.click()
    expect(page.locator("#panel h2")).to_have_text("A good subset")
    page.check("[value=features]")
    expect(page.locator(".group .optional")).to_have_text("dietoptional")
    page.click(".feature:has-text('waist')")
    expect(page.locator("#panel dl")).to_contain_text("Would add0.0000 (−0.0020 to 0.0030)")
    expect(page.locator(".row")).to_contain_text(
        "weightROC AUC 0.8520 (−0.0020; −0.0060 to 0.0040)"
    )


def test_names_stay_text_and_fit_a_phone_and_the_command_can_be_pasted(visit):
    names = (AWKWARD[0], "-it's $HOME", "x" * 90, *AWKWARD[-2:])
    page = visit(report.graph_page(selected(names, name="my study")))
    page.set_viewport_size({"width": 390, "height": 700})
    expect(page.locator("#chosen .tick")).to_have_text(list(names[:2]))
    page.locator(".card").last.click()
    expect(page.locator("#panel h2")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    for box in page.locator("#chosen input").all():
        box.uncheck()
    command = shlex.split(page.locator("code").first.inner_text())
    assert command[2:] == ["my study", "--exclude", names[0], f"--exclude={names[1]}"]
    for view in ("subsets", "features", "lon"):
        page.check(f"[value={view}]")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_raw_study_of_release_1_opens_on_its_lon_and_names_the_answer(visit):
    results = selected(landscape=RAW)
    results.findings.bans = None
    page = visit(report.graph_page(replace(results, lon=lon_of({"01111": 0.8}, [], FEATURES))))
    expect(page.locator("[value=lon]")).to_be_checked()
    expect(page.locator("header")).to_contain_text("Recommended: age and weight (R² 0.9000")
    page.check("[value=subsets]")
    page.get_by_label("age").uncheck()
    expect(page.get_by_role("status")).to_contain_text("R² 0.8000 (−0.1000), 4 features")


@pytest.mark.parametrize("signal", [0, 1])
def test_the_bans_of_a_single_optimum_make_the_picture(visit, signal):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(200, 3)), columns=["a", "b", "noise"])
    dataset = tables.read(X, signal * (2 * X.a + X.b) + random.normal(size=200))
    settings = Settings(metric="r2", model="ridge", jobs=1)
    answer, findings, batches = conclusion.select(fitness.build(dataset, settings), settings)
    findings |= conclusion.about_the_network(answer)
    lon = structured(LON.of(batches, dataset.features)).with_scores(findings.scores)
    page = visit(report.graph_page(results_of(lon, findings, landscape=PRICED)))
    if signal:
        expect(page.locator(".card b")).to_have_text(["without b", "without a"])
    else:
        expect(page.locator("header")).to_contain_text("No subset beats chance")
        expect(page.locator("[value=lon]")).to_be_checked()

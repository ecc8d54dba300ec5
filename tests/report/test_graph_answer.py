"""The views of the graph page that show a study's answer."""

import shlex
from dataclasses import replace

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
from answers import Planted
from playwright.sync_api import expect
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
    return results_of(lon, findings, **{"landscape": PRICED, "config": {"metric": "r2"}} | changes)


def test_a_selection_opens_on_its_good_subsets_named_by_their_differences(visit):
    page = visit(report.graph_page(selected()))
    expect(page.locator(".root .tick")).to_have_text(["age", "weight"])
    expect(page.locator(".root")).to_contain_text("R² 0.90002 featurescost 3")
    assert page.locator(".card").all_inner_texts() == [
        "waist for weight\nR² 0.8980 (−0.0020) · 2 features · cost 5 (+2)",
        "pulse and sleep for weight\nR² 0.9010 (+0.0010) · 3 features · cost 3",
        "without age\nR² 0.7000 (−0.2000) · 1 feature",
    ]
    with page.expect_download() as download:
        page.click("text=Save picture")
    with download.value.path().open("rb") as file:
        picture = matplotlib.image.imread(file, "png")
    assert (abs(picture[:200, :, :3] * 255 - [0xD2, 0x40, 0x1E]) < 2).all(axis=2).any()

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
    assert labels <= set(page.evaluate(painted))


def test_unticking_shows_what_is_left_and_claims_no_more(visit):
    page = visit(report.graph_page(selected()))
    outcome = page.locator(".outcome")
    page.get_by_label("waist").uncheck()
    expect(outcome).to_contain_text("The recommended subset does without waist")
    page.get_by_label("weight").press("Space")
    expect(outcome).to_contain_text("fittest of them is age, pulse and sleep: R² 0.9010 (+0.0010)")
    expect(page.get_by_label("weight")).to_be_focused()
    page.get_by_label("age").uncheck()
    expect(outcome).to_contain_text("stored network has no subset without waist, weight and age")
    expect(page.locator(".card")).to_have_count(0)
    expect(outcome.locator("code")).to_have_text(
        "lonscope best trial --exclude waist --exclude weight --exclude age"
    )
    page.click("text=Tick all again")
    page.get_by_label("age").uncheck()
    expect(outcome).to_contain_text("is left. The fittest stored one is waist: not scored")
    expect(outcome).to_contain_text("The best with a score is weight: R² 0.7000 (−0.2000)")


def test_features_are_joined_to_their_substitutes(visit):
    page = visit(report.graph_page(selected(), "features"))
    joined = """() => [...document.querySelectorAll(".sheet path")].map(path => {
        const origin = path.ownerSVGElement.getBoundingClientRect();
        const nameAt = length => {
            const {x, y} = path.getPointAtLength(length);
            return nearest(document.querySelectorAll(".feature"), node => {
                const dot = node.firstChild.getBoundingClientRect();
                return Math.hypot(dot.x + 6 - origin.x - x, dot.y + 6 - origin.y - y);
            }).querySelector("bdi").textContent;
        };
        return [nameAt(0), nameAt(path.getTotalLength()), path.classList.contains("dashed")];
    })"""
    assert page.evaluate(joined) == [
        ["weight", "waist", False],
        ["weight", "pulse", True],
        ["weight", "sleep", True],
        ["waist", "weight", False],
    ]
    expect(page.locator(".alone .feature")).to_have_text(["ageessential"])
    page.click(".feature:has-text('weight')")
    expect(page.locator("#panel dl")).to_contain_text("in 1 of 3")
    page.click("text=What is left without it")
    expect(page.locator(".outcome")).to_contain_text("Without weight")


def test_a_swap_has_its_interval_even_if_it_is_no_optimum(visit):
    page = visit(report.graph_page(Planted().results(error_rate=0.01)))
    expect(page.locator(".root")).to_contain_text("expect 0.8500 (0.8200 to 0.8800)")
    expect(page.locator("#panel")).to_contain_text("its 99% interval")
    card = page.locator(".card").first
    expect(card).to_contain_text("beat for pulseROC AUC 0.8530 (−0.0010; −0.0050 to 0.0050)")
    expect(page.locator(".card").filter(has_text="hip and neck for weight")).to_have_count(2)
    card.click()
    expect(page.locator("#panel h2")).to_have_text("A good subset")
    page.check("[value=features]")
    expect(page.locator(".alone .feature")).to_have_text(["ageessential", "dietoptional"])
    page.click(".feature:has-text('waist')")
    expect(page.locator("#panel dl")).to_contain_text("Would add0.0000 (−0.0020 to 0.0030)")
    expect(page.locator(".row")).to_have_text("weightROC AUC 0.8520 (−0.0020; −0.0060 to 0.0040)")


def test_names_stay_text_and_fit_a_phone_and_the_command_can_be_pasted(visit):
    names = (AWKWARD[0], "-it's $HOME", "x" * 90, *AWKWARD[-2:])
    page = visit(report.graph_page(selected(names, name="my study")))
    page.set_viewport_size({"width": 390, "height": 700})
    expect(page.locator(".root .tick")).to_have_text(list(names[:2]))
    page.locator(".card").last.click()
    expect(page.locator("#panel h2")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    for box in page.locator(".root input").all():
        box.uncheck()
    command = shlex.split(page.locator("code").inner_text())
    assert command[2:] == ["my study", "--exclude", names[0], f"--exclude={names[1]}"]
    for view in ("subsets", "features", "lon"):
        page.check(f"[value={view}]")
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_raw_study_of_release_1_opens_on_its_lon_and_names_the_answer(visit):
    results = selected(landscape=RAW)
    results.findings.bans = None
    page = visit(report.graph_page(replace(results, lon=lon_of({"01111": 0.8}, [], FEATURES))))
    expect(page.locator("[value=lon]")).to_be_checked()
    expect(page.locator("header")).to_contain_text("Recommended: age and weight (R² 0.9000")
    page.check("[value=subsets]")
    page.get_by_label("age").uncheck()
    expect(page.locator(".outcome")).to_contain_text("pulse and sleep: R² 0.8000 (−0.1000)")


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

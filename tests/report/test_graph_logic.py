"""The graph page's logic by itself, on a page that has nothing to draw on."""

import json
import re

import numpy as np
import pytest
from report.scripts import BARE, inside

from lonscope.report.graph import pyvis_page
from lonscope.selection import constants, questions
from lonscope.selection.sketch import BareSketch, Layout
from lonscope.selection.surrogates import _plain

FEATURES = ["a b", "c&d=e", "#é+", "%20"]
DEFAULTS = {"view": "subsets", "space": "2d", "colour": "role", "query": "", "floor": 1}
CHOICES = {"view": ["subsets", "lon"], "space": ["2d"], "colour": ["role"], "floor": [1, 2.5]}


@pytest.fixture
def call(visit):
    page = visit(BARE)
    return lambda module, code, argument=None: inside(page, code, argument, [f"logic/{module}"])


def evidence(G, b):
    return (b @ np.linalg.solve(G, b) - np.linalg.slogdet(G)[1]) / 2


def sources(folder):
    scripts = pyvis_page.SCRIPTS / folder
    return {file.name: file.read_text(encoding="utf-8") for file in scripts.glob("*.js")}


def test_the_logic_knows_neither_the_drawing_nor_the_page():
    for name, source in sources("logic").items():
        code = re.sub("//.*", "", source)
        assert not re.search(r"draw/|\b(document|window|location)\b", code), name


def test_the_page_has_the_constants_of_the_method():
    logic = sources("logic")
    assert f"= [{constants.STEP}, {constants.LOWEST_PRICE}, 1 / 4];" in logic["surrogate.js"]
    assert constants.OVERLAP == 1 / 4
    assert float(re.search("SAME_COST = (.*);", logic["costs.js"])[1]) == questions.SAME_COST


def test_sweeps_give_the_evidence_of_every_flip_and_swap_in_any_order_of_visits(call):
    random = np.random.default_rng(0)
    first, second = np.array([[0, 0, 1, 2, 2, 2, 4, 0, 0, 1], [0, 0, 1, 2, 2, 2, 4, 1, 1, 4]])
    penalties = (first != second) * 1.5
    Z = random.normal(size=(2, 40, 10)) + 3 * random.normal(size=(2, 40, 1))
    grams, slopes = Z.swapaxes(1, 2) @ Z + np.eye(10), random.normal(0, 20, (2, 10))
    sketch = BareSketch(Layout(5, first, second, penalties, 0.5), grams, slopes)

    def obvious(subset):
        at = np.isin(first, list(subset)) & np.isin(second, list(subset))
        parts = (evidence(G[np.ix_(at, at)], b[at]) for G, b in zip(grams, slopes, strict=True))
        return sum(parts) / 2 - penalties[at].sum()

    subsets = [{j for j in range(5) if n >> j & 1} for n in random.permutation(32).tolist()]
    code = """([stored, subsets]) => {
        const sketch = sketchOf([stored]);
        return subsets.map((s) => [sketch.evidence(s), sketch.flips(s), sketch.swaps(s)]);
    }"""
    found = call("sketch", code, [_plain(sketch, None), list(map(sorted, subsets))])
    for subset, (own, flips, swaps) in zip(subsets, found, strict=True):
        assert own == pytest.approx(obvious(subset), abs=1e-8)
        assert flips == pytest.approx([obvious(subset ^ {j}) - own for j in range(5)], abs=1e-8)
        for member, row in zip(sorted(subset), swaps, strict=True):
            wanted = [0 if j in subset else obvious(subset ^ {member, j}) - own for j in range(5)]
            assert row == pytest.approx(wanted, abs=1e-8)


@pytest.mark.parametrize(
    ("columns", "parts"),
    [
        # 3 can replace either, but 4 only 0.
        ([2, 3, 4], [([0], [4]), ([1], [3])]),
        ([0, 1, 5, 6], [([2], [5, 6])]),
        # Nothing showed that 5 alone replaces 2.
        ([1, 3, 5], [([], [3, 5]), ([0, 2], [])]),
        ([0, 1, 2], []),
    ],
)
def test_a_dropped_feature_is_paired_only_by_listed_swaps(call, columns, parts):
    swaps = [([0], [3]), ([0], [4]), ([1], [3]), ([2], [5, 6]), ([0, 1], [3, 4])]
    swaps = [{"dropped": dropped, "added": added} for dropped, added in swaps]
    found = call("answer", "([a, b]) => changes(a, [0, 1, 2], b)", [columns, swaps])
    assert [(part["dropped"], part["added"]) for part in found] == parts


def test_an_address_gives_back_what_was_written_to_it(call):
    question = {"include": [1], "exclude": [0, 2], "maxFeatures": 3, "maxCost": 0}
    chosen = DEFAULTS | {"view": "lon", "query": "&", "floor": 2.5, "question": question}
    chosen |= {"feature": 3, "optimum": 0}
    code = "([c, d, all, f]) => fromAddress(toAddress(c, d, f), d, all, f)"
    found = call("address", code, [chosen, DEFAULTS, CHOICES | {"kept": []}, FEATURES])
    assert found == chosen | {"unknown": []}


def test_an_address_that_was_edited_asks_only_what_can_be_asked(call):
    text = "view=x&floor=7&exclude=gone&exclude=a+b&exclude=%2520&include=%2520&max-features=0"
    code = "([text, d, all, f]) => JSON.stringify(fromAddress(text, d, all, f))"
    found = json.loads(call("address", code, [text, DEFAULTS, CHOICES | {"kept": [0]}, FEATURES]))
    question = {"include": [], "exclude": [3], "maxFeatures": None, "maxCost": None}
    assert found == DEFAULTS | {"question": question, "unknown": ["gone"]}

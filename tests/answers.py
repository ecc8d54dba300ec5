"""An answer with all five verdicts, built by hand from a table of scores."""

import numpy as np
import pandas as pd
from report.studies import lon_of, results_of, structured

from lonscope.findings import PRICED, Findings

FEATURES = ("age", "weight", "pulse", "diet", "waist", "hip", "neck", "beat", "sleep", "noise")
VERDICTS = [
    *("essential", "replaceable", "replaceable", "optional"),
    *(["replaceable"] * 4 + ["undecided", "unneeded"]),
]


class Planted:
    """Waist stands in for weight, and so do hip and neck together. Beat stands in for pulse."""

    def __init__(self, features=FEATURES):
        self.features = features
        self.name = dict(zip(FEATURES, features, strict=True))
        self.chosen = set(features[:4])

    def score(self, names):
        has = {plain: name in names for plain, name in self.name.items()}
        size = max(0.1 * has["weight"], 0.098 * has["waist"], 0.097 * (has["hip"] and has["neck"]))
        heart = max(0.05 * has["pulse"], 0.049 * has["beat"])
        return 0.5 + 0.2 * has["age"] + size + heart + 0.004 * has["diet"] + 0.03 * has["sleep"]

    def assess(self, names):
        gap, reach = self.score(names) - self.score(self.chosen), len(self.chosen ^ set(names))
        ends = {"low": gap - 0.002 * reach, "high": gap + 0.003 * reach}
        return {"score": self.score(names), "difference": gap, **ends}

    def names(self, words):
        return [self.name[word] for word in words.split()]

    def row(self, words):
        names = self.names(words)
        bits = "".join("01"[name in names] for name in self.features)
        return {"bits": bits, "size": len(names), **self.assess(names)}

    def loss(self, name):
        _, gap, low, high = self.assess(self.chosen ^ {name}).values()
        return (-gap, -high, -low) if name in self.chosen else (gap, low, high)

    def findings(self):
        sizes, hearts = ("weight", "waist", "hip neck"), ("pulse", "beat")
        subsets = pd.DataFrame(self.row(f"age diet {a} {b}") for a in sizes for b in hearts)
        subsets = subsets.assign(cost=np.nan, recommended=subsets.index == 0, cheapest=False)
        ways = {"weight": ["waist", "hip neck"], "pulse": ["beat"], "beat": ["pulse"]}
        ways |= {"waist": ["weight"], "hip": ["weight"], "neck": ["weight", "weight pulse"]}
        verdicts = pd.DataFrame({"feature": self.features, "verdict": VERDICTS}).assign(
            group=[None, 1, 2, None, 1, 1, 1, 2, None, None],
            replaced_by=[[self.names(way) for way in ways.get(each, ())] for each in FEATURES],
        )
        verdicts[["loss", "loss_low", "loss_high"]] = list(map(self.loss, self.features))
        overview = {"score": 0.854, "all_features": 0.86, "chance": 0.5, "rows": 300}
        overview |= {"expected_score": 0.85, "expected_low": 0.82, "expected_high": 0.88}
        overview |= {"difference": -0.01, "difference_low": -0.016, "difference_high": -0.003}
        overview |= {"gain": 0.36, "tolerance": 0.005, "price": 3.0, "error_rate": 0.05}
        ban = self.row("weight pulse diet sleep")
        return Findings(
            answer=[
                "Expected ROC AUC: 0.850 (0.820 to 0.880).",
                "Take either {weight}, {waist}, or {hip} with {neck}.".format(**self.name),
                "Take one of {pulse} or {beat}.".format(**self.name),
            ],
            verdicts=verdicts.assign(
                stability=1.0, weak=False, reason=[f"Why it is {each}." for each in VERDICTS]
            ),
            subsets=subsets,
            overview=pd.DataFrame([overview]),
            bans=pd.DataFrame(
                [(subsets.bits[0], self.features[0], ban["bits"], 20.0, ban["score"])],
                columns=["optimum", "feature", "bits", "fitness", "score"],
            ),
        )

    def results(self, **config):
        """Only two of the listed subsets are optima."""
        findings = self.findings()
        first, second = findings.subsets.bits[[0, 2]]
        lon = lon_of({first: 50.0, second: 49.0}, [(second, first, 1)], self.features)
        lon = structured(lon).with_scores(findings.subsets[["bits", "score"]])
        return results_of(lon, findings, landscape=PRICED, config={"metric": "roc_auc", **config})

"""What the analysis found, and all that a report is made from.

Every table here is stored in the graph as JSON, so its cells are plain values or lists of them,
its index means nothing, and its name and columns belong to the stored format.
"""

import re
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import pandas as pd

from lonscope.errors import InputError, suggest
from lonscope.model import LON, Metrics, feature_names, to_bits
from lonscope.notices import Message

#: Stands for the sampler of a study that was read from another tool's file.
IMPORTED = "imported"
#: The landscapes: of the score itself, which ``run`` maps, and of ``select``.
RAW, PRICED = "raw", "priced"
#: The verdicts, most needed first.
VERDICTS = ("essential", "replaceable", "optional", "undecided", "unneeded")
#: The tables that ``validate`` adds to.
VALIDATED = ("validation", "validated_subsets", "validated_calibration", "shifts")
#: What is measured of a listed subset, as ``assess`` gives it.
FIGURES = ("score", "difference", "low", "high")

_METRIC_WORDS = {
    "r2": "R²",
    "f1": "F1",
    "f1_macro": "macro F1",
    "roc_auc": "ROC AUC",
    "roc_auc_ovr": "ROC AUC",
    "matthews_corrcoef": "MCC",
    "neg_root_mean_squared_error": "negated RMSE",
    "neg_mean_poisson_deviance": "negated Poisson deviance",
    "d2_poisson": "Poisson D²",
    "concordance": "concordance",
}


def metric_words(metric: str) -> str | None:
    """A metric as a sentence names it; None for a scorer that has no short name."""
    if not re.fullmatch(r"\w{1,40}", metric):
        return None
    return _METRIC_WORDS.get(metric) or re.sub("^neg_", "negated ", metric).replace("_", " ")


class Swap(NamedTuple):
    """A listed subset, by how it differs from the recommended one."""

    bits: str
    dropped: list[str]
    added: list[str]
    score: float
    #: Its score less the recommended subset's, which ``low`` and ``high`` bound.
    difference: float
    low: float
    high: float

    def figures(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in FIGURES}


@dataclass(eq=False)
class Findings:
    """The tables of an analysis. One that does not apply is None, with a reason in ``absent``.

    Every interval is at the study's error rate. Studies of releases 1 and 2 lack ``gain``,
    ``error_rate``, every ``difference`` with its interval, and the expected score's interval.
    """

    #: Optima at least this fit are the high ones.
    beta: float | None = None
    #: The answer in plain words, a sentence an item; it leads the terminal output and the report.
    answer: list[str] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)
    #: A table's name, or ``coefficient`` or ``shap``, with why it is left out.
    absent: dict[str, Message] = field(default_factory=dict)
    #: A table's name, with what it shows in this study or how it was limited.
    notes: dict[str, Message] = field(default_factory=dict)
    #: The recommended model, fitted, as JSON; None where that cannot hold it.
    model: str | None = None
    #: What ``best`` and the graph page answer from, as JSON (``selection/surrogates.py``).
    surrogate: str | None = None

    #: ``feature, verdict, group, replaced_by, loss, loss_low, loss_high, stability, weak,
    #: reason``, in column order. ``group`` numbers features that replace each other (else null),
    #: ``replaced_by`` lists ways, each a list of names (see ``replacements``). ``loss``, in the
    #: study's metric, is the score lost without a recommended feature, and what any other would add
    #: to the recommended subset (null if not scored). In release 2, that of a stand-in is what it
    #: adds to a good subset that holds it. ``stability`` is the share of outer folds that agree.
    #: From release 3 on, ``related`` says whether it was shown to bear on the target, and
    #: ``carried_by`` lists the recommended features that it goes with most.
    verdicts: pd.DataFrame | None = None
    #: ``feature, members, probability, probabilities``: the one that does the feature's
    #: work is among the ``members``, the likeliest first; ``probabilities`` has each one's.
    credible: pd.DataFrame | None = None
    #: One row: the recommended subset's ``score``; the selection's ``expected_score``, between
    #: ``expected_low`` and ``expected_high``; the ``all_features`` and ``chance`` scores on the
    #: same ``rows``; ``difference``, the expected score less that of all features, between
    #: ``difference_low`` and ``difference_high``; ``gain, tolerance, price, error_rate``.
    overview: pd.DataFrame | None = None
    #: With several targets, where every other score is their mean. A row for each: ``target, task,
    #: metric`` and the columns of ``overview``. One without a ``tolerance`` had no say.
    targets: pd.DataFrame | None = None
    #: ``feature, target, loss, loss_low, loss_high``: as in ``verdicts``, for each target, of the
    #: features that have a loss there.
    by_target: pd.DataFrame | None = None
    #: ``bits, score``: a priced landscape's optima in the user's metric.
    scores: pd.DataFrame | None = None
    #: ``optimum, feature, bits, fitness, score``: the best subset found from each good optimum of a
    #: priced landscape without each of its features. Not all have a score.
    bans: pd.DataFrame | None = None
    #: The list: the recommended subset, and then the good ones that both drop and add features.
    #: ``bits, size, score, cost, recommended, cheapest, difference, low, high``, as in ``Swap``.
    #: With several targets there is a ``difference_TARGET`` for each.
    subsets: pd.DataFrame | None = None
    #: ``panel, cost, verdict, features, used, replaced_by, loss, loss_low, loss_high, reason``:
    #: as ``verdicts``, for each panel. ``used`` are its features in the recommended subset.
    panels: pd.DataFrame | None = None
    #: ``cost, score, size, bits, recommended, difference, low, high``: with costs, the recommended
    #: subset and those that score better than every cheaper one.
    costs: pd.DataFrame | None = None
    #: ``model, size, rows, score, low, high``; the models are ``recommended`` and ``all features``.
    holdout: pd.DataFrame | None = None
    #: The Pareto front of size against fitness: ``size, fitness, bits``. That of a priced
    #: landscape is against ``score``, which it has too.
    front: pd.DataFrame | None = None
    #: ``path, size, bits, expected_score, low, high``: where the ``path`` of ``elimination`` was
    #: tried, its subsets, and that of the ``price``; each with the score of the folds' own.
    sizes: pd.DataFrame | None = None
    #: ``first, second, kind, strength``; the kinds are ``synergy`` and ``overlap``.
    interactions: pd.DataFrame | None = None
    #: ``feature, value, category, output, prediction``: the recommended model's mean prediction
    #: with one feature set to a ``value``, or else to a ``category``. From release 3 on, ``low``
    #: and ``high`` bound it, and so many ``rows``, a ``share`` of all, are nearest to it. With
    #: several targets, this table and the next two have the ``target`` too.
    curves: pd.DataFrame | None = None
    #: ``output, feature, kind, at, reference, partners, step, coefficient, measure, estimate, low,
    #: high``: the equation of each ``output``. The ``kind`` is ``intercept``; a ``slope`` over a
    #: ``step``; or a ``value``, ``label``, ``gap`` or ``fill`` that the feature is ``at``, against
    #: its ``reference``, where its ``partners`` in surfaces are at theirs. The ``coefficient`` is
    #: the change in the output, and the ``estimate`` is that as a ``measure``, such as a ratio.
    effects: pd.DataFrame | None = None
    #: ``kind, part, rows, score, low, high``: the held-out score in each ``group`` and ``period``.
    parts: pd.DataFrame | None = None
    #: What ``validate`` found on the new rows of each ``source`` and ``digest``, the latest first.
    #: All four tables have those columns, and with several targets the ``target``.
    #: ``group, metric, value, low, high, rows``, where the first group is ``all``.
    validation: pd.DataFrame | None = None
    #: ``features, swap, metric, value, difference, low, high``: the listed subsets on those rows.
    validated_subsets: pd.DataFrame | None = None
    #: As ``calibration``, with a ``measure``: of a ``chance`` or of a ``value``.
    validated_calibration: pd.DataFrame | None = None
    #: ``feature, shift, is_clear, what, then, now, gaps_then, gaps_now``, the largest shift first.
    #: ``what`` names the cells whose share changed most, from ``then`` to ``now``.
    shifts: pd.DataFrame | None = None
    #: ``output, predicted, observed, low, high, rows``: for held-out rows with a like predicted
    #: chance of a class, the share that had it, with its interval.
    calibration: pd.DataFrame | None = None
    #: One row for each ILS run: ``run, fitness, reached_best, new_subsets``.
    runs: pd.DataFrame | None = None

    #: Of a table of configurations, for each optimum: ``bits``; the share of its neighbours that
    #: were ``seen``; with noise its fitness's ``error`` and the share of resamples in which it
    #: ``stays`` an optimum; and on request how many others were ``merged`` into it.
    certainty: pd.DataFrame | None = None
    #: ``configuration, beside, fitness``: the unevaluated neighbours of the best optima.
    next: pd.DataFrame | None = None
    #: ``variable, kind, values, best, loss, verdict, free``: the best configuration's value, the
    #: largest loss by another alone, and the values that lose no more than the tolerance.
    variables: pd.DataFrame | None = None

    #: ``group, optima, mean, low, high``; the groups are ``below beta`` and ``high``.
    distribution: pd.DataFrame | None = None
    #: Presence against the threshold: ``beta, optima, feature, presence``.
    presence: pd.DataFrame | None = None
    #: ``scope, feature, presence, coefficient, shap``, features in column order. The scopes are
    #: ``high``, ``cluster 1``, ``cluster 2``, … and ``all features`` (which has no presence).
    importance: pd.DataFrame | None = None
    #: ``bits, feature, coefficient, shap`` for each feature of each explained optimum.
    explained: pd.DataFrame | None = None
    #: ``cluster, optima, global_optima, mean, low, high``; cluster 1 holds the best optimum.
    clusters: pd.DataFrame | None = None
    #: ``bits, cluster`` for each high optimum.
    members: pd.DataFrame | None = None
    #: One row for each link to draw: ``left, right, left_height, right_height, height, cluster``;
    #: the cluster is 0 above the cut.
    dendrogram: pd.DataFrame | None = None
    #: Each pair of rankings in ``importance``, once: ``first_scope, first, second_scope, second,
    #: tau, low, high``. The bootstrap interval is given within the scope ``high`` only.
    tau: pd.DataFrame | None = None
    #: Keeping the top ``k`` of a ``ranking`` (``shap``, ``coefficient``): ``ranking, k, fitness,
    #: optima_left``, the best fitness found within them and the share of high optima that fit.
    prefilter: pd.DataFrame | None = None

    def __or__(self, other: "Findings") -> "Findings":
        """The findings of two analyses together."""
        return replace(
            self,
            **other.tables(),
            answer=self.answer + other.answer,
            warnings=self.warnings + other.warnings,
            absent=self.absent | other.absent,
            notes=self.notes | other.notes,
            model=self.model or other.model,
            surrogate=self.surrogate or other.surrogate,
        )

    def table(self, name: str) -> pd.DataFrame:
        """A table, or an error that says why there is none."""
        tables = self.tables()
        if name not in tables:
            reason = self.absent.get(name) or suggest(name, tables)
            raise InputError(f"This study has no table {name!r}. {reason}")
        return tables[name]

    def recommended(self) -> int:
        """The recommended subset."""
        subsets = self.table("subsets")
        return sum(int(bits, 2) for bits in subsets.bits[subsets.recommended])

    @property
    def has_differences(self) -> bool:
        """False in releases 1 and 2, where a subset was also good if the rows could not tell."""
        return self.subsets is not None and "difference" in self.subsets

    def recommended_names(self) -> list[str]:
        """The recommended features, in column order."""
        features = list(self.table("verdicts").feature)
        return feature_names(to_bits(self.recommended(), len(features)), features)

    def swaps(self) -> list[Swap]:
        """The listed subsets but the recommended one, in their order; none in releases 1 and 2."""
        if not self.has_differences:
            return []
        features, subsets = list(self.table("verdicts").feature), self.table("subsets")
        chosen, swaps = self.recommended(), []

        def names(subset: int) -> list[str]:
            return feature_names(to_bits(subset, len(features)), features)

        for bits, *figures in subsets.loc[~subsets.recommended, ["bits", *FIGURES]].to_numpy():
            subset = int(bits, 2)
            swaps.append(Swap(bits, names(chosen & ~subset), names(subset & ~chosen), *figures))
        return swaps

    def replacements(self) -> dict[tuple[str, frozenset[str]], Swap]:
        """The listed subset behind each ``(feature, frozenset(way))`` of ``replaced_by``.

        For a recommended feature, it drops the feature and adds exactly the way. For another, it
        adds the feature and drops exactly the way. Of several, it is the first that changes least.
        """
        found: dict[tuple[str, frozenset[str]], Swap] = {}
        for swap in sorted(self.swaps(), key=lambda swap: len(swap.dropped) + len(swap.added)):
            for features, way in ((swap.dropped, swap.added), (swap.added, swap.dropped)):
                for feature in features:
                    found.setdefault((feature, frozenset(way)), swap)
        return found

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that are present, by name."""
        return {name: table for name in TABLES if (table := getattr(self, name)) is not None}


TABLES = tuple(entry.name for entry in fields(Findings) if entry.type == pd.DataFrame | None)


@dataclass(frozen=True, eq=False)
class Results:
    """A study as a report shows it."""

    name: str
    #: ``finished``, ``time_limited`` (valid, with fewer runs than asked) or ``unfinished``.
    status: str
    #: A name in ``SAMPLERS``, or ``IMPORTED``. Metrics compare only within one sampler.
    sampler: str
    #: The settings by name, as plain values; ``metric`` names what fitness measures.
    config: dict[str, Any]
    #: ``rows, features, target, task``; all but ``features`` are None where there is no table.
    data: dict[str, Any]
    #: ``fingerprint``, ``created`` and the ``versions`` of the libraries.
    provenance: dict[str, Any]
    evaluations: int | None
    #: None until a study is both stored and analysed.
    metrics: Metrics | None
    lon: LON
    findings: Findings
    landscape: str = RAW
    #: If not, it lacks all that Neo4j computes: plateaus, funnels, centrality and the metrics.
    is_stored: bool = True
    #: The name of the table's file, if it had one, and the ``keywords`` that make the study again.
    source: dict[str, Any] = field(default_factory=dict)
    folds: int = 0

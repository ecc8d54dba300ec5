"""Coefficients and SHAP values over the best optima, beside their presence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lonscope.model import LON, bit_matrix

MEASURES = ("coefficient", "shap")
RANKINGS = ("presence", *MEASURES)
#: The names in ``Findings.absent`` of all that needs a model.
MODEL_TABLES = (*MEASURES, "explained", "prefilter")
ALL_FEATURES = "all features"


@dataclass(frozen=True, eq=False)
class Explanation:
    """Values for every feature of the table: 0 outside the subset, NaN if there are none."""

    coefficient: np.ndarray
    shap: np.ndarray
    #: The explainers that gave the SHAP values.
    explainers: frozenset[str]


@dataclass(frozen=True, eq=False)
class Explanations:
    """The models that were explained, by bits, and the errors of those that could not be."""

    optima: dict[str, Explanation]
    full: Explanation | None = None
    errors: tuple[str, ...] = ()

    def has(self, measure: str) -> bool:
        return any(np.nan_to_num(getattr(model, measure)).any() for model in self.models())

    def models(self) -> list[Explanation]:
        return [*self.optima.values(), *filter(None, [self.full])]

    def matrix(self, ranking: str, bits: pd.Series, lon: LON) -> tuple[np.ndarray, ...]:
        """Which of these optima have values for a ranking, and those optima by features."""
        if ranking == "presence":
            return np.ones(len(bits), dtype=bool), lon.held(bits)
        values = {optimum: getattr(model, ranking) for optimum, model in self.optima.items()}
        usable = [optimum for optimum, row in values.items() if np.isfinite(row).all()]
        known = bits.isin(usable if self.has(ranking) else []).to_numpy()
        rows = [values[optimum] for optimum in bits[known]]
        return known, np.reshape(rows, (-1, len(lon.features)))


def importance_table(high: pd.DataFrame, lon: LON, explanations: Explanations) -> pd.DataFrame:
    """Each ranking's mean over the high optima and over each ``cluster`` of them, if any."""
    scopes, features = {"high": high.bits}, lon.features
    if "cluster" in high:
        scopes |= {f"cluster {number}": bits for number, bits in high.groupby("cluster").bits}
    tables = []
    for scope, bits in scopes.items():
        matrices = {name: explanations.matrix(name, bits, lon)[1] for name in RANKINGS}
        means = {name: rows.mean(0) if len(rows) else np.nan for name, rows in matrices.items()}
        tables.append(pd.DataFrame({"scope": scope, "feature": features, **means}))
    if explanations.full is not None:
        values = {m: getattr(explanations.full, m) for m in MEASURES if explanations.has(m)}
        tables.append(pd.DataFrame({"scope": ALL_FEATURES, "feature": features, **values}))
    return pd.concat(tables, ignore_index=True)


def explained_table(explanations: Explanations, features: tuple[str, ...]) -> pd.DataFrame:
    """A row for each feature of each explained optimum."""
    bits = np.array(list(explanations.optima), dtype=object)
    included = bit_matrix(bits, len(features))
    optimum, column = included.nonzero()
    table = pd.DataFrame({"bits": bits[optimum], "feature": np.array(features, object)[column]})
    for measure in MEASURES:
        values = [getattr(model, measure) for model in explanations.optima.values()]
        table[measure] = np.array(values)[included]
    return table

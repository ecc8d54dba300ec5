import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lonscope import analysis
from lonscope.analysis.importance import clusters
from lonscope.errors import InputError
from lonscope.model import LON, bit_matrix, to_bits
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings


def lon_of(fitness, features="abc", minimise=False):
    """A LON with no edges, from each optimum's bits and fitness."""
    optima = (
        pd.Series(fitness, dtype=float).sort_index().rename_axis("bits").reset_index(name="fitness")
    )
    optima["level"] = (optima.fitness * (-1e6 if minimise else 1e6)).round().astype(int)
    optima["size"] = optima.bits.str.count("1")
    optima["is_global"] = optima.level == optima.level.max()
    edges = pd.DataFrame(columns=["source", "target", "weight"])
    return LON.from_positions(optima, edges, list(features), minimise)


def numbered(values):
    return lon_of({to_bits(n, 8): value for n, value in enumerate(values)}, "abcdefgh")


def explore(lon, **options):
    return analysis.explore(lon, None, None, Settings.of(**options), Workers(1))


def test_presence_counts_the_optima_on_the_good_side_of_beta():
    fitness = {"110": 0.9, "101": 0.8, "001": 0.1}
    assert analysis.presence(lon_of(fitness), 0.8).to_dict() == {"a": 1, "b": 0.5, "c": 0.5}
    cost = lon_of(fitness, minimise=True)
    assert analysis.presence(cost, 0.8).tolist() == [0.5, 0, 1]
    assert analysis.presence(cost).tolist() == [2 / 3, 1 / 3, 2 / 3]
    with pytest.raises(InputError, match="as fit as"):
        analysis.presence(lon_of(fitness), 0.95)


def test_the_papers_beta_leaves_out_only_a_separate_low_group():
    high, low = np.linspace(0.95, 0.965, 100), np.linspace(0.89, 0.893, 8)
    findings = explore(numbered([*high, *low]), protocol="adair2024")
    assert findings.beta == 0.95
    assert findings.distribution[["group", "optima", "low", "high"]].values.tolist() == [
        ["below beta", 8, 0.89, 0.893],
        ["high", 100, 0.95, 0.965],
    ]
    assert explore(numbered(high), protocol="adair2024").beta == 0.95
    assert explore(numbered([0.96] * 9 + [0.95] * 9), protocol="adair2024").beta == 0.95


def test_the_default_beta_takes_the_better_half_of_many_and_all_of_few():
    assert explore(numbered(range(100))).beta == 50
    assert explore(numbered(range(20))).beta == 0


def test_a_beta_above_the_best_falls_to_the_best():
    findings = explore(numbered([1, 2, 3]), beta=7)
    assert findings.beta == 3
    assert "beta=7" in str(findings.warnings[0])
    assert "beta=" in str(findings.absent["clusters"])


def test_a_lon_without_features_has_a_distribution_and_reasons():
    findings = explore(lon_of({"x": 1, "y": 2}, features=()))
    assert list(findings.tables()) == ["distribution"]
    assert "no features" in str(findings.absent["presence"])


@given(
    st.dictionaries(st.integers(0, 15), st.integers(0, 4), min_size=1),
    st.booleans(),
    st.none() | st.integers(-1, 5),
)
def test_each_table_is_there_or_has_a_reason(values, minimise, beta):
    lon = lon_of({to_bits(n, 4): value for n, value in values.items()}, "abcd", minimise)
    findings = explore(lon, beta=beta)
    for name in (
        "presence",
        "importance",
        "explained",
        "clusters",
        "dendrogram",
        "tau",
        "prefilter",
    ):
        assert (name in findings.tables()) != (name in findings.absent)
    for threshold, rows in findings.presence.groupby("beta"):
        assert rows.presence.tolist() == analysis.presence(lon, threshold).tolist()
    if findings.clusters is not None:
        assert findings.clusters.optima.sum() == lon.is_high(findings.beta).sum()
        assert findings.clusters.global_optima[0] >= 1
        assert (findings.dendrogram.cluster == 0).sum() == len(findings.clusters) - 1


@pytest.mark.parametrize("count", [120, 3 * clusters.MOST_LEAVES])
def test_clusters_find_planted_families(count):
    rng = np.random.default_rng(0)
    centres = rng.random((4, 100)) < 0.5
    rows = centres[np.arange(count) % 4] ^ (rng.random((count, 100)) < 0.05)
    family = {"".join(map(str, row.astype(int))): n % 4 for n, row in enumerate(rows)}
    lon = lon_of({bits: -n for bits, n in family.items()}, map(str, range(100)))
    findings = explore(lon, beta=-3)
    assert (findings.members.cluster == findings.members.bits.map(family) + 1).all()
    assert findings.clusters["mean"].tolist() == [0, -1, -2, -3]
    assert ("clusters" in findings.notes) == (count > clusters.MOST_LEAVES)
    first = findings.importance.query("scope == 'cluster 1'").presence
    members = findings.members.query("cluster == 1").bits
    assert first.tolist() == bit_matrix(members, 100).mean(axis=0).tolist()

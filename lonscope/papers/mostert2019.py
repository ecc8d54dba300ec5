"""Mostert, Malan, Ochoa and Engelbrecht (2019): the exact LONs of seven UCI tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import lonscope
from lonscope import report
from lonscope.papers import mostert2019_figures as paper
from lonscope.report import check_folder
from lonscope.runtime import progress
from lonscope.samplers import baselines
from lonscope.stored import outputs

#: The paper prints four decimals, and cuts some figures off instead of rounding them.
_TOLERANCE = 1e-4
#: By number: whether a figure shows the reduced landscape, and in which view.
_FIGURES = {
    1: (False, "lon"),
    2: (False, "3d"),
    3: (False, "compressed"),
    4: (True, "lon"),
    6: (True, "compressed"),
}


@dataclass(frozen=True)
class Mapped:
    """One table's study, and where the three selectors end on it."""

    study: lonscope.Study
    selectors: pd.DataFrame


@dataclass(frozen=True)
class Reproduction:
    whole: dict[str, Mapped]
    #: Without their irrelevant features, for the data sets that have any.
    reduced: dict[str, Mapped]


def run(folder: Path, **keywords: Any) -> Reproduction:
    files = {name: folder / f"{name}.arff" for name in paper.DATA_SETS}
    missing = [file.name for file in files.values() if not file.is_file()]
    if len(missing) == len(files):
        raise lonscope.InputError(
            f"{folder} has none of {', '.join(missing)}. docs/papers.md says where to get them."
        )
    if missing:
        progress.say(f"Warning: {folder} lacks {', '.join(missing)}; their rows are left out.")
    found = Reproduction({}, {})
    for name, file in files.items():
        if file.name not in missing:
            progress.say(f"Mapping {name}.")
            study = lonscope.run(file, protocol="mostert2019", shap="none", **keywords)
            found.whole[name] = Mapped(study, study.baselines())
            for last in study.reduce()[-1:]:
                found.reduced[name] = Mapped(last, last.baselines())
    return found


def tables(found: Reproduction) -> dict[int, pd.DataFrame]:
    """Tables 3 to 7 by number, the paper's figures beside ours."""
    whole, reduced = found.whole, found.reduced
    tests = [
        (
            name,
            "Mann-Whitney p",
            None,
            baselines.mann_whitney(whole[name].selectors, each.selectors),
        )
        for name, each in reduced.items()
    ]
    return {
        3: _frame([*_beside(paper.TABLE_3, paper.RATIOS, _ratios(whole))]),
        4: _frame([*_beside(paper.TABLE_4, paper.METRICS, _metrics(whole))]),
        5: _best_optima(whole),
        6: _frame([*_beside(paper.TABLE_6, paper.METRICS, _metrics(reduced))]),
        7: _frame([*_beside(paper.TABLE_7, paper.RATIOS, _ratios(reduced)), *tests]),
    }


def removed_features(found: Reproduction) -> dict[str, list[str]]:
    def features(landscape: Mapped) -> list[str]:
        return landscape.study.summary()["data"]["features"]

    return {
        name: sorted(set(features(found.whole[name])) - set(features(reduced)))
        for name, reduced in found.reduced.items()
    }


def check_pictures(folder: Path) -> None:
    """Refuse a folder in which ``write_pictures`` might fail."""
    for name in paper.DATA_SETS:
        check_folder(folder / name)
        check_folder(folder / f"{name}-reduced")
        for number in _FIGURES:
            outputs.check(folder / f"figure{number}-{name}.html")


def write_pictures(found: Reproduction, folder: Path) -> None:
    """A report for each study, and the paper's figures as pages that open on their view."""
    for name, landscape in found.whole.items():
        landscape.study.report(folder / name)
    for name, landscape in found.reduced.items():
        landscape.study.report(folder / f"{name}-reduced")
        whole, reduced = (each.study._whole().results() for each in (found.whole[name], landscape))
        for number, (is_reduced, view) in _FIGURES.items():
            page = report.graph_page(reduced if is_reduced else whole, view)
            outputs.write({folder / f"figure{number}-{name}.html": page.encode()})


def _metrics(landscapes: Mapping[str, Mapped]) -> dict[str, list[Any]]:
    measured = {name: each.study.metrics() for name, each in landscapes.items()}
    return {name: [each[key] for key in paper.METRICS.values()] for name, each in measured.items()}


def _ratios(landscapes: Mapping[str, Mapped]) -> dict[str, list[Any]]:
    def row(selectors: pd.DataFrame) -> list[Any]:
        means = baselines.summarise(selectors).set_index("method")
        return [*means.ratio[["filter", "forward", "genetic"]], float(means.success["genetic"])]

    return {name: row(each.selectors) for name, each in landscapes.items()}


def _beside(
    printed: Mapping[str, Sequence[float]], measures: Any, ours: Mapping[str, Sequence[float]]
) -> Iterator[tuple[Any, ...]]:
    for name in (name for name in printed if name in ours):
        for cell in zip(measures, printed[name], ours[name], strict=True):
            yield name, *cell


def _frame(cells: list[tuple[Any, ...]]) -> pd.DataFrame:
    table = pd.DataFrame(cells, columns=["data", "measure", "paper", "ours"], dtype=object)
    table["agrees"] = [
        None if theirs is None or "GA" in measure else abs(theirs - ours) <= _TOLERANCE
        for _, measure, theirs, ours in cells
    ]
    return table


def _best_optima(landscapes: Mapping[str, Mapped]) -> pd.DataFrame:
    rows = []
    for name in (name for name in paper.TABLE_5 if name in landscapes):
        fitness = landscapes[name].study.lon().ranked().set_index("bits").fitness
        for rank, bits in enumerate(paper.TABLE_5[name].split()):
            theirs, ours = fitness.get(bits), fitness.iloc[rank]
            rows.append((name, rank + 1, bits, theirs, fitness.index[rank], ours, theirs == ours))
    columns = ["data", "rank", "paper", "paper_kappa", "ours", "our_kappa", "agrees"]
    return pd.DataFrame(rows, columns=columns)

"""The definitions of the verdicts, as checks on an answer. Each function returns its violations.

Nothing here comes from the engine or from the code that writes pages: figures are asked of
``assess``, and read back from the text that a user sees.
"""

import csv
import json
import math
import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from html.parser import HTMLParser
from itertools import product, takewhile
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder

import pandas as pd

from lonscope import InputError

VERDICTS = ("essential", "replaceable", "optional", "undecided", "unneeded")
FIGURES = ("score", "difference", "low", "high")
LOSSES = ("loss", "loss_low", "loss_high")
ONE_AT_A_TIME = "Swap one at a time."
#: The share of the gain over chance that an unneeded feature may add.
SLIGHT = 1 / 20
#: Room for floating-point error, relative to the recommended score if that is above 1.
ROUNDING = 1e-9

_TABLES = ("verdicts", "subsets", "overview", "bans", "costs", "holdout", "targets")
_ADVICE = re.compile(r"(?:^|(?<=[.:] ))(Take one of|Take either|In place of) ")
_JOINTS = (", take ", ", or ", " or ", ", ", " with ", " and ")
_NUMBER = r"[−-]?\d+(?:,\d{3})*(?:\.\d+)?"

Names = frozenset[str]
Row = Mapping[str, Any]


def check_answer(
    findings: Any,
    features: Sequence[str],
    assess: Callable[[list[str]], Row],
    keep: Collection[str] = (),
) -> list[str]:
    """Whether the list, the verdicts, the expected score and the advice meet their definitions.

    ``assess(names)`` gives a subset's ``score``, and its ``difference`` from the recommended
    subset's with ``low`` and ``high``. ``keep`` are the features that the user asked to keep.
    """
    answer = _Answer(findings, features, assess, keep)
    if [row["recommended"] for row in answer.subsets] != [True] + [False] * len(answer.listed[1:]):
        return ["The list must begin with its one recommended subset."]
    if [row["feature"] for row in answer.verdicts] != list(features):
        return ["The verdicts must have a row for each feature, in column order."]
    checks = (_the_list, _verdicts, _unneeded_together, _expected_score, _advice)
    return [violation for check in checks for violation in check(answer)]


def check_study(study: Any, printed: str | None = None, data: Any = None) -> list[str]:
    """``check_answer``, and whether each quantity has one value wherever a stored study shows it.

    ``printed`` is what its command wrote to the terminal, and ``data`` its table if that has moved.
    The answers of releases 1 and 2 had other definitions, so only their figures are compared.
    """
    if (given := _given(study, data)) is None:
        return []
    findings, features = given[:2]
    violations = check_answer(*given) if _Answer(*given).has_differences else []
    with tempfile.TemporaryDirectory() as folder:
        study.report(folder)
        violations += check_files(findings, features, Path(folder))
    violations += check_graph(study)
    return violations + ([] if printed is None else check_terminal(findings, features, printed))


def check_graph(study: Any) -> list[str]:
    """Whether the nodes and relationships of a study with an answer show its figures."""
    return list(_in_graph(_Answer(*_given(study, None)), study))


def _given(study: Any, data: Any) -> tuple | None:
    """The arguments of ``check_answer``, if the study has an answer."""
    summary = study.summary()
    findings = SimpleNamespace(answer=summary["answer"], **dict.fromkeys(_TABLES))
    for name in _TABLES:
        with suppress(InputError):
            setattr(findings, name, study.table(name))
    if findings.verdicts is None or findings.subsets is None:
        return None
    config = study.query("MATCH (s:Study {study: $study}) RETURN s.config AS config").config[0]
    keep, features = json.loads(config).get("keep", ()), summary["data"]["features"]
    return findings, features, lambda names: study.assess(names, data), keep


def check_files(findings: Any, features: Sequence[str], folder: Path) -> list[str]:
    """Whether ``report.html``, ``features.csv`` and ``summary.json`` show the findings' figures."""
    answer = _Answer(findings, features)
    with (folder / "features.csv").open(encoding="utf-8-sig", newline="") as file:
        sheet = list(csv.DictReader(file))
    return [
        *_in_page(answer, _Page.parse((folder / "report.html").read_text(encoding="utf-8"))),
        *_in_sheet(answer, sheet),
        *_in_summary(answer, json.loads((folder / "summary.json").read_bytes())),
    ]


def check_terminal(findings: Any, features: Sequence[str], printed: str) -> list[str]:
    """Whether the text of ``select`` or ``run`` shows the findings' sentences and figures."""
    return list(_in_terminal(_Answer(findings, features), printed))


class _Answer:
    """The findings as plain rows, with subsets as sets of names."""

    def __init__(
        self, findings: Any, features: Sequence[str], assess: Any = None, keep: Collection[str] = ()
    ) -> None:
        self.features, self.keep, self.sentences = features, frozenset(keep), findings.answer
        self.verdicts, self.subsets = _rows(findings.verdicts), _rows(findings.subsets)
        self.bans, self.costs = _rows(findings.bans), _rows(findings.costs)
        self.holdout = _rows(findings.holdout)
        self.targets = _rows(getattr(findings, "targets", None))
        self.overview = next(iter(_rows(findings.overview)), {})
        self.has_differences = "difference" in findings.subsets
        self.listed = [self.names(row) for row in self.subsets]
        self.chosen, self.score = self.listed[0], self.subsets[0]["score"]
        self.tolerance = self.overview.get("tolerance", math.nan)
        self.gain = self.overview.get("gain", math.nan)
        self.slack = ROUNDING * max(1, abs(self.score))
        self.assess = cache(lambda names: assess([name for name in features if name in names]))

    def names(self, row: Row) -> Names:
        return frozenset(n for n, bit in zip(self.features, row["bits"], strict=True) if bit == "1")

    def swap(self, feature: str, way: Iterable[str]) -> Row | None:
        """The listed subset that an entry of ``replaced_by`` means."""
        fitting = []
        for row, subset in zip(self.subsets, self.listed, strict=True):
            dropped, added = self.chosen - subset, subset - self.chosen
            own, other = (dropped, added) if feature in self.chosen else (added, dropped)
            if feature in own and other == set(way):
                fitting.append((len(own), row))
        return min(fitting, key=lambda each: each[0])[1] if fitting else None

    def unequal(self, what: str, own: Row, other: Row, keys: Iterable[str]) -> Iterator[str]:
        """``what`` names the quantity, and the place that ``other`` comes from."""
        for key in keys:
            first, second = own.get(key), other.get(key)
            if pd.isna(first) or pd.isna(second):
                is_equal = pd.isna(first) and pd.isna(second)
            elif isinstance(first, str):
                is_equal = first == second
            else:
                is_equal = abs(first - float(second)) <= self.slack
            if not is_equal:
                yield f"{what} has the {key} {second}, but the findings have {first}."


def _rows(table: pd.DataFrame | None) -> list[dict[str, Any]]:
    return [] if table is None else table.to_dict("records")


def _called(names: Iterable[str]) -> str:
    return "{" + ", ".join(sorted(names)) + "}"


def _the_list(answer: _Answer) -> Iterator[str]:
    if len(set(answer.listed)) < len(answer.listed):
        yield "A subset is listed twice."
    for row, subset in zip(answer.subsets, answer.listed, strict=True):
        name = f"The listed subset {_called(subset)}"
        if subset != answer.chosen:
            if not (subset - answer.chosen and answer.chosen - subset):
                yield f"{name} is no swap: it must both drop and add features."
            if not row["difference"] >= -answer.tolerance - answer.slack:
                yield f"{name} is not good: {row['difference']} against {answer.tolerance}."
        if not answer.keep <= subset:
            yield f"{name} lacks a feature that was to be kept."
    for row in answer.subsets + answer.costs:
        subset = answer.names(row)
        yield from answer.unequal(
            f"In assess, {_called(subset)}", row, answer.assess(subset), FIGURES
        )
    yield from answer.unequal("The overview", answer.subsets[0], answer.overview, ["score"])


def _verdicts(answer: _Answer) -> Iterator[str]:
    for row in answer.verdicts:
        for fault in _faults(answer, row):
            yield f"{row['feature']} is {row['verdict']}, but {fault}."
        if pd.notna(row["loss"]):
            feature = row["feature"]
            flipped = answer.assess(answer.chosen ^ {feature})
            losses = [flipped[key] for key in ("difference", "low", "high")]
            if feature in answer.chosen:
                losses = [-flipped[key] for key in ("difference", "high", "low")]
            assessed = dict(zip(LOSSES, losses, strict=True))
            yield from answer.unequal(f"In assess, {feature}", row, assessed, LOSSES)


def _faults(answer: _Answer, row: Row) -> Iterator[str]:
    feature, verdict, loss, ways = (row[k] for k in ("feature", "verdict", "loss", "replaced_by"))
    count, total = sum(feature in subset for subset in answer.listed), len(answer.listed)
    allowed = {0: ("unneeded", "undecided"), total: ("essential", "optional", "undecided")}
    if verdict not in VERDICTS:
        yield "that is no verdict"
    elif verdict not in allowed.get(count, ("replaceable",)):
        yield f"it is in {count} of the {total} listed subsets"
    if not (isinstance(row["reason"], str) and row["reason"].strip()):
        yield "it has no reason"
    if verdict == "replaceable" and not ways:
        yield "nothing is said to replace it"
    for way in ways or ():
        if answer.swap(feature, way) is None:
            yield f"its replacement by {_called(way)} is no listed swap"
    if feature in answer.keep:
        if verdict != "essential":
            yield "it was to be kept"
    elif verdict == "essential":
        if not loss > answer.tolerance - answer.slack:
            yield f"its loss of {loss} is not above the tolerance of {answer.tolerance}"
        if not row["loss_low"] > 0:
            yield f"its loss may be chance: the interval begins at {row['loss_low']}"
        for ban in answer.bans:
            is_good = answer.score - ban["score"] < answer.tolerance - answer.slack
            if is_good and feature not in answer.names(ban):
                yield f"the ban {_called(answer.names(ban))} is good without it"
    elif verdict == "optional" and not loss <= answer.tolerance + answer.slack:
        yield f"its loss of {loss} is not within the tolerance of {answer.tolerance}"
    elif verdict == "unneeded" and answer.chosen and loss > SLIGHT * answer.gain + answer.slack:
        yield f"it would add {loss}, over a twentieth of the gain of {answer.gain}"


def _unneeded_together(answer: _Answer) -> Iterator[str]:
    unneeded = {row["feature"] for row in answer.verdicts if row["verdict"] == "unneeded"}
    if unneeded and answer.chosen:
        everything = frozenset(answer.features)
        loss = answer.assess(everything)["score"] - answer.assess(everything - unneeded)["score"]
        if loss > answer.tolerance + answer.slack:
            yield f"The unneeded features cannot go together: {loss} against {answer.tolerance}."


def _expected_score(answer: _Answer) -> Iterator[str]:
    """A score that could not be had needs no interval."""
    overview = answer.overview
    for name, stem in (("expected_score", "expected"), ("difference", "difference")):
        value, low, high = (overview[key] for key in (name, f"{stem}_low", f"{stem}_high"))
        if pd.notna(value) and not low - answer.slack <= value <= high + answer.slack:
            yield f"The overview's {name} of {value} is not in its interval, {low} to {high}."
    if pd.notna(gap := overview["expected_score"] - overview["all_features"]):
        what = "The expected score less that of all features"
        yield from answer.unequal(what, overview, {"difference": gap}, ["difference"])
    for row in answer.holdout:
        held = {"all_features": row["score"]}
        if row["model"] == "recommended":
            keys = ("expected_score", "expected_low", "expected_high")
            held = dict(zip(keys, (row["score"], row["low"], row["high"]), strict=True))
        yield from answer.unequal("The holdout", overview, held, held)


def _advice(answer: _Answer) -> Iterator[str]:
    """Where names allow several readings of a sentence, one must hold."""
    # A swap that stands alone cannot be combined with another.
    choices, is_announced = [], len(_ADVICE.findall(" ".join(answer.sentences))) == 1
    for sentence in answer.sentences:
        is_announced |= ONE_AT_A_TIME in sentence
        for match in _ADVICE.finditer(sentence):
            is_single = match[1] == "In place of"
            spellings = _spellings(sentence[match.end() :], answer.features)
            readings = [each for words in spellings if (each := _reading(words, is_single))]
            if not readings:
                yield f"This advice cannot be read as features: {sentence}"
            elif not is_single:
                choices.append(readings)
            elif not is_announced:
                yield f"This advice does not follow {ONE_AT_A_TIME!r}: {sentence}"
            elif all(faults := [_unlisted(answer, [reading]) for reading in readings]):
                yield f"{faults[0]} The advice: {sentence}"
    if choices and all(faults := [_unlisted(answer, lines) for lines in product(*choices)]):
        yield f"{faults[0]} The advice: the lines that begin with 'Take', in any combination."


def _unlisted(answer: _Answer, lines: Sequence[list[Names]]) -> str | None:
    """Each line has recommended features, and then the options that may take their place."""
    replaced = frozenset().union(*(line[0] for line in lines))
    if not replaced <= answer.chosen:
        return f"{_called(replaced - answer.chosen)} is advised as recommended, and is not."
    for options in product(*lines):
        if (subset := (answer.chosen - replaced).union(*options)) not in answer.listed:
            return f"{_called(subset)} is advised, and is not listed."
    return None


def _spellings(text: str, features: Sequence[str]) -> Iterator[list[str]]:
    """Each way to read the text, up to a full stop, as names with joints between them."""
    for name in filter(text.startswith, features):
        rest = text[len(name) :]
        if rest == "." or rest.startswith(". "):
            yield [name]
        for joint in filter(rest.startswith, _JOINTS):
            for others in _spellings(rest[len(joint) :], features):
                yield [name, joint, *others]


def _reading(words: list[str], is_single: bool) -> list[Names] | None:
    """What is replaced, and then each option. None if the words are not of this form."""
    names, joints = words[::2], words[1::2]
    if joints.count(", take ") != is_single:
        return None
    start = joints.index(", take ") if is_single else 0
    groups = [names[: start + 1]]
    for position in range(start, len(joints)):
        # The commas of "B with C, D and E" lead up to an "and"; any other comma ends an option.
        closing = next((joint for joint in joints[position:] if joint != ", "), None)
        if joints[position] == " with " or closing == " and ":
            groups[-1].append(names[position + 1])
        else:
            groups.append([names[position + 1]])
    return [frozenset(group) for group in groups] if len(groups) > 1 else None


def _misprinted(what: str, text: str, values: Iterable[Any]) -> Iterator[str]:
    """The text must hold these values and no other number, each right to its last digit."""
    known = [value for value in values if pd.notna(value) and math.isfinite(value)]
    shown = re.findall(_NUMBER, text)
    if len(shown) != len(known) or not all(map(_rounds_to, known, shown)):
        yield f"{what} is shown as {' '.join(text.split())!r}, but the findings have {known}."


def _rounds_to(value: float, shown: str) -> bool:
    number = float(shown.replace("−", "-").replace(",", ""))
    return abs(value - number) <= 0.500001 * 10 ** -len(shown.partition(".")[2])


def _in_terminal(answer: _Answer, printed: str) -> Iterator[str]:
    """One screen holds the first sentences and rows, and counts the sentences that it omits."""
    cut = re.search(r"^… and (\d+) more sentences?, in the report", printed, re.MULTILINE)
    for sentence in answer.sentences[: -int(cut[1]) if cut else None]:
        # Lines are wrapped anywhere, even within a long name.
        if "".join(sentence.split()) not in "".join(printed.split()):
            yield f"The terminal lacks the sentence: {sentence}"
        own = (row for row in answer.targets if f" for {row['target']}: " in sentence)
        expected = next(own, answer.overview).get("expected_score")
        numbers = re.findall(_NUMBER, sentence)
        is_told = sentence.startswith("Expected") and pd.notna(expected)
        if is_told and not any(_rounds_to(expected, each) for each in numbers):
            yield f"The expected score is {expected}, but the answer says: {sentence}"
    by_name, lines = {row["feature"]: row for row in answer.verdicts}, iter(printed.splitlines())
    has_verdicts = False
    for header in lines:
        if titles := re.fullmatch(r"recommended +verdict +(.*?) +stability", header):
            has_verdicts = True
            for line in takewhile(_is_row, lines):
                cells = re.fullmatch(r"(.*\S)  +([a-z]+)(?: \(weak\))?  +(.*\S)  +\S+", line)
                if cells and (row := by_name.get(cells[1])):
                    yield from _in_verdict_row(
                        answer, "terminal", row, *cells.group(2, 3), titles[1]
                    )
        elif header.split() == ["drop", "add", "score", "difference"]:
            yield from _in_swaps(answer, header, list(takewhile(_is_row, lines)))
    if not has_verdicts and any(row["verdict"] in VERDICTS[:3] for row in answer.verdicts):
        yield "The terminal has no table of verdicts."


def _in_swaps(answer: _Answer, header: str, lines: list[str]) -> Iterator[str]:
    """A swap's names may go on in further lines, which have no figures."""
    add, score = header.index("add"), header.index("score")
    swaps: list[list[str]] = []
    for line in lines:
        cells = [line[:add], line[add:score], line[score:]]
        swaps[-1:] = (
            [*swaps[-1:], cells] if cells[2] else [list(map(str.__add__, swaps[-1], cells))]
        )
    listed = {frozenset(answer.names(row)): row for row in answer.subsets[1:]}
    for *names, figures in swaps:
        dropped, added = ({name.strip() for name in each.split(" +")} for each in names)
        subset = frozenset(answer.chosen - dropped | added)
        if row := listed.get(subset):
            what = f"In the terminal, {_called(subset)}"
            yield from _misprinted(what, figures, map(row.get, FIGURES))
        else:
            yield f"The terminal shows {_called(subset)}, which is not listed."


def _is_row(line: str) -> bool:
    return bool(line) and not line.endswith(", in the report.")


def _in_verdict_row(
    answer: _Answer, place: str, row: Row, verdict: str, figures: str, meaning: str
) -> Iterator[str]:
    what = f"In the {place}, {row['feature']}"
    yield from answer.unequal(what, row, {"verdict": verdict}, ["verdict"])
    yield from _misprinted(f"{what}'s loss", figures, map(row.get, LOSSES))
    wanted = "lost without it" if row["feature"] in answer.chosen else "would add"
    if answer.has_differences and pd.notna(row["loss"]) and wanted not in meaning:
        yield f"{what}'s loss is not called {wanted!r}."


class _Page(HTMLParser):
    """HTML as a tree of elements."""

    _VOID = ("meta", "link", "br", "hr", "img", "input")

    @classmethod
    def parse(cls, html: str) -> Element:
        page = cls()
        page.tree = TreeBuilder()
        page.tree.start("page", {})
        page.feed(html)
        return page.tree.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag not in self._VOID:
            self.tree.start(tag, {name: value or "" for name, value in attrs})

    def handle_endtag(self, tag: str) -> None:
        if tag not in self._VOID:
            self.tree.end(tag)

    def handle_data(self, data: str) -> None:
        self.tree.data(data)


def _of_class(within: Element, name: str) -> list[Element]:
    return [each for each in within.iter() if name in each.get("class", "").split()]


def _text(*elements: Element) -> str:
    return " ".join("".join(each.itertext()) for each in elements)


def _body_rows(page: Element, name: str) -> list[list[Element]]:
    return [list(row) for table in _of_class(page, name) for row in table.findall("tr")]


def _in_page(answer: _Answer, page: Element) -> Iterator[str]:
    if [_text(item) for each in _of_class(page, "answer") for item in each] != answer.sentences:
        yield "The report has other sentences than the answer."
    shown = {_text(cells[0]): cells for cells in _body_rows(page, "verdicts")}
    for row in answer.verdicts:
        if (feature := row["feature"]) not in shown:
            yield f"The report has no verdict on {feature}."
            continue
        verdict, ways, loss = shown[feature][1:4]
        texts = _text(verdict).split()[0], _text(loss), _text(loss)
        yield from _in_verdict_row(answer, "report", row, *texts)
        figures = iter(_of_class(ways, "figures"))
        for way in row["replaced_by"] if answer.has_differences else ():
            what = f"In the report, the swap of {feature} and {_called(way)}"
            swap, text = answer.swap(feature, way) or {}, _text(next(figures, Element("none")))
            yield from _misprinted(what, text, map(swap.get, FIGURES))
    listing = {
        frozenset(map(_text, _of_class(cells[0], "chip"))): _text(*cells[3:4])
        + " "
        + _text(*(cell for cell in cells if _of_class(cell, "difference")))
        for cells in _body_rows(page, "subsets")
    }
    for row, subset in zip(answer.subsets, answer.listed, strict=True):
        if len(answer.listed) > 1:
            values = map(row.get, FIGURES[:1] if row["recommended"] else FIGURES)
            what = f"In the report, {_called(subset)}"
            yield from _misprinted(what, listing.get(subset, ""), values)
    if answer.has_differences and pd.notna(answer.overview["expected_score"]):
        (card,) = _of_class(page, "scores")
        for part, keys in (
            ("big", ("expected_score", "expected_low", "expected_high")),
            ("against-all", ("difference", "difference_low", "difference_high")),
        ):
            text, values = _text(*_of_class(card, part)), map(answer.overview.get, keys)
            yield from _misprinted(f"In the report, the overview's {keys[0]}", text, values)


def _in_sheet(answer: _Answer, sheet: list[dict[str, str]]) -> Iterator[str]:
    if len(sheet) != len(answer.verdicts):
        yield "features.csv does not have a row for each feature."
    for row, cells in zip(answer.verdicts, sheet, strict=False):
        own = {**row, "recommended": str(row["feature"] in answer.chosen)}
        shown = {key: cell or None for key, cell in cells.items()}
        keys = ("verdict", *LOSSES, "stability", "recommended")
        yield from answer.unequal(f"In features.csv, {row['feature']}", own, shown, keys)


def _in_summary(answer: _Answer, summary: Row) -> Iterator[str]:
    verdicts = {row["feature"]: row["verdict"] for row in answer.verdicts}
    yield from answer.unequal("summary.json", verdicts, summary["verdicts"], verdicts)
    overview, recommended = summary["overview"] or {}, summary["recommended"]
    yield from answer.unequal("summary.json", answer.overview, overview, answer.overview)
    own = {"score": answer.score, "expected_score": answer.overview.get("expected_score")}
    yield from answer.unequal("In summary.json, the recommended subset", own, recommended, own)
    if set(recommended["features"]) != answer.chosen:
        yield "summary.json recommends other features."
    yield from _same_list(answer, "summary.json", summary["subsets"])


def _same_list(answer: _Answer, place: str, rows: list[Row]) -> Iterator[str]:
    shown = {frozenset(row["features"]): row for row in rows}
    if shown.keys() != set(answer.listed):
        yield f"In {place}, other subsets are listed."
        return
    for row, subset in zip(answer.subsets, answer.listed, strict=True):
        yield from answer.unequal(f"In {place}, {_called(subset)}", row, shown[subset], FIGURES)


def _in_graph(answer: _Answer, study: Any) -> Iterator[str]:
    def nodes(label: str) -> list[Row]:
        return list(study.query(f"MATCH (n:{label} {{study: $study}}) RETURN properties(n) AS n").n)

    features = {node["name"]: node for node in nodes("Feature")}
    for row in answer.verdicts:
        what, keys = f"In the graph, {row['feature']}", ("verdict", *LOSSES, "stability", "reason")
        yield from answer.unequal(what, row, features[row["feature"]], keys)
    yield from _same_list(answer, "the graph", nodes("Subset"))
    arrows = study.query(
        "MATCH (f:Feature {study: $study})-[r:REPLACED_BY]->(other) "
        "RETURN f.name AS feature, other.name AS other, properties(r) AS figures"
    )
    drawn = {
        (feature, other, frozenset([other, *figures["together_with"]])): figures
        for feature, other, figures in arrows.itertuples(index=False)
    }
    ways = [(row["feature"], way) for row in answer.verdicts for way in row["replaced_by"] or ()]
    if drawn.keys() != {(name, other, frozenset(way)) for name, way in ways for other in way}:
        yield "In the graph, REPLACED_BY joins other features than replaced_by names."
    elif answer.has_differences:
        for (feature, _, way), figures in drawn.items():
            what = f"In the graph, the swap of {feature} and {_called(way)}"
            yield from answer.unequal(what, answer.swap(feature, way) or {}, figures, FIGURES)

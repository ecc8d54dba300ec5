"""A paragraph for a paper's methods section, and the command that repeats the study."""

import shlex
from ast import literal_eval
from collections import Counter
from contextlib import suppress
from typing import Any

from lonscope.findings import PRICED, VERDICTS, Results
from lonscope.report import wording
from lonscope.runtime.counting import counted
from lonscope.settings import OPTIONS, confidence
from lonscope.spelling import Flags
from lonscope.tables.logarithm import own_name
from lonscope.wording.words import listed, number

#: By how the paragraph cites them.
REFERENCES = {
    "Adair et al. 2024": "Adair J, Thomson SL, Brownlee AEI. Explaining evolutionary feature "
    "selection via local optima networks. GECCO '24 Companion, 2024. doi:10.1145/3638530.3664183",
    "Mostert et al. 2019": "Mostert W, Malan KM, Ochoa G, Engelbrecht AP. Insights into the "
    "feature selection problem using local optima networks. EvoCOP 2019, LNCS 11452, 147–162. "
    "doi:10.1007/978-3-030-16711-0_10",
    "Kass and Raftery 1995": "Kass RE, Raftery AE. Bayes factors. Journal of the American "
    "Statistical Association 90, 773–795, 1995. doi:10.1080/01621459.1995.10476572",
    "Bayle et al. 2020": "Bayle P, Bayle A, Janson L, Mackey L. Cross-validation confidence "
    "intervals for test error. Advances in Neural Information Processing Systems 33, 2020.",
}
_ADDITIVE = {"classification": "logistic", "counts": "Poisson", "survival": "Cox"}
_MODELS = {
    "logistic": "logistic regression with an L2 penalty",
    "ridge": "ridge regression",
    "cox": "Cox regression with an L2 penalty",
    "knn": "k nearest neighbours",
}
#: What a study records of its model and its search, and not as it was given.
_DESCRIBED = ("model_params", "scale", "decimals", "sampler", "time_limit", "beta")


def methods(results: Results) -> dict[str, Any] | None:
    """The ``paragraph``, ``references`` and ``command``; None for an earlier release's."""
    if not results.findings.has_differences or not results.folds:
        return None
    paragraph = " ".join([_table(results), _model(results), _search(results), _answer(results)])
    references = [text for name, text in REFERENCES.items() if name in paragraph]
    return {"paragraph": paragraph, "references": references, "command": command(results)}


def _table(results: Results) -> str:
    data, version = results.data, results.provenance.get("versions", {}).get("lonscope", "")
    targets = [
        f"the time ({each['target']}) to the event ({each['event']})"
        if each.get("event")
        else each["target"]
        for each in data.get("targets", [data])
    ]
    weighted = f", weighted by {data['weight']}" if data.get("weight") else ""
    return (
        f"Features to predict {listed(targets)} were selected with lonscope {version} from "
        f"{counted(len(results.lon.features), 'candidate')}, on {counted(data['rows'], 'row')}"
        f"{weighted}."
    )


def _model(results: Results) -> str:
    config, given = results.config, results.source.get("keywords", {})
    model = _MODELS.get(config["model"], f"the estimator {config['model']}")
    if config["model"] == "additive":
        kind = _ADDITIVE.get(results.data["task"])
        model = f"a penalised additive {f'{kind} ' if kind else ''}model"
        model += " (linear terms, with smooth terms and pairwise interactions where supported)"
    folds = f"{results.folds}-fold cross-validation"
    kept = [f"whole groups of {given['group']} in each fold"] if given.get("group") else []
    kept += (
        [f"each period of {given['time']} predicted from the earlier ones"]
        if given.get("time")
        else []
    )
    held = (
        f" A share of {config['holdout']:g} of the rows was held out first."
        if config.get("holdout")
        else ""
    )
    metric = wording.metric(results).replace("fitness", "a scorer of our own")
    return (
        f"Subsets were scored by the {metric} of {model}, in {folds}"
        f"{f' with {listed(kept)}' if kept else ''} (seed {config['seed']}).{held}"
    )


def _search(results: Results) -> str:
    overview, config = results.findings.table("overview").iloc[0], results.config
    network = "(Mostert et al. 2019; Adair et al. 2024)"
    optima = counted(len(results.lon.optima), "local optimum", "local optima")
    chosen = "set beforehand" if config.get("price") is not None else "chosen by cross-validation"
    mapped = "this criterion" if results.landscape == PRICED else "the score itself"
    conditions = {
        " Backward elimination competed with it.": results.findings.sizes is not None,
        " The cheapest subset within the tolerance was sought.": results.findings.costs is not None,
        f" These were kept beforehand: {listed(config.get('keep') or ())}.": config.get("keep"),
        " A time limit ended the search early.": results.status != "finished",
    }
    more = [sentence for sentence, holds in conditions.items() if holds]
    return (
        "The search maximised an approximate log Bayes factor (Kass and Raftery 1995) less a price "
        f"of {overview.price:.3g} for each feature, which was {chosen}. The local optima network "
        f"of {mapped} {network} had {optima}.{''.join(more)}"
    )


def _answer(results: Results) -> str:
    findings, config = results.findings, results.config
    row, names = findings.table("overview").iloc[0], findings.recommended_names()
    counts, metric = Counter(findings.table("verdicts").verdict), wording.metric(results)
    verdicts = listed([f"{counts[each]:,} {each}" for each in VERDICTS if counts[each]])
    within = (
        "each target's tolerance"
        if findings.targets is not None
        else number(row.tolerance, row.score / 10)
    )
    text = f"The selected subset has {counted(len(names), 'feature')}"
    text += f" ({listed(names, most=20)}). " if names else ". "
    if others := len(findings.swaps()):
        text += f"Exchanging some of them gave {counted(others, 'other subset')} that scored no "
        text += f"more than {within} lower. "
    text += f"The candidates were classed as {verdicts}."
    if wording.number(row.expected_score) == "–":
        return text
    how = (
        f"On the {row.rows:,.0f} held-out rows"
        if config.get("holdout")
        else "With the selection repeated in each fold at that price"
    )
    value, low, high, full = (
        number(row[name], row.score)
        for name in ("expected_score", "expected_low", "expected_high", "all_features")
    )
    mean = "mean score" if findings.targets is not None else metric.replace("fitness", "score")
    beside = f", and that of all features {full}" if full != "nan" else ""
    return (
        f"{text} {how}, the {mean} was {value} ({confidence(config)} interval {low} to {high}; "
        f"Bayle et al. 2020){beside}."
    )


def command(results: Results) -> str:
    """The command that repeats the study.

    It is Python if the table was a frame, or an option has no plain flag.
    """
    verb, source = "select" if results.landscape == PRICED else "run", results.source
    keywords = source.get("keywords", {}) if "data" in source else _keywords(results)
    keywords = {
        name: value
        for name, value in keywords.items()
        if name in OPTIONS
        and value not in (None, [], {})
        and (value != OPTIONS[name].default or name == "cv")
    }
    flags = [_flags(name, value) for name, value in keywords.items()]
    if "data" in source and all(flags):
        return " ".join(["lonscope", verb, shlex.quote(source["data"]), *flags])
    table = repr(source["data"]) if "data" in source else "table"
    return f"lonscope.{verb}({', '.join([table, *(f'{k}={v!r}' for k, v in keywords.items())])})"


def _flags(name: str, value: Any) -> str:
    """An option as flags; empty if a shell cannot say it."""
    values = OPTIONS[name].values
    if isinstance(value, list | dict) and not values.is_repeated:
        return ""
    if isinstance(value, dict):
        value = {key: each if isinstance(each, str) else repr(each) for key, each in value.items()}
    return " ".join(
        Flags().option(name, each) for each in (value if isinstance(value, list) else [value])
    )


def _keywords(results: Results) -> dict[str, Any]:
    """The keywords that repeat a study of a frame, if that has only the columns that it used."""
    data, config = results.data, results.config
    targets = data.get("targets", [data])
    about = {
        "target": [own_name(each) for each in targets] if targets[1:] else own_name(data),
        "task": None if targets[1:] else data["task"],
        "log_target": any(each.get("log_target") for each in targets),
        "event": targets[0].get("event"),
        "weight": data.get("weight"),
    }
    settings = {name: value for name, value in config.items() if name not in _DESCRIBED}
    settings |= {"metric": config.get("metrics", config["metric"]), "cv": results.folds}
    with suppress(ValueError, SyntaxError):  # The paragraph's reader has to supply an object.
        settings["model_params"] = {k: literal_eval(v) for k, v in config["model_params"].items()}
    return about | results.source.get("keywords", {}) | settings

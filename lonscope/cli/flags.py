"""The flags that several commands share. Each is a keyword of ``lonscope.run`` too."""

import ast
import re
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from lonscope.fitness import MODELS
from lonscope.samplers import SAMPLERS
from lonscope.settings import CHOICES

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def _model_parameter(text: str) -> tuple[str, Any]:
    name, value = pair(text)
    words = {"true": True, "false": False, "none": None, "null": None}
    try:
        return name, words[value.lower()] if value.lower() in words else ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value


def _duration(text: str) -> float:
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *([smhd]?)", text)
    if not match:
        raise ArgumentTypeError(f"{text!r} is not a time such as 90, 90s, 20m or 2h")
    return float(match[1]) * _SECONDS[match[2]]


def add_table(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a CSV, TSV, xlsx, Parquet or ARFF file; wdbc")
    add = parser.add_argument_group("table").add_argument
    several: dict[str, Any] = {"action": "append", "metavar": "COL"}
    add("--target", **several, help="the column to predict")
    tasks = ["classification", "regression", "survival"]
    add("--task", choices=tasks, help="default: told from the target")
    add("--log-target", action="store_true", default=None, help="predict the target's logarithm")
    add("--event", metavar="COL[=VALUE]", help="marks the times that were not censored")
    add("--weight", metavar="COL", help="how much each row counts; 0 leaves it out")
    add("--drop", **several, help="leave a column out (repeatable)")
    add("--keep", **several, help="a feature that every subset has (repeatable)")
    add("--categorical", **several, help="read a column as categories (repeatable)")
    add("--group", metavar="COL", help="keep rows that share this value in one fold")
    add("--time", metavar="COL", help="train on earlier rows only, ordered by this column")
    add("--as-is", action="store_true", default=None, help="keep identifier and constant columns")
    add("--protocol", choices=CHOICES["protocol"], help="take a paper's settings as the defaults")
    add_notation(parser)


def add_notation(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("how the file is written").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--no-header", action="store_true", default=None, help="the columns are x0, x1, ...")
    add("--skip-rows", action="append", metavar="N", help="ignore these rows of the file: 2 or 2,9")
    add("--date-order", metavar="ORDER", help="dmy or mdy, for a --time such as 01/02/2024")
    add("--decimal", metavar="MARK", help="the decimal mark, . or ,")
    add("--missing-values", action="append", metavar="TEXT", help="means missing (repeatable)")


def add_model(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("model").add_argument
    add("--model", metavar="M", help=f"{', '.join(MODELS)}, or module:Class of any estimator")
    add(
        "--model-param",
        action="append",
        type=_model_parameter,
        dest="model_params",
        metavar="K=V",
        help="a parameter of the model (repeatable)",
    )
    add("--metric", metavar="M", help="default: roc_auc (select), balanced_accuracy (run), or r2")
    add("--cv", type=int, metavar="N", help="the number of folds (5)")
    add("--split", choices=CHOICES["split"], help="how rows are dealt to the folds (shuffled)")
    add("--no-scale", action="store_false", dest="scale", default=None, help="leave numbers raw")
    add("--decimals", type=int, metavar="N", help="the decimals at which scores are equal (6)")
    add("--holdout", type=float, nargs="?", const=0.25, metavar="SHARE", help="rows to keep out")
    add_seed(parser)


def add_search(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("search").add_argument
    add("--sampler", choices=["auto", *SAMPLERS], help="run enumerates up to 14 features")
    add("--runs", type=int, metavar="N", help="ILS runs (30); more extend a finished study")
    add("--patience", type=int, metavar="N", help="escapes without gain that end a run (100)")
    add("--flips", type=int, metavar="N", help="bits that an ILS perturbation flips")
    add("--improvement", choices=CHOICES["improvement"], help="which better flip a climb takes")
    add("--transitions", choices=CHOICES["transitions"], help="which escapes ILS records")
    add("--steps", type=int, metavar="N", help="the length of each snowball walk (3)")
    add("--escapes", type=int, metavar="N", help="what a snowball tries from each optimum (30)")
    add("--edges", choices=CHOICES["edges"], help="what joins the optima of an enumeration")
    add("--escape-radius", type=int, metavar="N", help="the most flips of an exact escape (2)")
    add("--max-features", type=int, metavar="K", help="the most features in a subset")
    add("--time-limit", type=_duration, metavar="TIME", help="end the command after 90s, 20m, 2h")
    add("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")
    add_jobs(parser)
    add = parser.add_argument_group("analysis").add_argument
    add(
        "--no-analyses",
        action="store_false",
        dest="analyses",
        default=None,
        help="no report, and none of the analyses",
    )
    add("--tolerance", type=float, metavar="T", help="the score that fewer features may cost")
    add("--price", type=float, metavar="NATS", help="what a feature must earn (set by --tolerance)")
    add("--error-rate", type=float, metavar="RATE", help="of every interval and test (0.05)")
    add("--beta", type=float, metavar="FITNESS", help="optima at least this fit are the high ones")
    add("--explain", type=int, metavar="N", help="how many of the best optima to explain (1000)")
    add("--costs", metavar="FILE", help="feature,cost rows, to find the cheapest good subset")
    add("--panels", metavar="FILE", help="feature,panel,cost rows: a panel is paid for once")
    add_shap(parser)


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, metavar="N", help="fixes every random choice (0)")


def add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="cores to use (all)")


def add_shap(parser: ArgumentParser) -> None:
    parser.add_argument("--shap", choices=CHOICES["shap"], help="the SHAP explainer (auto)")


def add_out(parser: ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", help="where to write (lonscope-out/NAME)")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")

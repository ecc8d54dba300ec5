"""Every command, with its arguments and the function that carries it out."""

from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from lonscope import __version__
from lonscope.cli import flags
from lonscope.settings import CONFIGURATIONS, FORMULAS, MODEL, NOTATION, OPTIONS, TABLE, WALKS

_FORMATS = ["trace", "ochoa", "graphml"]
_ROWS = ["table", "csv", "json"]


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="lonscope",
        description="Map a feature-selection problem as a local optima network in Neo4j.",
        epilog="Begin with: lonscope select wdbc",
    )
    parser.add_argument("--version", action="version", version=f"lonscope {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    _add_table_commands(commands)
    _add_study_commands(commands)
    _add_exchange_commands(commands)
    _add_paper_commands(commands)
    _add_server_commands(commands)
    return parser


def _command(commands: Any, name: str, function: str, purpose: str) -> ArgumentParser:
    module, _, attribute = function.partition(".")

    def call(**options: Any) -> None:
        getattr(import_module(f"lonscope.cli.{module}"), attribute)(**options)

    # Abbreviations would stop working as soon as a later release added a like flag.
    parser = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
    parser.set_defaults(command=call)
    return parser


def _add_table_commands(commands: Any) -> None:
    for name, purpose in (
        ("select", "choose a table's features, and map all good choices"),
        ("run", "map the landscape of a model's score, or of evaluated configurations"),
    ):
        flags.add_table(parser := _command(commands, name, f"data.{name}", purpose))
        groups = {each.group for each in OPTIONS.values()}
        flags.add(parser, *(groups if name == "run" else groups - {CONFIGURATIONS}))

    score = _command(commands, "score", "data.score", "print the fitness of given subsets")
    score.add_argument(
        "--subsets", required=True, metavar="FILE", help="one a line, as names or as a bit string"
    )
    flags.add_table(score)
    flags.add(score, TABLE, NOTATION, MODEL, "jobs")

    inspect = _command(commands, "inspect", "data.inspect", "show how a table is read")
    flags.add_json(inspect)
    flags.add_table(inspect)
    flags.add(inspect, TABLE, NOTATION)


def _add_study_commands(commands: Any) -> None:
    def about_a_study(name: str, purpose: str) -> ArgumentParser:
        parser = _command(commands, name, f"studies.{name}", purpose)
        parser.add_argument("name", metavar="NAME", help="the study, or its study.json")
        return parser

    flags.add_json(_command(commands, "list", "studies.list_studies", "list the stored studies"))
    flags.add_json(about_a_study("metrics", "print a study's metrics"))
    flags.add(about_a_study("report", "write a study's report again"), "out")
    save = _command(commands, "save", "studies.save", "store a study that was made with --no-store")
    save.add_argument("file", metavar="FILE", help="the study.json in its report's folder")
    save.add_argument("--name", help="in place of its own")
    delete = about_a_study("delete", "remove one study")
    delete.add_argument("--yes", action="store_true", help="do not ask")
    reduce = about_a_study("reduce", "remove an enumerated study's irrelevant features")
    baselines = about_a_study("baselines", "see where a filter, forward selection and a GA end")
    baselines.add_argument("--runs", type=int, default=30, metavar="N", help="GA runs (30)")
    for parser in (reduce, baselines, *_add_questions(commands), *_add_handovers(commands)):
        parser.add_argument("--data", metavar="FILE", help="the study's file, if it has moved")

    measures = _command(commands, "measures", "measures.measures", "measure studies, a row each")
    add = measures.add_argument
    add("names", nargs="+", metavar="NAME", help="the studies")
    add("--format", choices=_ROWS, default="table", help="default: table")
    add("--walks", type=int, default=WALKS, metavar="N", help=f"to estimate from ({WALKS})")
    add("--data", metavar="FILE", help="the studies' file, if it has moved")

    query = _command(commands, "query", "studies.query", "run a library query, or Cypher")
    add = query.add_argument
    add("query", nargs="?", metavar="QUERY", help="a name from --list, or Cypher")
    add("--list", action="store_true", dest="describe", help="describe the library's queries")
    add("--study", metavar="NAME", help="sets $study")
    add("--param", action="append", type=flags.pair, default=[], metavar="K=V", help="sets $K")
    add("--format", choices=_ROWS, default="table", help="default: table")
    add("--write", action="store_true", help="let the query change the database")


def _add_questions(commands: Any) -> tuple[ArgumentParser, ArgumentParser]:
    best = _command(commands, "best", "questions.best", "find the best subsets under a condition")
    assess = _command(commands, "assess", "questions.assess", "score a subset of your own")
    for parser in (best, assess):
        parser.add_argument("name", metavar="NAME", help="the study, or its study.json")
        parser.add_argument("--format", choices=_ROWS, default="table", help="default: table")
    several: dict[str, Any] = {"action": "append", "default": [], "metavar": "COL"}
    best.add_argument("--include", **several, help="a feature that they have (repeatable)")
    best.add_argument("--exclude", **several, help="a feature that they lack (repeatable)")
    best.add_argument("--size", type=int, metavar="K", help="how many features they have")
    best.add_argument("--max-features", type=int, metavar="K", help="the most that they may have")
    best.add_argument("--max-cost", type=float, metavar="X", help="the most that they may cost")
    assess.add_argument("features", nargs="+", metavar="COL", help="its features")
    return best, assess


def _add_handovers(commands: Any) -> list[ArgumentParser]:
    purposes = {
        "predict.predict": "apply a study's model to a file",
        "validate.validate": "score a study's model on new rows",
        "studies.formula": "print a study's model as an equation, SQL or JSON",
    }
    parsers = [
        _command(commands, k.partition(".")[2], k, purpose) for k, purpose in purposes.items()
    ]
    times: dict[str, Any] = {"action": "append", "type": float, "default": [], "metavar": "TIME"}
    for parser in parsers:
        parser.add_argument("name", metavar="NAME", help="the study, or its study.json")
        parser.add_argument("--at", **times, help="for the risk of the event by then (repeatable)")
    predict, validate, formula = parsers
    add = predict.add_argument
    add("file", metavar="FILE", help="the rows to predict; only the model's features are needed")
    add("--feature", action="append", metavar="COL", help="use these, not the recommended ones")
    add("--fallback", action="store_true", help="where a feature is lacking, use a listed subset")
    add("--out", metavar="FILE", help="the file to write (standard output)")
    add("--format", choices=_ROWS, help="default: csv")
    add = validate.add_argument
    add("file", metavar="FILE", help="the new rows, with the target")
    add("--by", metavar="COL", help="also score each group of this column")
    add("--out", metavar="DIR", help="the folder for its page (that of the report)")
    add("--format", choices=_ROWS, default="table", help="default: table")
    formula.add_argument("--format", choices=FORMULAS, default="text", help="default: text")
    for parser in (predict, validate):
        flags.add(parser, NOTATION)
    return parsers


def _add_exchange_commands(commands: Any) -> None:
    add = _command(commands, "export", "studies.export", "write a LON for other tools").add_argument
    add("name", metavar="NAME", help="the study, or its study.json")
    add("--format", choices=_FORMATS, required=True, help="the layout to write")
    add("--out", required=True, metavar="FILE", help="the file to write")

    add = _command(
        commands, "import", "studies.import_lon", "store another tool's LON"
    ).add_argument
    add("file", metavar="FILE", help="a lonkit trace, Ochoa's files or GraphML")
    add("--name", help="the study's name (the file's)")
    add("--format", choices=_FORMATS, help="default: told from the file")
    add("--minimise", action="store_true", default=None, help="lower fitness is better")


def _add_paper_commands(commands: Any) -> None:
    reproduce = commands.add_parser("reproduce", help="print a paper's figures beside ours")
    papers = reproduce.add_subparsers(metavar="PAPER", required=True)
    adair = _command(papers, "adair2024", "papers.adair2024", "Adair et al. (2024), sampled")
    mostert = _command(papers, "mostert2019", "papers.mostert2019", "Mostert et al. (2019), exact")
    mostert.add_argument("--data", required=True, metavar="DIR", help="holds the ARFF files")
    flags.add(adair, "out", "seed", "jobs", "shap")
    flags.add(mostert, "out", "seed", "jobs")


def _add_server_commands(commands: Any) -> None:
    db = commands.add_parser("db", help="manage lonscope's own Neo4j server")
    actions = db.add_subparsers(metavar="ACTION", required=True)
    start = _command(actions, "start", "db.start", "start the server")
    start.add_argument("--heap", metavar="SIZE", help="Java's heap, such as 8g (2g)")
    _command(actions, "stop", "db.stop", "stop the server")
    flags.add_json(_command(actions, "status", "db.status", "say whether and where it runs"))
    tour = _command(actions, "browser", "db.browser", "open Neo4j Browser, with our style and tour")
    tour.add_argument("--study", metavar="NAME", help="the study to open (the newest)")
    dump = _command(actions, "dump", "db.dump", "write the whole database to a file")
    load = _command(actions, "load", "db.load", "take the whole database from a dump")
    for parser, replaced in ((dump, "the file"), (load, "a database that is not empty")):
        parser.add_argument("file", metavar="FILE", help="the dump")
        parser.add_argument("--overwrite", action="store_true", help=f"replace {replaced}")

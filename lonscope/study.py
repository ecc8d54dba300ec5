"""A study, and what can be asked of it."""

import os
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lonscope import formats, loader, report
from lonscope.analysis.measures.values import as_frame
from lonscope.contents import Contents
from lonscope.database import Database, connect
from lonscope.errors import DatabaseError, InputError
from lonscope.findings import PRICED
from lonscope.model import LON
from lonscope.public import public
from lonscope.queries import library, pull
from lonscope.record import STATUS_NOTES
from lonscope.runtime import progress
from lonscope.runtime.plain import plain
from lonscope.runtime.writing import File
from lonscope.settings import WALKS, check_name
from lonscope.spelling import command
from lonscope.stored import outputs
from lonscope.stored import studies as kept

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lonscope.prediction.predictor import Predictor
    from lonscope.prediction.several import MultiTarget
    from lonscope.workflow.problem import Problem

Times = float | Iterable[float] | None


@public
class Study:
    """A study's answer, network and model. Get one from ``select``, ``run`` or ``load``.

    It needs Neo4j only for what that computes, and its pickle holds no rows. The examples of the
    methods go on from the one below.

    Examples
    --------
    >>> import lonscope
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> study = lonscope.select(X, y, name="diabetes")
    >>> study.status
    'finished'
    """

    def __init__(self, contents: Contents, problem: "Problem | None" = None) -> None:
        self.name = contents.record.name
        self._held: Contents | None = contents
        #: The table and its model, while this process has them.
        self._problem = problem
        #: The user's estimator or scorer, once the problem is gone.
        self._own: dict[str, Any] = {}

    @property
    def status(self) -> str:
        """``finished``, ``time_limited`` or ``unfinished``."""
        return self._contents.record.status

    def save(self, name: str | None = None) -> "Study":
        """Store a study that was made with ``store=False`` in Neo4j.

        Parameters
        ----------
        name
            The name to store it under. By default it keeps its own.

        Returns
        -------
        Study
            Itself.

        Examples
        --------
        >>> lonscope.select(X, y, store=False).save("diabetes, later").metrics()["global_optima"]
        1
        """
        from lonscope.workflow import storing

        check_name(name)
        if self._contents.unsaved:
            self._held = storing.save(self._contents, name)
            self.name = self._held.record.name
        elif name not in (None, self.name):
            raise InputError(f"This study is stored as {self.name!r} already, and keeps that name.")
        else:
            self._graph()  # It may have been deleted since.
        return self

    def metrics(self) -> dict[str, Any]:
        """The structure of the LON in numbers; all None while the study is unfinished.

        Examples
        --------
        >>> study.metrics()["global_optima"]
        1
        """
        self._require_stored()
        return self._read().record.metric_values()

    def measures(self, walks: int = WALKS, data: Any = None) -> dict[str, Any]:
        """The metrics, and the field's measures of the network and of the landscape.

        Parameters
        ----------
        walks
            How many random walks estimate the measures of a landscape that was not enumerated. With
            0, those are left out.
        data
            The study's table, if its file has moved or it came as a frame: a path, a frame or
            ``(X, y)``.

        Returns
        -------
        dict
            The values by name. Those that are listed in ``estimated`` come with ``NAME_low`` and
            ``NAME_high``. One that cannot be had is None, and ``reasons`` says why.

        Examples
        --------
        >>> study.measures(walks=200)["fitness_distance_correlation_high"] < 0
        True
        """
        from lonscope.workflow import measure

        measure.check_walks(walks)
        graph, given = self._graph(), None if data is None else self._restored(data)
        return measure.measure(graph, self._read(), lambda: given or self._restored(), walks)

    def summary(self) -> dict[str, Any]:
        """What ``summary.json`` holds.

        Examples
        --------
        >>> "bmi" in study.summary()["recommended"]["features"]
        True
        """
        return report.summary(self._read().results())

    def verdicts(self) -> pd.DataFrame:
        """Each feature's verdict and its evidence, indexed by feature.

        Examples
        --------
        >>> study.verdicts().verdict["bmi"]
        'essential'
        """
        return self.table("verdicts").set_index("feature")

    def table(self, name: str) -> pd.DataFrame:
        """One of the tables of evidence, as a frame.

        Parameters
        ----------
        name
            Such as ``"subsets"``, ``"overview"``, ``"credible"`` or ``"effects"``. If the study
            lacks that table, the error says why.

        Examples
        --------
        >>> study.table("overview").expected_score.round(1).item()
        0.5
        """
        return _copy(self._read().findings.table(name))

    def lon(self, beta: float | None = None) -> LON:
        """The network: its optima, and the escapes between them.

        Parameters
        ----------
        beta
            Keep only the optima that are at least this fit. By default all are kept.

        Examples
        --------
        >>> study.lon().optima.is_global.sum().item()
        1
        """
        if beta is not None and not self._contents.has_edges:
            return pull.lon(self._graph(), self._read().record, beta)
        lon = self._whole().lon if beta is None else self._whole().lon.above(beta)
        return replace(lon, optima=lon.optima.copy(), edges=lon.edges.copy())

    def folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The (train, test) positions of each fold, among the rows that were searched.

        A copy of a row goes with that row.

        Examples
        --------
        >>> [len(test) for train, test in study.folds()]
        [89, 89, 88, 88, 88]
        """
        return self._read().folds()

    def best(
        self,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        size: int | None = None,
        data: Any = None,
        max_features: int | None = None,
        max_cost: float | None = None,
    ) -> pd.DataFrame:
        """Find the best subsets that meet a condition.

        Parameters
        ----------
        include
            Features that every subset must have.
        exclude
            Features that none may have.
        size
            The exact number of features. It goes with neither of the limits below.
        data
            The study's table, if its file has moved or it came as a frame: a path, a frame or
            ``(X, y)``.
        max_features
            The most features.
        max_cost
            The highest cost, in a study with costs or panels.

        Returns
        -------
        pandas.DataFrame
            Up to ten rows, each with the ``features``, their ``score``, and its ``difference`` from
            the recommended subset's, which ``low`` and ``high`` bound. They are stored with the
            study.

        Examples
        --------
        >>> study.best(exclude=["bmi"], size=2).features[0]
        ['bp', 's5']
        """
        from lonscope.workflow import ask

        unsaved = self._contents.unsaved
        graph = None if unsaved else self._graph()
        condition = include, exclude, size, max_features, max_cost
        question, rows = ask.best(self._analysed(), lambda: self._restored(data), *condition)
        if unsaved:
            unsaved.asked[question] = plain(rows)
        elif graph:
            with loader.claim(graph, self.name) as writer:
                loader.write_asked(writer, question, rows)
        return rows.drop(columns=list(ask.ONLY_STORED), errors="ignore")

    def assess(self, features: Iterable[str], data: Any = None) -> pd.Series:
        """Score a subset of your own, beside the recommended one.

        Parameters
        ----------
        features
            The names of its features.
        data
            The study's table, if its file has moved or it came as a frame: a path, a frame or
            ``(X, y)``.

        Returns
        -------
        pandas.Series
            It has the ``features``, their ``score``, and its ``difference`` from the recommended
            subset's, which ``low`` and ``high`` bound.

        Examples
        --------
        >>> print(study.assess(["age", "sex"]).high < 0)
        True
        """
        from lonscope.workflow import ask

        return ask.assess(self._analysed(), lambda: self._restored(data), features)

    def held_out(self, data: Any = None) -> np.ndarray:
        """The positions in the original table of the rows that ``holdout`` kept out, if any.

        Parameters
        ----------
        data
            The study's table, if its file has moved or it came as a frame: a path, a frame or
            ``(X, y)``.

        Examples
        --------
        >>> len(study.held_out())
        0
        """
        if not self._read().record.document("config").get("holdout"):
            return np.empty(0, int)
        holdout = self._restored(data).holdout
        assert holdout and holdout[0].positions is not None
        return holdout[0].positions[holdout[2]]

    def model(
        self, features: Iterable[str] | None = None, data: Any = None, fallback: bool = False
    ) -> "Predictor | MultiTarget":
        """A scikit-learn estimator, fitted to all rows but the held-out ones.

        Parameters
        ----------
        features
            The names of the features to fit. By default they are the recommended ones, whose model
            needs no table unless it is k-NN or your own estimator.
        data
            The study's table, if its file has moved or it came as a frame: a path, a frame or
            ``(X, y)``.
        fallback
            Whether a row that lacks a feature gets a listed subset that does without it.

        Returns
        -------
        Classifier, Regressor, RiskModel or MultiTarget
            It takes a frame with the table's columns.

        Examples
        --------
        >>> study.model().predict(X).shape
        (442,)
        """
        from lonscope.workflow.fit import model_of

        restore = partial(self._restored, data)
        return model_of(self._analysed(), features, restore, data is not None, fallback)

    def formula(self, format: str = "text", at: Times = (), data: Any = None) -> str:
        """The recommended model in writing, if it is additive or linear.

        Parameters
        ----------
        format
            ``"text"`` has the equation and each feature's effect. ``"sql"`` is one SELECT from the
            table ``data``, with the columns of ``lonscope predict``. ``"json"`` is the model as
            stored.
        at
            For times to an event: the times by which the SQL gives the risk.
        data
            The study's table, if its file has moved or it came as a frame: a path, a frame or
            ``(X, y)``.

        Examples
        --------
        >>> study.formula("sql").split()[0]
        'SELECT'
        """
        from lonscope.workflow.final_model import formula_of

        model, restore = self.model(data=data), partial(self._restored, data)
        return formula_of(self._analysed(), model, format, _times(at), restore)

    def validate(
        self,
        rows: Any,
        y: Any = None,
        *,
        by: str | None = None,
        at: Times = (),
        out: File | None = None,
        data: Any = None,
        **notation: Any,
    ) -> pd.DataFrame:
        """Measure the recommended model's scores and calibration on new rows.

        Parameters
        ----------
        rows
            The new rows: a frame or a file.
        y
            Their target, if it is not one of their columns.
        by
            A column whose groups are also scored apart, such as a site.
        at
            For times to an event: the times at which risks are checked. By default it is the median
            event's.
        out
            A folder for the page ``validation.html``. Without it, none is written.
        data
            The study's table, if its file has moved or it came as a frame: a path, a frame or
            ``(X, y)``.
        **notation
            How the file is written, as in ``select``: ``sheet``, ``no_header``, ``skip_rows``,
            ``date_order``, ``decimal`` and ``missing_values``.

        Returns
        -------
        pandas.DataFrame
            Each ``metric`` has a ``value`` between ``low`` and ``high``, for the ``group`` of
            ``all`` rows and for each of ``by``. It is stored with the study.

        Examples
        --------
        >>> study.validate(X, y, by="sex").query("metric == 'r2'").value.round(1).tolist()
        [0.5, 0.5, 0.6]
        """
        from lonscope.workflow import validate
        from lonscope.workflow.reread import notation_for

        graph, inputs = None if self._contents.unsaved else self._graph(), [self._own_file, rows]
        if out is not None:
            outputs.check(Path(out, report.VALIDATION), inputs)
        contents, model = self._analysed(), self.model(data=data, fallback=True)
        notation = notation_for(contents.record, rows, data, notation)
        found = validate.validate(contents, model, rows, y, by, _times(at), notation)
        if graph:
            with loader.claim(graph, self.name) as writer, writer.at_once() as together:
                # Another command may have stored a result since this study was loaded.
                self._held, tables = validate.with_validation(
                    pull.contents(graph, self.name), found
                )
                loader.write_tables(together, tables)
        else:
            self._held, _ = validate.with_validation(contents, found)
        if out is not None:
            report.write_validation(self._contents.results(), out, inputs)
        return found.table("validation").drop(columns=["source", "digest"])

    def query(self, query: str, /, *, write: bool = False, **parameters: Any) -> pd.DataFrame:
        """Run a query in Neo4j, and return its rows.

        Parameters
        ----------
        query
            The name of a library query, or Cypher.
        write
            Whether the query may change the database.
        **parameters
            The query's parameters. ``$study`` is this study's name.

        Examples
        --------
        >>> study.query("MATCH (f:Feature {study: $study}) RETURN count(f) AS n").n.item()
        10
        """
        graph, parameters = self._graph(), {"study": self._read().record.name} | parameters
        return library.run(graph, query, parameters, write).infer_objects()

    def report(self, folder: File) -> Path:
        """Write the two pages, the CSV files and ``summary.json``.

        Parameters
        ----------
        folder
            Where to write. A study that is not stored goes there too, as ``study.json``, which
            ``load`` reads.

        Returns
        -------
        pathlib.Path
            The path of ``report.html``.

        Examples
        --------
        >>> study.report("out").name
        'report.html'
        """
        contents = self._whole()
        study = kept.to_json(contents) if contents.unsaved else None
        return report.write(contents.results(), folder, [self._own_file], study)

    def plot(self, name: str) -> "Figure":
        """One of the report's plots, as a matplotlib figure.

        Parameters
        ----------
        name
            Such as ``"verdicts"``, ``"curves"``, ``"calibration"`` or ``"lon"``. If the study lacks
            that plot, the error says why.

        Examples
        --------
        >>> study.plot("verdicts").savefig("verdicts.png")
        """
        return report.plot((self._whole() if name == "lon" else self._read()).results(), name)

    def export(self, file: File, format: str) -> None:
        """Write the network for other tools.

        Parameters
        ----------
        file
            The file to write.
        format
            ``"trace"``, ``"ochoa"`` or ``"graphml"``.

        Examples
        --------
        >>> study.export("diabetes.graphml", "graphml")
        """
        contents = self._whole()
        outputs.write(
            {Path(file): formats.encode(contents.lon, format, contents.paths)}, [self._own_file]
        )

    def to_py2neo(self) -> Any:
        """The optima and escapes as a py2neo ``Subgraph``.

        Examples
        --------
        >>> len(study.to_py2neo().nodes) == study.metrics()["optima"]
        True
        """
        from lonscope.queries.subgraph import to_py2neo

        return to_py2neo(self._graph(), self._read().record.name)

    def baselines(self, runs: int = 30, data: Any = None) -> pd.DataFrame:
        """Run a filter, forward selection and a genetic algorithm on the landscape of ``run``.

        Parameters
        ----------
        runs
            How often the genetic algorithm runs.
        data
            The study's table, if its file has moved or it came as a frame: a path, a frame or
            ``(X, y)``.

        Returns
        -------
        pandas.DataFrame
            A row for each result, with its fitness and the funnel that a climb from it enters.

        Examples
        --------
        >>> raw = lonscope.run(objective=sum, features="abcd", analyses=False)
        >>> raw.baselines(runs=2).method.tolist()
        ['forward', 'genetic', 'genetic']
        """
        from lonscope.workflow.baselines import run_baselines

        return run_baselines(self._graph(), self._raw(), self._restored(data), runs)

    def reduce(self, data: Any = None) -> list["Study"]:
        """Remove the features that make no difference at the top of an enumerated landscape.

        Parameters
        ----------
        data
            The study's table, if its file has moved or it came as a frame: a path, a frame or
            ``(X, y)``.

        Returns
        -------
        list of Study
            The landscape after each round, stored as ``NAME-reduced-1`` and so on.

        Examples
        --------
        >>> raw = lonscope.run(objective=lambda bits: bits[0] + bits[1], features="abc")
        >>> raw.reduce()[-1].lon().features
        ('a', 'b')
        """
        from lonscope.workflow.reduce import reduce

        self._graph()
        return [Study(*each) for each in reduce(self._raw(), self._restored(data))]

    def delete(self) -> None:
        """Remove this study, and nothing else.

        Examples
        --------
        >>> lonscope.run(objective=sum, features="ab", name="trial", analyses=False).delete()
        """
        self._require_stored()
        delete(self.name)

    def __repr__(self) -> str:
        return f"<lonscope.Study {self.name!r}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Study) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __getstate__(self) -> dict[str, Any]:
        own = self._problem.own_objects() if self._problem else self._own
        contents = self._held and kept.as_data(self._held)
        return {"name": self.name, "contents": contents, "own": own}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Releases 1 and 2 pickled only the name of a stored study, and its problem.
        self.name, self._problem, self._own = (
            state["name"],
            state.get("_problem"),
            state.get("own", {}),
        )
        self._held = kept.from_data(state["contents"]) if state.get("contents") else None

    def _repr_html_(self) -> str:
        return report.notebook(self._whole().results())

    @property
    def _contents(self) -> Contents:
        self._held = self._held or pull.contents(connect(), self.name)
        return self._held

    @property
    def _own_file(self) -> str | None:
        return self._contents.record.document("source").get("data")

    def _read(self) -> Contents:
        self._contents.record.warn_unless_finished()
        return self._contents

    def _whole(self) -> Contents:
        """The contents with every escape, which a very large study must first pull."""
        if not self._contents.has_edges:
            self._held = pull.contents(connect(), self.name, whole=True)
        return self._read()

    def _require_stored(self) -> None:
        if self._contents.unsaved:
            raise InputError(
                f"This needs Neo4j, and the study {self.name!r} is not stored. "
                f"{command('save')} stores it."
            )

    def _graph(self) -> Database:
        """The database that holds it. If the study has changed there, this one follows."""
        self._require_stored()
        if pull.record(graph := connect(), self.name) != self._contents.record:
            self._held = pull.contents(graph, self.name)
        return graph

    def _analysed(self) -> Contents:
        if not (record := self._contents.record).is_analysed:
            raise InputError(f"The study {self.name!r} {STATUS_NOTES[record.status]}")
        return self._contents

    def _raw(self) -> Contents:
        if (contents := self._analysed()).record.landscape == PRICED:
            raise InputError(
                f"This needs the landscape of the score itself, and {self.name!r} is a priced one. "
                f"Map the table with {command('run')}, and ask that study."
            )
        if contents.record.space:
            raise InputError(f"This needs subsets, and {self.name!r} is a study of configurations.")
        return contents

    def _restored(self, data: Any = None) -> "Problem":
        from lonscope.workflow.restore import restored

        return restored(self._analysed(), data, self._problem, self._own)


def _times(at: Times) -> list[float]:
    try:
        return list(dict.fromkeys(np.ravel(np.asarray(() if at is None else at, float)).tolist()))
    except (TypeError, ValueError):
        raise InputError(
            f"at= takes times in the target's units, such as 365, not {at!r}."
        ) from None


def _copy(table: pd.DataFrame) -> pd.DataFrame:
    """A copy of a table and of the lists in its cells, so that no change reaches the study."""
    lists = {name: cells.map(deepcopy) for name, cells in table.items() if cells.dtype == object}
    return table.assign(**lists)


def made(make: Callable[[], Contents], problem: "Problem") -> Study:
    """The study of a problem. If no server would take it, the error carries it."""
    from lonscope.workflow.storing import Unreachable

    try:
        return Study(make(), problem)
    except Unreachable as cause:
        error = DatabaseError(
            f"{cause}\nThe study was made, but not stored. {command('rescue')} stores it."
        )
        error.study = Study(cause.contents, problem)
        raise error from cause.__cause__


def delete(name: str) -> None:
    record = pull.record(graph := connect(), name)
    with loader.claim(graph, name) as writer:
        writer.delete(record)


def is_file(name: File) -> bool:
    """Whether it means the file of a study that is not stored."""
    path = Path(str(name))
    # Path.is_file raises for a name that is too long for a file.
    is_renamed = path.suffix.lower() == ".json" and os.path.isfile(path)  # noqa: PTH113
    return isinstance(name, os.PathLike) or path.name == report.STUDY or is_renamed


def load(name: File) -> Study:
    """Open a study as it is now.

    Parameters
    ----------
    name
        The name of a stored study, or the path of the ``study.json`` of one that is not stored.

    Examples
    --------
    >>> import lonscope
    >>> lonscope.load("diabetes")
    <lonscope.Study 'diabetes'>
    """
    return Study(kept.read(name) if is_file(name) else pull.contents(connect(), str(name)))


def studies() -> pd.DataFrame:
    """The stored studies, newest first.

    Examples
    --------
    >>> import lonscope
    >>> lonscope.studies().set_index("study").status["diabetes"]
    'finished'
    """
    return library.run(connect(), "studies", {}).infer_objects()


def measures(names: Iterable[str | Study], walks: int = WALKS, data: Any = None) -> pd.DataFrame:
    """Measure several studies as ``Study.measures`` does, and return a row for each.

    Parameters
    ----------
    names
        The studies, or their names.
    walks
        How many random walks estimate the measures of a landscape that was not enumerated. With 0,
        those are left out.
    data
        The studies' table, if its file has moved or it came as a frame.

    Examples
    --------
    >>> import lonscope
    >>> ones = [lonscope.run(objective=sum, features=f, analyses=False) for f in ("abcd", "abcde")]
    >>> lonscope.measures(ones).autocorrelation.round(2).tolist()
    [0.5, 0.6]
    """
    given = [names] if isinstance(names, str | Study) else names
    loaded = [each if isinstance(each, Study) else load(each) for each in given]
    bar = progress.bar("Measuring", len(loaded), "study", iterable=loaded, delay=2, leave=False)
    return as_frame([study.measures(walks, data) for study in bar])

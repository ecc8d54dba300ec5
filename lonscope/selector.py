"""The search and its verdicts as a scikit-learn feature selector, without a database."""

import inspect
import warnings
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from lonscope import fitness, samplers
from lonscope.analysis.answer import tables
from lonscope.analysis.answer.conclusion import plan, select
from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.findings import PRICED, RAW
from lonscope.fitness.folds import count_to_select
from lonscope.fitness.objective import TableObjective
from lonscope.model import LON, Batch, bit_matrix, feature_names
from lonscope.public import public
from lonscope.runtime import progress
from lonscope.runtime.parallel import Workers
from lonscope.runtime.plain import plain
from lonscope.settings import GUARDS, Settings, check_name
from lonscope.spelling import Spelling, spelled
from lonscope.stored import selectors, studies
from lonscope.wording import reading
from lonscope.workflow import arrays
from lonscope.workflow.problem import Problem
from lonscope.workflow.read import read_table

if TYPE_CHECKING:
    from lonscope.study import Study

_OF_SUBSETS = ["bits", "size", "score", "recommended", "difference", "low", "high"]
#: The reader's warnings that tell of a choice which it made for the user.
_TOLD: tuple[Any, ...] = (
    *(reading.guessed_task, reading.copied_rows, reading.grouped_by, reading.ordered_by),
    *(reading.codes_as_gaps, reading.coded_targets, reading.far_cells),
)

#: The options that the selector has under other names.
_ARGUMENTS = {
    "model": "estimator",
    "metric": "scoring",
    "jobs": "n_jobs",
    "seed": "random_state",
    "group": "groups",
    "weight": "sample_weight",
}


class _Arguments(Spelling):
    def option(self, name: str, value: Any) -> str:
        if name in _ARGUMENTS or name in inspect.signature(LONSelector).parameters:
            return super().option(_ARGUMENTS.get(name, name), value)
        return f"lonscope.select's {super().option(name, value)}"


class _RowsAreGone(InputError, AttributeError):
    """The error of a pickled selector that is asked for what needs its rows.

    Also an AttributeError, so that ``hasattr`` and ``inspect`` pass over ``lon_``.
    """


@public
class LONSelector(SelectorMixin, BaseEstimator):
    """Keep the smallest subset of features that is within a tolerance of the best.

    Its pickle holds no training rows.

    Parameters
    ----------
    estimator : estimator, "additive", "logistic", "ridge", "cox", "knn" or None
        The model that scores subsets. The names are compiled models, which are far faster.
        "additive" gives the answer of ``lonscope.select``. None is logistic, ridge or Cox
        regression, as the target suggests.
    cv : int, splitter, iterable of (train, test) or None
        As in scikit-learn, but a number of folds is shuffled. None is 5, or with the additive
        model fewer where the rows are many.
    scoring : str, callable or None
        None is balanced accuracy (ROC AUC with the additive model), or R² for regression.
    sampler : "auto", "ils", "exhaustive" or, for a raw ``lon_``, "snowball"
        How the network is searched. "exhaustive" scores every subset.
    runs : int
        The most runs of the search for ``lon_``.
    patience : int
        The failed escapes in a row that end a run.
    keep : names, positions or a boolean mask
        The features that every subset holds.
    max_features : int or None
        The most features that a subset may hold.
    time_limit : float or None
        Seconds for ``fit``, and as many again for a raw ``lon_``.
    n_jobs : int or None
        The cores to use, as in scikit-learn: None is one, and -1 is all.
    random_state : int, RandomState or None
        The seed of the folds and the search.
    tolerance : float or None
        The loss in score that a smaller subset may have. None is 1% of the gain over chance.
    price : float or None
        The nats that each feature must earn. None lets the tolerance set it.
    costs : mapping, sequence or None
        What each feature costs, by name or position, or one cost for each column. The cheapest
        good subset is then kept.
    task : "classification", "regression", "counts", "survival" or None
        None is told from the estimator, the scoring, or else the target.
    panels : mapping, DataFrame, path or None
        Features that are paid for together, by name or position, such as
        ``{"blood": {"features": ["sodium", "urea"], "cost": 25}}``.
    error_rate : float
        How often a test may err, and an interval miss.
    trust : str, sequence of str or None
        The guards to turn off: any of "copies", "cells", "ids" and "folds".

    Attributes
    ----------
    support_ : boolean array
        The recommended subset. If no subset beats chance, ``fit`` warns and this is the one
        feature that scores best, so that the rest of a pipeline can still be fitted.
    verdicts_ : DataFrame
        Each feature's verdict and its evidence.
    subsets_ : DataFrame
        The good subsets, the recommended one first. ``low`` and ``high`` bound each one's
        ``difference`` in score from that.
    credible_ : DataFrame
        The feature that does a ``feature``'s work is among its ``members``, with this
        ``probability``. A row is of a recommended feature or another with clear evidence, unless
        unlike ones could take its place.
    answer_ : list of str
        The same in plain words.
    warnings_ : list of str
        What to know before trusting it, such as a possible leak.
    expected_score_ : float
        The score of the whole selection on rows that it had not seen.
    expected_interval_ : (float, float)
        Its interval.
    lon_ : LON
        With the additive model, the priced network that the answer comes from. With any other,
        the network of the raw score, which is searched when it is first asked for. That takes the
        rows, so ask before pickling.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from lonscope import LONSelector
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> selector = LONSelector("additive").fit(X, y)
    >>> selector.verdicts_.verdict["bmi"]
    'essential'
    >>> selector.transform(X).shape[1] < X.shape[1]
    True
    """

    #: With metadata routing on, groups arrive unasked: without them, folds would split a group.
    __metadata_request__fit: ClassVar = {"groups": True}
    #: The objective and its settings, until the selector is pickled.
    _rows: tuple[TableObjective, Settings] | None
    #: The network, once it is searched.
    _batches: list[Batch] | None
    #: In a pickle: what tells the rows and the settings that it was fitted with.
    _fitted_to: tuple[str, dict[str, Any]]
    #: The price at which release 2 found the answer, if it did.
    _former_price: float | None

    def __init__(
        self,
        estimator: Any = None,
        *,
        cv: Any = None,
        scoring: Any = None,
        sampler: str = "auto",
        runs: int = 30,
        patience: int = 100,
        keep: Any = None,
        max_features: int | None = None,
        time_limit: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        tolerance: float | None = None,
        price: float | None = None,
        costs: Any = None,
        task: str | None = None,
        panels: Any = None,
        error_rate: float = 0.05,
        trust: Any = None,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.scoring = scoring
        self.sampler = sampler
        self.runs = runs
        self.patience = patience
        self.keep = keep
        self.max_features = max_features
        self.time_limit = time_limit
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.tolerance = tolerance
        self.price = price
        self.costs = costs
        self.task = task
        self.panels = panels
        self.error_rate = error_rate
        self.trust = trust

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Choose the features.

        Parameters
        ----------
        X
            A pandas, polars or Arrow table, an array or a sparse matrix.
        y
            The target. For survival it is a structured array of events and times, as in
            scikit-survival. With several columns, one subset serves them all.
        groups
            A label for each row. Rows with one label stay in one fold.
        sample_weight
            How much each row counts. Rows of weight 0 are left out.
        """
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        with progress.silenced(), spelled(_Arguments()):
            objective, settings = rows = self._posed(X, y, groups, sample_weight, seed)
            is_priced, dataset = self._is_additive, objective.dataset
            # The cap that a raw search puts on a wide table is none of the answer's.
            uncapped = replace(settings.for_verdicts(), max_features=self.max_features)
            answer, findings, batches = select(objective, settings if is_priced else uncapped)
            guesses = [each.unquoted() for each in dataset.warnings if any(map(each.is_a, _TOLD))]
            self.answer_, self.warnings_ = (
                findings.answer,
                [*map(str, guesses), *map(str, findings.warnings)],
            )
        self.__dict__.pop("lon_", None)
        self._rows, self._batches, self._is_priced, self._former_price = rows, None, is_priced, None
        if is_priced:
            self.lon_ = LON.of(batches, dataset.features).with_scores(tables.scores(answer))
        verdicts, subsets = findings.table("verdicts"), findings.table("subsets")
        self.verdicts_, self.credible_ = verdicts.set_index("feature"), findings.table("credible")
        self.expected_score_, *interval = answer.expected.score[:3]
        self.expected_interval_ = tuple(interval)
        held = [feature_names(bits, dataset.features) for bits in subsets.bits]
        self.subsets_ = subsets[_OF_SUBSETS + ["cost"] * settings.has_costs].assign(features=held)
        self.support_ = bit_matrix(subsets.bits, len(dataset.features))[0]
        if not self.support_.any():
            self.support_[verdicts.loss.fillna(-np.inf).argmax()] = True
            warnings.warn(
                "No subset beats chance. One feature is kept so that later steps can be fitted.",
                stacklevel=2,
            )
        return self

    def transform(self, X: Any) -> Any:
        """Keep only the chosen columns.

        Parameters
        ----------
        X
            Rows with the columns that ``fit`` saw. A sparse matrix stays sparse.
        """
        return super().transform(arrays.as_pandas(X))

    @cached_property
    def lon_(self) -> LON:
        check_is_fitted(self)
        if self._rows is None:
            raise _RowsAreGone(
                "lon_ is searched on the training rows, which a pickle does not hold. Read it "
                "before pickling, or call save(name, X, y).lon()."
            )
        return LON.of(self._raw_batches(*self._rows), self._rows[0].features)

    def save(
        self, name: str, X: Any = None, y: Any = None, groups: Any = None, sample_weight: Any = None
    ) -> "Study":
        """Store the network and the answer in Neo4j, and return that study.

        Parameters
        ----------
        name
            The study's name.
        X, y, groups, sample_weight
            What ``fit`` was given. They are needed only after unpickling, as a pickle holds no
            rows.
        """
        from lonscope.study import made
        from lonscope.workflow.run import map_problem
        from lonscope.workflow.select import save_former, select_problem

        check_is_fitted(self)
        check_name(name)
        rows = self._rows if X is None else self._same_rows(X, y, groups, sample_weight)
        if rows is None:
            raise InputError(
                "A pickle holds no training rows, and a study is made from them. Pass what fit was "
                f"given: save({name!r}, X, y)."
            )
        problem = self._problem(rows, name)
        if not self._is_priced:
            return made(lambda: map_problem(problem, name, True, self._raw_batches(*rows)), problem)
        if self._former_price is None:
            return made(lambda: select_problem(problem, name), problem)
        findings = selectors.findings_of(self, self._former_price, len(rows[0].dataset.y))
        return made(lambda: save_former(problem, name, self._batches or [], findings), problem)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if state.get("_rows"):
            state |= {"_rows": None, "_fitted_to": self._marks(state["_rows"])}
        if state.get("_batches"):
            state["_batches"] = list(map(studies.batch_as_data, state["_batches"]))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_search" in state:
            state = selectors.current(state)
        elif state.get("_batches"):
            state = state | {"_batches": list(map(studies.batch_from_data, state["_batches"]))}
        # An earlier release had fewer parameters.
        super().__setstate__(vars(LONSelector()) | state)

    @property
    def _is_additive(self) -> bool:
        return isinstance(self.estimator, str) and self.estimator == "additive"

    def _problem(self, rows: tuple[TableObjective, Settings], name: str = "") -> Problem:
        settings = plan(*rows) if self._is_priced else rows[1]
        return Problem(name, rows[0], settings, landscape=PRICED if self._is_priced else RAW)

    def _marks(self, rows: tuple[TableObjective, Settings]) -> tuple[str, dict[str, Any]]:
        problem = self._problem(rows)
        return problem.fingerprint, plain(problem.config())

    def _same_rows(self, *given: Any) -> tuple[TableObjective, Settings]:
        fingerprint, config = self._marks(self._rows) if self._rows else self._fitted_to
        for trust in (self.trust, GUARDS):  # Earlier releases had no guards.
            # Reading notes the columns' names, which must stay those of the fit.
            other = LONSelector(**self.get_params(deep=False) | {"trust": trust})
            with progress.silenced(), spelled(_Arguments()):
                rows = other._posed(*given, config["seed"])
            if (now := self._marks(rows))[0] == fingerprint:
                break
        else:
            raise InputError(
                "These are not the rows that the selector was fitted to. Pass the same X and y, "
                "and any groups and sample_weight; or fit it again."
            )
        if changed := [key for key in config if now[1].get(key) != config[key]]:
            raise InputError(
                f"The selector's {changed[0]} has changed since its fit. Fit it again."
            )
        return rows

    def _raw_batches(self, objective: TableObjective, settings: Settings) -> list[Batch]:
        if self._batches is None:
            with progress.silenced(), spelled(_Arguments()), Workers(settings.jobs) as workers:
                self._batches = list(samplers.sample(objective, settings, workers))
        return self._batches

    def _posed(self, *given: Any) -> tuple[TableObjective, Settings]:
        dataset, settings = self._read(*given)
        if self._is_additive:
            settings = settings.for_selection(dataset.named_task)
            if self.cv is None:
                settings = replace(settings, cv=count_to_select(dataset))
        objective = fitness.build(dataset, settings)
        return objective, settings if self._is_additive else samplers.plan(objective, settings)

    def _read(
        self, X: Any, y: Any, groups: Any, weights: Any, seed: int
    ) -> tuple[Dataset, Settings]:
        frame, y = arrays.validated(self, X, y, groups, weights)
        features = frame.columns.tolist()
        # With a survival target, it is the estimator that is wrong if the two disagree.
        told = None if arrays.is_structured(y) else fitness.task_of(self.estimator)
        return read_table(
            frame,
            y,
            as_is=True,
            trust=self.trust,
            group=arrays.one_column(groups),
            weight=arrays.one_column(weights),
            task=self.task or told,
            costs=arrays.costs_by_name(self.costs, features),
            model=self.estimator,
            metric=self.scoring,
            cv=Settings.cv if self.cv is None else self.cv,
            sampler=self.sampler,
            runs=self.runs,
            patience=self.patience,
            keep=arrays.kept_names(self.keep, features),
            max_features=self.max_features,
            time_limit=self.time_limit,
            jobs=effective_n_jobs(self.n_jobs),
            seed=seed,
            tolerance=self.tolerance,
            price=self.price,
            panels=arrays.panels_by_name(self.panels, features),
            error_rate=self.error_rate,
        )

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

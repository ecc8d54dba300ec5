"""The search and its verdicts as a scikit-learn feature selector, without a database."""

import warnings
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from lonscope import fitness, samplers, tables
from lonscope.analysis.verdicts import select
from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.fitness.objective import TableObjective
from lonscope.model import LON, Batch, bit_matrix, feature_names
from lonscope.runtime import progress
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings

if TYPE_CHECKING:
    from lonscope.study import Study
    from lonscope.workflow.select import Made


class LONSelector(SelectorMixin, BaseEstimator):
    """Keep the smallest subset of features that is within a tolerance of the best.

    Parameters
    ----------
    estimator : estimator, "additive", "logistic", "ridge", "knn" or None
        The model that scores subsets. The names are compiled models, which are far faster.
        None is logistic or ridge regression, as the target suggests.
    cv : int, splitter or iterable of (train, test)
    scoring : str, callable or None
        None is balanced accuracy (ROC AUC with the additive model), or R² for regression.
    sampler : "auto", "ils" or "exhaustive"
    runs, patience : int
        For ``lon_``: the most runs of its search, and the failed escapes that end one.
    keep : names or positions of features that every subset holds
    max_features : int or None
    time_limit : float or None
        Seconds for ``fit``, and as many again for a raw ``lon_``.
    n_jobs : int or None
    random_state : int, RandomState or None
    tolerance : float or None
        The loss in score that a smaller subset may have. None is 1% of the gain over chance.
    price : float or None
        The nats that each feature must earn. None lets the tolerance set it.

    Attributes
    ----------
    support_ : boolean array
        The recommended subset. If no subset beats chance, ``fit`` warns and this is the one
        feature that scores best, so that the rest of a pipeline can still be fitted.
    verdicts_ : DataFrame
        Each feature's verdict and its evidence.
    subsets_ : DataFrame
        The minimal good subsets, the recommended one first.
    answer_ : list of str
        The same in plain words.
    warnings_ : list of str
        What to know before trusting it, such as a possible leak.
    expected_score_ : float
        The score of the whole selection on rows that it had not seen.
    lon_ : LON
        With the additive model, the priced network that the answer comes from. With any other,
        the network of the raw score, which is searched when it is first asked for.
    """

    # A selector that release 1 pickled has none of these.
    tolerance: float | None = None
    price: float | None = None
    _made: "Made | None" = None
    _search: tuple[TableObjective, Settings, list[Batch] | None]

    def __init__(
        self,
        estimator: Any = None,
        *,
        cv: Any = 5,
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

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the features. Rows with one label in ``groups`` stay in one fold."""
        is_additive = isinstance(self.estimator, str) and self.estimator == "additive"
        with progress.silenced():
            dataset = self._read(X, y, groups)
            settings = self._settings(dataset)
            settings = settings.for_selection(dataset.task) if is_additive else settings
            objective = fitness.build(dataset, settings)
            settings = settings if is_additive else samplers.plan(objective, settings)
            conclusion, findings, batches = select(
                objective, settings if is_additive else settings.for_verdicts()
            )
        self.__dict__.pop("lon_", None)
        self._search, self._made = (objective, settings, None), None
        if is_additive:
            self._made = conclusion.selection.pilot, batches
            self.lon_ = LON.of(batches, dataset.features).with_scores(conclusion.scores())
        verdicts, subsets = findings.table("verdicts"), findings.table("subsets")
        self.answer_, self.warnings_ = findings.answer, findings.warnings
        self.verdicts_ = verdicts.set_index("feature")
        self.expected_score_ = float(findings.table("overview").expected_score[0])
        held = [feature_names(bits, dataset.features) for bits in subsets.bits]
        self.subsets_ = subsets[["bits", "size", "score", "recommended"]].assign(features=held)
        self.support_ = bit_matrix(subsets.bits, len(dataset.features))[0]
        if not self.support_.any():
            self.support_[verdicts.loss.fillna(-np.inf).argmax()] = True
            warnings.warn(
                "No subset beats chance. One feature is kept so that later steps can be fitted.",
                stacklevel=2,
            )
        return self

    @cached_property
    def lon_(self) -> LON:
        check_is_fitted(self)
        return LON.of(self._raw_batches(), self._search[0].features)

    def save(self, name: str) -> "Study":
        """Store ``lon_`` in Neo4j as the study ``name``, without searching again."""
        from lonscope import study

        check_is_fitted(self)
        objective, settings, _ = self._search
        if self._made:
            return study.save_selection(name, objective, settings, self._made)
        return study.save(name, objective, settings, self._raw_batches())

    def _raw_batches(self) -> list[Batch]:
        objective, settings, batches = self._search
        if batches is None:
            with progress.silenced(), Workers(settings.jobs) as workers:
                batches = list(samplers.sample(objective, settings, workers))
            self._search = objective, settings, batches
        return batches

    def _read(self, X: Any, y: Any, groups: Any) -> Dataset:
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, y, skip_check_array=True)
        else:
            X, _ = validate_data(self, X, y, ensure_all_finite="allow-nan", ensure_min_samples=2)
            X = pd.DataFrame(X)
        # scikit-learn pairs rows by position, whatever their index says.
        y = y.reset_index(drop=True) if isinstance(y, pd.Series) else column_or_1d(y)
        groups = None if groups is None else column_or_1d(groups)
        check_consistent_length(X, y, groups)
        if not hasattr(self, "feature_names_in_"):
            X = X.set_axis([f"x{column}" for column in range(X.shape[1])], axis="columns")
        task = fitness.task_of(self.estimator)
        return tables.read(X.reset_index(drop=True), y, as_is=True, group=groups, task=task)

    def _settings(self, dataset: Dataset) -> Settings:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        return Settings.of(
            model=self.estimator,
            metric=self.scoring,
            cv=self._splitter(dataset),
            sampler=self.sampler,
            runs=self.runs,
            patience=self.patience,
            keep=self._kept(dataset.features),
            max_features=self.max_features,
            time_limit=self.time_limit,
            jobs=effective_n_jobs(self.n_jobs),
            seed=seed,
            tolerance=self.tolerance,
            price=self.price,
        )

    def _splitter(self, dataset: Dataset) -> Any:
        """Inside an outer fold a class can shrink below ``cv`` rows, which must not be an error."""
        if dataset.classes and dataset.groups is None and isinstance(self.cv, Integral):
            sizes = np.bincount(dataset.y)
            if sizes.min() < int(self.cv) and sizes.max() > 1:
                return StratifiedKFold(min(self.cv, sizes.max()), shuffle=True)
        return self.cv

    def _kept(self, features: tuple[str, ...]) -> list[str]:
        names = []
        for kept in [] if self.keep is None else np.array(self.keep, dtype=object, ndmin=1):
            if isinstance(kept, Integral) and not 0 <= int(kept) < len(features):
                raise InputError(f"keep= has position {kept}, but X has {len(features)} columns.")
            names.append(features[kept] if isinstance(kept, Integral) else kept)
        return names

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

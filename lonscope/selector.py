"""The search and its verdicts as a scikit-learn feature selector, without a database."""

import warnings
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
from lonscope.analysis.verdicts import judge
from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.findings import Findings
from lonscope.model import LON, Search, bit_matrix, feature_names
from lonscope.runtime import progress
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings

if TYPE_CHECKING:
    from lonscope.study import Study


class LONSelector(SelectorMixin, BaseEstimator):
    """Keep a minimal subset of features that is as good as the best that a search finds.

    Parameters
    ----------
    estimator : estimator, "logistic", "ridge", "knn" or None
        The model that scores subsets. The names are compiled models, which are far faster.
        None is logistic or ridge regression, as the target suggests.
    cv : int, splitter or iterable of (train, test)
    scoring : str, callable or None
        None is balanced accuracy, or R² for regression.
    sampler : "auto", "ils" or "exhaustive"
    runs, patience : int
        The runs of iterated local search, and the failed escapes that end one.
    keep : names or positions of features that every subset holds
    max_features : int or None
    time_limit : float or None
        Seconds for the search; the verdicts may take as long again.
    n_jobs : int or None
    random_state : int, RandomState or None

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
    lon_ : LON
    """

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

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search and judge. Rows with one label in ``groups`` stay in one fold."""
        findings = Findings()
        with progress.silenced():
            dataset = self._read(X, y, groups)
            settings = self._settings(dataset)
            objective = fitness.build(dataset, settings)
            settings = samplers.plan(objective, settings)
            with Workers(settings.jobs) as workers:
                batches = list(samplers.sample(objective, settings, workers))
                self.lon_ = LON.of(batches, dataset.features)
                judge(findings, self.lon_, Search.of(batches), objective, settings, workers)
        verdicts, subsets = findings.tables()["verdicts"], findings.tables()["subsets"]
        self._search = objective, settings, batches
        self.answer_, self.verdicts_ = findings.answer, verdicts.set_index("feature")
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

    def save(self, name: str) -> "Study":
        """Store the LON in Neo4j as the study ``name``, without searching again."""
        from lonscope import study

        check_is_fitted(self)
        return study.save(name, *self._search)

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

"""A new sampler or model needs its class and one line in a table, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import lonscope
from lonscope import fitness, samplers
from lonscope.fitness.validated import KernelObjective
from lonscope.samplers.exhaustive import Enumeration
from lonscope.samplers.sampler import Sampler


class SingleFlips(Sampler):
    description = "with escapes of one flip"
    decided_by = ()

    def plan(self, objective, settings):
        return replace(settings, escape_radius=1)

    def sample(self, *arguments):
        return Enumeration().sample(*arguments)


class Bayes(KernelObjective):
    name, task = "bayes", "classification"
    releases_gil = is_cheap = False

    def estimator(self):
        return GaussianNB()

    def predictions(self, subset):
        return [model.predict_proba(test) for model, _, test in self.fits(subset)]


def test_a_new_sampler_is_run_stored_and_reported(cli, patients, name, monkeypatch, tmp_path):
    monkeypatch.setitem(samplers.SAMPLERS, "single", f"{__name__}:SingleFlips")
    flags = ["--target", "outcome", "--sampler", "single", "--no-analyses"]
    assert "subsets (single)." in cli("run", patients, *flags, "--name", name, "--out", ".").out
    assert "with escapes of one flip" in (tmp_path / "report.html").read_text()


def test_a_new_model_is_selected_with(monkeypatch):
    monkeypatch.setitem(fitness.MODELS, "bayes", f"{__name__}:Bayes")
    X = np.random.default_rng(0).normal(size=(80, 2))
    selector = lonscope.LONSelector("bayes", cv=2).fit(X, np.abs(X[:, 1]) > 0.7)
    assert selector.support_.tolist() == [False, True]


def test_an_unknown_sampler_is_refused(patients):
    with pytest.raises(lonscope.InputError, match=r"no sampler 'isl'\. Did you mean 'ils'"):
        lonscope.run(patients, target="outcome", sampler="isl")

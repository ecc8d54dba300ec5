"""The examples in the public docstrings run, and the arguments explain themselves."""

import doctest
import inspect
import re

import pytest

import lonscope
from lonscope.settings import OPTIONS, VARIANTS

#: Each leaves the study that some later examples use.
FIRST = ["select", "Study"]
PUBLIC = {
    **{name: getattr(lonscope, name) for name in FIRST + lonscope.__all__ if name != "analysis"},
    "presence": lonscope.analysis.presence,
    **{n: each for n, each in vars(lonscope.Study).items() if n[0] != "_" and callable(each)},
}


def test_every_public_name_has_an_example_that_runs(database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner, namespace = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS), {}
    for name, member in PUBLIC.items():
        test = doctest.DocTestParser().get_doctest(member.__doc__, {}, name, None, 0)
        test.globs = namespace if member in vars(lonscope.Study).values() else {}
        assert test.examples, name
        runner.run(test, clear_globs=False)
        namespace = test.globs if name == "Study" else namespace
    assert runner.failures == 0


@pytest.mark.parametrize("function", [lonscope.run, lonscope.select])
def test_every_declared_option_is_a_typed_and_documented_argument(function):
    arguments = inspect.signature(function).parameters
    of_run = {*VARIANTS, "fitness", "minimise", "sequence"}
    assert OPTIONS.keys() - arguments.keys() == (of_run if function is lonscope.select else set())
    headings = re.findall(r"^\w.*", inspect.getdoc(function).split("----------")[1], re.MULTILINE)
    assert set(", ".join(headings).split(", ")) == arguments.keys()
    for name, argument in arguments.items():
        assert argument.annotation is not argument.empty
        if name in OPTIONS:
            assert argument.default in (None, OPTIONS[name].default), name

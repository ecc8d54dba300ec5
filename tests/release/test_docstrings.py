"""The examples in the public docstrings run, and the arguments explain themselves."""

import doctest
import inspect
import re
from operator import attrgetter
from pathlib import Path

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


def documented(member):
    """The parameters that a docstring names and describes."""
    section = re.search(
        r"^Parameters\n-+\n(.*?)(\n\w+\n-+\n|\Z)", inspect.getdoc(member), re.M | re.S
    )
    headings = re.findall(r"^\*{0,2}(\w[^:\n]*).*\n +\S", section[1] if section else "", re.M)
    return {name.strip() for heading in headings for name in heading.split(",")}


def in_the_reference():
    """Each function, class and method of docs/api.md. A class with "()" is not made by users."""
    page = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
    entry = r"^\.\. auto\w+:: (?:lonscope\.)?([\w.]+)(\(\))?(\n +:members:.*)?"
    for name, is_given, members in re.findall(entry, page, re.M):
        found = attrgetter(name)(lonscope)
        yield name, None if is_given or name.endswith("Error") else found
        listed = re.findall(r"\w+", members)[1:] or (vars(found) if members else ())
        for member in listed:
            if member[0] != "_" and callable(getattr(found, member)):
                yield f"{name}.{member}", getattr(found, member)


REFERENCE = dict(in_the_reference())


def test_the_reference_has_every_public_name():
    assert {name.split(".")[0] for name in REFERENCE} == set(lonscope.__all__)


@pytest.mark.parametrize("name", [name for name, member in REFERENCE.items() if member])
def test_every_parameter_is_documented(name):
    parameters = inspect.signature(REFERENCE[name]).parameters
    assert documented(REFERENCE[name]) == parameters.keys() - {"self"}


@pytest.mark.parametrize("function", [lonscope.run, lonscope.select])
def test_every_declared_option_is_a_typed_argument(function):
    arguments = inspect.signature(function).parameters
    of_run = {*VARIANTS, "fitness", "minimise", "sequence"}
    assert OPTIONS.keys() - arguments.keys() == (of_run if function is lonscope.select else set())
    for name, argument in arguments.items():
        assert argument.annotation is not argument.empty
        if name in OPTIONS:
            assert argument.default in (None, OPTIONS[name].default), name

"""Programs written against the first release (commit 7f4d9cc) keep working. Additions are allowed."""

import importlib
import re

import pytest

import seqsvm
from tests.released import offered

RELEASED = offered.record("python")
EXAMPLES = re.split(r"^## (.*)\n", (offered.HERE / "examples.txt").read_text("utf-8"), flags=re.M)[1:]
EXAMPLES = dict(zip(EXAMPLES[::2], EXAMPLES[1::2], strict=True))


def assert_takes_the_same_calls(function, released):
    found = offered.parameters(function)
    positional = [each for each in released if not each.startswith("* ")]
    assert found[: len(positional)] == positional
    assert set(released) <= {*found, *(f"* {each}" for each in found)}
    added = [each for each in found if each not in released and f"* {each}" not in released]
    assert not [each for each in added if "=" not in each and not re.match(r"\*+\w", each)], "not optional"


@pytest.fixture(scope="module")
def results():
    return offered.results()


@pytest.mark.parametrize("name", RELEASED["names"])
def test_public_names_remain(name):
    module = importlib.import_module(name)
    for each in RELEASED["names"][name]:
        assert each in module.__all__
        assert callable(getattr(module, each))


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_signatures_take_the_same_calls(name):
    assert_takes_the_same_calls(offered.named(name), RELEASED["signatures"][name])


@pytest.mark.parametrize("name", RELEASED["settings"])
def test_stages_keep_their_settings_and_defaults(name):
    stage, released = offered.named(name), RELEASED["settings"][name]
    required = RELEASED["required"].get(name, {})
    for made in stage(**required), stage(**released | required), stage(**required).replace(**released):
        assert {key: getattr(made, key) for key in released} == released


@pytest.mark.parametrize("name", ["Sum", "Product"])
def test_combinations_hold_their_kernels(name):
    combination, part = offered.named(f"seqsvm.kernels.{name}"), offered.named("seqsvm.kernels.Linear")()
    assert not combination().kernels
    assert list(combination(kernels=[part, part]).kernels) == [part, part]


@pytest.mark.parametrize("name", RELEASED["results"])
def test_results_keep_their_attributes_and_methods(results, name):
    for member, parameters in RELEASED["results"][name].items():
        found = getattr(results[name], member)
        if parameters is None:
            assert not callable(found), member
        else:
            assert_takes_the_same_calls(found, parameters)


def test_results_are_of_the_public_types(results):
    assert isinstance(results["run"], seqsvm.Run)
    assert isinstance(results["model"], seqsvm.Model)


def test_mistakes_raise_the_public_error(tmp_path):
    with pytest.raises(seqsvm.Error):
        seqsvm.load(tmp_path / "absent.seqsvm")
    with pytest.raises(seqsvm.Error):
        offered.named("seqsvm.learners.SVM")(C=-1)


def test_the_version_is_given():
    assert re.match(r"\d+\.\d+", seqsvm.__version__)


@pytest.mark.parametrize("page", EXAMPLES)
def test_released_examples_run_unchanged(page, tmp_path):
    offered.python(EXAMPLES[page], tmp_path)

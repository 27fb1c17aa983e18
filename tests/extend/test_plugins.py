"""Installed packages that add stages by entry point, used as people use them: from the command line."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

import seqsvm
from tests import samples

PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "1.0"

[project.entry-points."seqsvm.stages"]
stages = "{module}"

[tool.hatch.build.targets.wheel]
only-include = ["{module}.py"]
"""
SHARED_WORDS = '''
from seqsvm.extend import FunctionKernel


class SharedWords(FunctionKernel):
    """How many distinct k-mers two sequences share."""

    type = "shared_words"
    definite = True

    k: int = 3
    """The length of the k-mers."""

    def compare(self, x, y):
        return len(self.words(x) & self.words(y))

    def words(self, sequence):
        return {sequence[start : start + self.k] for start in range(len(sequence) - self.k + 1)}
'''
PIPELINE = """
data: {train: proteins.csv, kind: protein}
kernels:
  shared: {type: shared_words, k: 4}
models:
  svm: {type: svm, input: shared}
"""


def install(folder, name, source):
    """The folder to put on the path. Nothing is fetched."""
    module, project, site = name.replace("-", "_"), folder / "project", folder / "site"
    project.mkdir()
    (project / "pyproject.toml").write_text(PROJECT.format(name=name, module=module))
    (project / f"{module}.py").write_text(source)
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check", "--quiet"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, "--target", site, project], check=True)
    return site


def python(folder, sites, *arguments, code=0):
    path = os.pathsep.join(map(str, [*sites, Path(seqsvm.__file__).parent.parent]))
    environment = os.environ | {"PYTHONPATH": path, "SEQSVM_CACHE": str(folder / "cache"), "COLUMNS": "300"}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == code, done.stderr
    return done


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    return install(tmp_path_factory.mktemp("plugin"), "seqsvm-shared", SHARED_WORDS)


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    return install(tmp_path_factory.mktemp("broken"), "seqsvm-broken", "import a_library_that_is_absent")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, plugin):
    """It holds a finished run, and new items."""
    folder = tmp_path_factory.mktemp("work")
    samples.write_csv(folder / "proteins.csv", samples.proteins(30))
    samples.write_fasta(folder / "new.fasta", samples.proteins(2, seed=1))
    (folder / "pipeline.yaml").write_text(PIPELINE)
    python(folder, [plugin], "-m", "seqsvm", "run", "pipeline.yaml", "--out", "run")
    return folder


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


ON_NEW_ITEMS = ["run/models/svm.seqsvm", "new.fasta", "--format", "tsv"]


def test_its_kernel_keeps_the_contract_and_is_loaded_only_when_wanted(tmp_path, plugin):
    script = """
import sys
from seqsvm.core.stage import known_stages
from seqsvm.extend import check_kernel

assert known_stages()["spectrum"] and "seqsvm_shared" not in sys.modules
check_kernel(known_stages()["shared_words"](k=2), ["MKVLAAGIV", "MKVLSAGIV", "GSHMTEYKL", "M", ""])
"""
    python(tmp_path, [plugin], "-c", script)


def test_its_model_predicts_beside_a_broken_plugin_which_is_named(folder, plugin, broken):
    done = python(folder, [broken, plugin], "-m", "seqsvm", "predict", *ON_NEW_ITEMS)
    assert [row["label"] for row in table(done.stdout)] == ["kinase", "channel"]
    assert "seqsvm-broken could not be loaded" in done.stderr
    assert "a_library_that_is_absent" in done.stderr


def test_its_model_is_explained_by_support_vectors(folder, plugin):
    done = python(
        folder, [plugin], "-m", "seqsvm", "explain", "run/models/svm.seqsvm", "new.fasta", "--top", "1"
    )
    assert "Support vectors" in done.stdout
    sequences = samples.proteins(30)["content"]
    assert any(f"d{row}: {sequences[row][:24]}" in done.stdout for row in range(0, 30, 3))  # a kinase


def test_its_model_says_which_plugin_it_needs(folder):
    with pytest.raises(seqsvm.Error, match="needs the plugin seqsvm-shared, which is not installed"):
        seqsvm.load(folder / "run/models/svm.seqsvm")

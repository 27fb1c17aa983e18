import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seqsvm", max_examples=50, derandomize=True, database=None, deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)  # fmt: skip
settings.load_profile("seqsvm")

# Many tests start a new Python. Without bytecode on disk, each would first compile all our source.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# As in the `seqsvm` command, garbage is collected seldom, and idle BLAS threads sleep and do not spin.
gc.set_threshold(100_000)
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")


@pytest.fixture(scope="session", autouse=True)
def caches(tmp_path_factory):
    """Holds each test's cache, and one for fixtures that outlast a test, so that the user's is untouched."""
    folder = tmp_path_factory.mktemp("caches")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEQSVM_CACHE", str(folder / "shared"))
        yield folder


@pytest.fixture(autouse=True)
def private_cache(caches, monkeypatch):
    # `tmp_path_factory` would list every earlier test's folder to number a new one.
    monkeypatch.setenv("SEQSVM_CACHE", tempfile.mkdtemp(dir=caches))


@pytest.fixture(scope="session")
def need():
    """Skip a test whose prerequisite is absent. With SEQSVM_TEST_ALL set, as in CI, fail instead."""

    def need(present, reason):
        if not present:
            (pytest.fail if os.environ.get("SEQSVM_TEST_ALL") else pytest.skip)(reason)

    return need


@pytest.fixture(scope="session")
def corpus(need):
    """The folder of one of the large corpora, by name."""

    def corpus(name):
        root = os.environ.get("SEQSVM_DATA")
        need(root and Path(root, name).is_dir(), f"needs the {name} corpus in SEQSVM_DATA")
        return Path(root, name)

    return corpus


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in this process, from an empty folder. It gives the exit code and both streams."""
    from seqsvm.cli.app import invoke

    monkeypatch.chdir(tmp_path)

    def cli(*arguments, code=0):
        capsys.readouterr()
        found = invoke([str(argument) for argument in arguments])
        streams = capsys.readouterr()
        assert found == code, streams.err
        return streams

    return cli

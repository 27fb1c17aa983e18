import json

import numpy as np
import pytest

import seqsvm
from seqsvm.core.files import cache_folder
from seqsvm.features.embedding.cache import VectorCache
from seqsvm.kernels import Mismatch
from seqsvm.storage import cache
from tests import samples


@pytest.fixture
def store_all(monkeypatch):
    monkeypatch.setattr(cache, "_worth_storing", lambda seconds, size: True)


@pytest.fixture
def run(tmp_path, store_all):
    fasta = samples.write_fasta(tmp_path / "p.fasta", samples.proteins())
    pipeline = {
        "data": {"train": fasta, "labels": {"pattern": r"family=(\w+)"}},
        "kernels": {"mm": {"type": "mismatch"}},
        "models": {"svm": {"type": "svm", "input": "mm"}},
    }

    def run(overrides=None, **options):
        done = seqsvm.run(pipeline, tmp_path / "run", overrides, **options)
        return json.loads((done.folder / "run.json").read_text())["cache"]["mm"], done.metrics

    return run


def entries():
    return sorted((cache_folder() / "stages").glob("*"))


def test_changing_c_reuses_the_kernel_and_gives_the_same_figures(run):
    assert run()[0] == "computed"
    reused, fresh = run({"models.svm.C": 3}), run({"models.svm.C": 3}, cache=False)
    assert (reused[0], fresh[0]) == ("reused", "computed")
    assert reused[1] == fresh[1]


def test_the_key_covers_settings_content_and_version(run, tmp_path, monkeypatch):
    run()
    assert run({"kernels.mm.k": 4})[0] == "computed"
    samples.write_fasta(tmp_path / "p.fasta", samples.proteins(seed=1))
    assert [run()[0], run()[0]] == ["computed", "reused"]
    monkeypatch.setattr(Mismatch, "version", Mismatch.version + 1)
    assert run()[0] == "computed"


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:2000] + b"?!" + b[2002:], lambda b: b""]
)
def test_a_damaged_entry_is_computed_again(run, damage):
    expected = run()
    for entry in entries():  # the kernel's, and the search's for the check on leakage
        entry.write_bytes(damage(entry.read_bytes()))
    assert run() == expected
    assert run()[0] == "reused"


def test_the_entries_used_longest_ago_go_first(store_all, monkeypatch):
    monkeypatch.setenv("SEQSVM_CACHE_SIZE", "200kB")
    for name in "abac":
        cache.cached(lambda name=name: name * 32, lambda: np.zeros(10_000))
    assert [entry.stem for entry in entries()] == ["a" * 32, "c" * 32]


def test_stage_results_and_embeddings_share_the_limit(store_all, monkeypatch):
    monkeypatch.setenv("SEQSVM_CACHE_SIZE", "100kB")
    cache.cached(lambda: "f" * 32, lambda: np.zeros(10_000))
    with VectorCache("recipe") as vectors:
        vectors.add("item", np.ones(20_000, np.float32))
    assert not entries() and len(list(vectors.read(["item"]))) == 1
    cache.cached(lambda: "f" * 32, lambda: np.zeros(10_000))
    assert len(entries()) == 1 and not list(vectors.read(["item"]))


def test_the_first_releases_embeddings_make_way(store_all, monkeypatch):
    monkeypatch.setenv("SEQSVM_CACHE_SIZE", "100kB")
    old = cache_folder() / "embeddings" / "vectors.sqlite"
    old.parent.mkdir()
    old.write_bytes(bytes(50_000))
    cache.cached(lambda: "f" * 32, lambda: np.zeros(10_000))
    assert not old.exists()


def test_what_is_quicker_to_compute_is_not_stored():
    assert not cache._worth_storing(seconds=1, size=500e6)
    assert cache._worth_storing(seconds=60, size=500e6)


def test_a_cache_that_cannot_be_written_fails_no_run(run, tmp_path, monkeypatch):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv("SEQSVM_CACHE", str(tmp_path / "file"))
    assert [run()[0], run()[0]] == ["computed", "computed"]


def test_a_users_own_files_in_the_cache_are_never_deleted(store_all, cli, monkeypatch):
    monkeypatch.setenv("SEQSVM_CACHE_SIZE", "100kB")
    own = [cache_folder() / name for name in ("embeddings/mine.npy", "stages/results.zip")]
    for path in own:
        path.parent.mkdir()
        path.write_bytes(bytes(90_000))
    cache.cached(lambda: "f" * 32, lambda: np.zeros(10_000))
    cli("cache", "--clear")
    assert sorted(path for path in cache_folder().rglob("*") if path.is_file()) == own


def test_clearing_keeps_corpora(run, cli):
    run()
    kept = cache_folder() / "corpora" / "file"
    kept.parent.mkdir()
    kept.write_text("slow to fetch")
    assert str(cache_folder()) in cli("cache", "--clear").out
    assert not entries() and kept.exists()

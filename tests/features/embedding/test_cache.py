import numpy as np
import pytest

from seqsvm.core.files import cache_folder
from seqsvm.core.threads import in_threads
from seqsvm.features.embedding.cache import VectorCache


def store(text, vector, recipe="recipe"):
    with VectorCache(recipe) as cache:
        cache.add(text, np.array(vector, np.float32))


def stored(texts, recipe="recipe"):
    return {text: vector.tolist() for text, vector in VectorCache(recipe).read(texts)}


def entries():
    return list((cache_folder() / "embeddings").glob("*"))


def test_vectors_are_found_by_recipe_and_item():
    store("a", [1, 2])
    store("b", [3, 4])
    store("a", [5, 6], "another")
    assert stored(["b", "c", "a"]) == {"a": [1, 2], "b": [3, 4]}
    assert stored(["a", "b"], "another") == {"a": [5, 6]}


@pytest.mark.parametrize(
    "damage", [lambda b: b[:100], lambda b: b.replace(np.float32(7).tobytes(), np.float32(8).tobytes())]
)
def test_damage_loses_only_time(damage):
    store("a", [7, 7])
    (entry,) = entries()
    entry.write_bytes(damage(entry.read_bytes()))
    store("b", [0, 1])
    assert stored(["a", "b"]) == {"b": [0, 1]}
    store("a", [7, 7])
    assert stored(["a", "b"]) == {"a": [7, 7], "b": [0, 1]}


def test_the_oldest_vectors_go_at_the_size_limit(monkeypatch):
    monkeypatch.setenv("SEQSVM_CACHE_SIZE", "100kB")
    texts = [str(number) for number in range(12)]
    for text in texts:
        store(text, np.ones(5000))
    assert set(stored(texts)) == set(texts[-4:])
    assert sum(entry.stat().st_size for entry in entries()) < 100_000


def test_many_small_writers_lose_nothing_and_leave_few_files():
    texts = [str(number) for number in range(60)]
    in_threads(lambda text: store(text, [float(text)]), texts)
    store("last", [0])
    assert stored(texts) == {text: [float(text)] for text in texts}
    assert len(entries()) <= 16


def test_a_long_job_writes_before_it_ends():
    with VectorCache("recipe") as cache:
        for number in range(5):
            cache.add(str(number), np.zeros(2**18, np.float32))
        assert sorted(text for text, _ in VectorCache("recipe").read(list("01234"))) == list("0123")


def test_an_unusable_cache_folder_fails_nothing():
    (cache_folder() / "embeddings").write_text("in the way")
    store("a", [1])
    assert stored(["a"]) == {}

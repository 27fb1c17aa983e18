import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec

import numpy as np
import pytest
import yaml

import seqsvm
from seqsvm.core.errors import Error
from seqsvm.core.files import cache_folder, use_cache
from seqsvm.core.threads import in_threads
from seqsvm.features.embedding import cache as embedding_cache
from seqsvm.features.embedding import hub
from seqsvm.features.embedding.cache import VectorCache
from seqsvm.features.embedding.stage import Embedding

ESM, MINILM = "facebook/esm2_t6_8M_UR50D", "sentence-transformers/all-MiniLM-L6-v2"
RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
PROTEINS = ["".join(np.random.default_rng(n).choice(list(RESIDUES), n)) for n in (3, 11, 30, 11, 24)]


@pytest.fixture(scope="module")
def transformers(need):
    need(find_spec("torch") and find_spec("transformers"), "needs the embeddings extra")
    import transformers

    return transformers


@pytest.fixture(scope="module")
def tiny(transformers, tmp_path_factory):
    """A small ESM with random weights, which reads 30 residues at once."""
    folder = tmp_path_factory.mktemp("tiny")
    tokens = ["<cls>", "<pad>", "<eos>", "<unk>", *RESIDUES, "X", "<mask>"]
    (folder / "vocab.txt").write_text("\n".join(tokens))
    transformers.EsmTokenizer(str(folder / "vocab.txt")).save_pretrained(folder)
    transformers.set_seed(0)
    config = transformers.EsmConfig(
        vocab_size=len(tokens), pad_token_id=1, mask_token_id=len(tokens) - 1, hidden_size=16,
        num_hidden_layers=1, num_attention_heads=2, intermediate_size=32, max_position_embeddings=34,
        position_embedding_type="rotary", initializer_range=0.5,
    )  # fmt: skip
    transformers.EsmModel(config).save_pretrained(folder)
    return Embedding(model=str(folder), alphabet="protein")


@pytest.fixture
def computed(transformers, monkeypatch):
    """The texts that reach the network."""
    from seqsvm.features.embedding.torch_encoder import Network

    seen, embed = [], Network.embed
    monkeypatch.setattr(
        Network, "embed", lambda me, texts, *a, **k: seen.extend(texts) or embed(me, texts, *a, **k)
    )
    return seen


def token_vectors(transformers, folder, texts):
    """One text at a time, with no padding, straight from transformers."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder)
    return [
        model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].detach().numpy() for text in texts
    ]


def published(need, name, **settings):
    stage = Embedding(model=name, **settings)
    try:
        return stage, stage.fit(), hub.locate(name, None)[0]
    except Error as error:
        need(False, f"needs {name}: {error}")


def test_esm_gives_the_mean_over_residues(transformers, need):
    stage, state, folder = published(need, ESM, alphabet="protein")
    assert (state.model, state.revision, state.window, state.size) == (ESM, folder.name, 1024, 320)
    state.check()
    expected = [states[1:-1].mean(axis=0) for states in token_vectors(transformers, folder, PROTEINS)]
    np.testing.assert_allclose(stage.apply(state, PROTEINS), expected, atol=2e-5)


def test_minilm_pools_as_it_was_trained_and_reads_to_the_end(transformers, need):
    stage, state, folder = published(need, MINILM)
    assert (state.window, state.size) == (256, 384)
    texts = ["Wheat exports rose.", "Shipments of grain went up\nlast week.", "The café is shut."]
    vectors = stage.apply(state, texts)
    expected = [states.mean(axis=0) for states in token_vectors(transformers, folder, texts)]
    np.testing.assert_allclose(vectors, expected, atol=2e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2]
    endings = stage.apply(state, ["the " * 600 + "wheat", "the " * 600 + "gold"])
    assert np.abs(endings[0] - endings[1]).max() > 1e-3


def test_a_long_item_is_pooled_over_equal_windows(transformers, tiny):
    protein = "".join(PROTEINS)
    assert len(protein) == 79
    parts = token_vectors(transformers, tiny.model, [protein[:26], protein[26:52], protein[52:]])
    expected = np.concatenate([states[1:-1] for states in parts]).mean(axis=0)
    np.testing.assert_allclose(tiny.fit_apply([protein])[1][0], expected, atol=1e-5)


def test_vectors_do_not_depend_on_the_batch(tiny):
    with use_cache(False):
        state, together = tiny.fit_apply(PROTEINS)
        apart = in_threads(lambda protein: tiny.apply(state, [protein])[0], PROTEINS)
    np.testing.assert_allclose(together, apart, atol=1e-5)
    assert not (cache_folder() / "embeddings").exists()


def test_sequences_are_cleaned_and_empty_ones_are_zero(tiny, computed):
    _, vectors = tiny.fit_apply(["MKVL", "mk--vl*", "", "--"])
    assert computed == ["MKVL"]
    assert np.array_equal(vectors[0], vectors[1])
    assert vectors.any(axis=1).tolist() == [True, True, False, False]


def test_only_new_items_are_computed(tiny, computed):
    state, first = tiny.fit_apply(PROTEINS[:3])
    computed.clear()
    assert np.array_equal(tiny.apply(state, [*PROTEINS[:3], "MKV"])[:3], first)
    assert computed == ["MKV"]
    tiny.replace(window=16).fit_apply(["MKV"])
    assert computed == ["MKV", "MKV"]


def test_an_interrupted_run_carries_on(tiny, computed, monkeypatch):
    def write_then_stop(cache, vectors):
        write(cache, vectors)
        raise KeyboardInterrupt

    write = VectorCache.write
    monkeypatch.setattr("seqsvm.features.embedding.torch_encoder._TOKENS_PER_THREAD", 0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(VectorCache, "write", write_then_stop)
        tiny.fit_apply(PROTEINS)
    computed.clear()
    tiny.fit_apply(PROTEINS)
    assert set(computed) == set(PROTEINS) - {max(PROTEINS, key=len)}


def test_a_folder_that_changed_or_went_is_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny.model, tmp_path / "copy")
    stage = tiny.replace(model=str(folder))
    state = stage.fit()
    assert stage.fingerprint() == state.revision == tiny.fingerprint()
    with (folder / "config.json").open("a") as config:
        config.write("\n")
    with pytest.raises(Error, match="have changed"):
        stage.apply(state, ["MKV"])
    shutil.rmtree(folder)
    with pytest.raises(Error, match="is gone"):
        stage.apply(state, ["MKV"])
    assert tiny.apply(state, ["MKV"]).any()  # the same files, elsewhere


def test_a_saved_mixture_gives_the_runs_scores_in_a_new_process(tiny, cli, tmp_path):
    random = np.random.default_rng(0)
    for name in ("train", "test"):
        records = (
            f">{name}{n} {'ab'[n % 2]}\n{''.join(random.choice(list(RESIDUES), 45))}\n" for n in range(12)
        )
        (tmp_path / f"{name}.fasta").write_text("".join(records))
    shutil.copytree(tiny.model, tmp_path / "network")
    (tmp_path / "mixed.yaml").write_text("""
        data: {train: train.fasta, test: test.fasta, labels: {from: header, pattern: ' (.)'}}
        features: {embedded: {type: embedding, model: ./network}}
        kernels:
          rbf: {type: rbf, input: embedded}
          pairs: {type: spectrum, k: 2}
          both: {type: sum, input: [rbf, pairs]}
        models: {svm: {type: svm, input: both}}
    """)
    cli("run", "mixed.yaml", "--out", "run")
    assert "at revision" in cli("inspect", "run/models/svm.seqsvm").out
    (tmp_path / "network").rename(tmp_path / "moved")
    command = [sys.executable, "-m", "seqsvm", "predict", "run/models/svm.seqsvm", "test.fasta", "--no-cache"]
    command += ["--format", "jsonl", "--set", "features.embedded.model=./moved"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    expected = np.loadtxt("run/scores/svm.tsv", delimiter="\t", skiprows=1, usecols=(4, 5))
    np.testing.assert_allclose(
        [list(json.loads(line)["scores"].values()) for line in lines], expected, atol=1e-4
    )


def test_pickled_weights_are_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny.model, tmp_path / "copy")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(Error, match="safetensors"):
        Embedding(model=str(folder)).fit()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}, "code of its own"),
        ({"emb_layer_norm_before": True}, "incomplete"),
        ({"intermediate_size": 64}, "do not have the shapes"),
    ],
)
def test_a_model_with_its_own_code_or_missing_weights_is_refused(tiny, tmp_path, change, message):
    folder = shutil.copytree(tiny.model, tmp_path / "copy")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | change))
    with pytest.raises(Error, match=message):
        tiny.replace(model=str(folder)).fit_apply(["MKV"])
    assert not (tmp_path / "ran").exists()


def test_too_wide_a_window_is_refused(tiny):
    with pytest.raises(Error, match="at most 32 tokens"):
        tiny.replace(window=33).fit()


def test_the_wrong_kind_of_data_gets_a_warning(tiny):
    with pytest.warns(UserWarning, match="this kind of data"):
        tiny.replace(alphabet="text").fit_apply(["plain words " * 20])


def test_without_the_extra_the_error_gives_the_command(monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    with pytest.raises(Error, match=r'pip install "\.\[embeddings\]"'):
        Embedding(model=ESM).in_pipeline("protein", 0)


def stored(cache, texts):
    return {text: vector.tolist() for text, vector in cache.read(texts)}


def test_damage_to_the_cache_loses_only_time():
    cache, path = VectorCache("recipe"), cache_folder() / "embeddings" / "vectors.sqlite"
    cache.write({"a": np.ones(2), "b": np.zeros(2)})
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE vectors SET vector = x'0102030405060708' WHERE rowid = 1")
    assert stored(cache, ["a", "b"]) == {"b": [0, 0]}
    path.write_bytes(b"not a database" * 100)
    assert stored(cache, ["b"]) == {}
    cache.write({"a": np.ones(2)})
    assert stored(cache, ["a", "b"]) == {"a": [1, 1]}


def test_the_cache_drops_its_oldest_vectors(monkeypatch):
    monkeypatch.setattr(embedding_cache, "_MOST_BYTES", 100_000)
    cache, texts = VectorCache("recipe"), [str(number) for number in range(300)]
    for text in texts:
        cache.write({text: np.ones(300)})
    kept = stored(cache, texts)
    assert set(kept) == set(texts[-len(kept) :])
    assert 30 < len(kept) < 100
    assert (cache_folder() / "embeddings" / "vectors.sqlite").stat().st_size < 120_000


def test_two_writers_share_the_cache():
    texts = [str(number) for number in range(40)]
    in_threads(lambda text: VectorCache("recipe").write({text: np.array([float(text)])}), texts)
    assert stored(VectorCache("recipe"), texts) == {text: [float(text)] for text in texts}


def test_an_unusable_cache_folder_is_only_a_warning():
    (cache_folder() / "embeddings").write_text("in the way")
    with pytest.warns(UserWarning, match="not being cached"):
        VectorCache("recipe").write({"a": np.ones(2)})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_config_pins_a_revision_on_the_hub(tiny, tmp_path, monkeypatch):
    snapshot = shutil.copytree(tiny.model, tmp_path / ("ab" * 20))
    monkeypatch.setattr(hub, "_snapshot", lambda model, revision: snapshot)

    def written(model, **svm):
        pipeline = {
            "data": {"train": {"content": PROTEINS, "label": list("ababa")}, "kind": "protein"},
            "features": {"vectors": {"type": "embedding", "model": model}},
            "models": {"svm": {"type": "svm", "input": "vectors", **svm}},
        }
        config = seqsvm.run(pipeline, tmp_path / "run").folder / "config.yaml"
        return yaml.safe_load(config.read_text())["features"]["vectors"]["revision"]

    assert written("lab/tiny") == "ab" * 20
    assert written("lab/tiny", tune={"vectors.model": ["lab/tiny", "lab/other"]}) is None
    assert written(tiny.model) is None

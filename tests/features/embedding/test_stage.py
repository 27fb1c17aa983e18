import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import seqsvm
from seqsvm.core.errors import Error
from seqsvm.core.files import cache_folder, use_cache
from seqsvm.core.threads import in_threads, limit_threads
from seqsvm.features import Embedding
from seqsvm.features.embedding import hub
from seqsvm.features.embedding.encoder import Embedder

ESM, MINILM = "facebook/esm2_t6_8M_UR50D", "sentence-transformers/all-MiniLM-L6-v2"
RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
PROTEINS = ["".join(np.random.default_rng(n).choice(list(RESIDUES), n)) for n in (3, 11, 30, 11, 24)]
STORED = Path(__file__).parent / "stored"


@pytest.fixture
def computed(monkeypatch):
    """The texts that reach the network."""
    seen, embed = [], Embedder.embed

    def watched(embedder, texts, *rest):
        seen.extend(texts)
        return embed(embedder, texts, *rest)

    monkeypatch.setattr(Embedder, "embed", watched)
    return seen


@pytest.fixture
def before_each_batch(transformers, monkeypatch):
    """Have a function called with the token ids of each batch that an ESM is given."""
    forward = transformers.EsmModel.forward

    def install(hook):
        def hooked(model, input_ids, **rest):
            hook(input_ids)
            return forward(model, input_ids, **rest)

        monkeypatch.setattr(transformers.EsmModel, "forward", hooked)

    return install


def token_vectors(transformers, folder, texts):
    """One text at a time, with no padding, straight from transformers."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder)
    return [
        model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].detach().numpy() for text in texts
    ]


def test_esm_gives_the_mean_over_residues(transformers, published):
    folder = published(ESM)
    state, vectors = Embedding(model=ESM, alphabet="protein").fit_apply(PROTEINS)
    assert (state.model, state.revision, state.window, state.size) == (ESM, folder.name, 1024, 320)
    state.check()
    expected = [states[1:-1].mean(axis=0) for states in token_vectors(transformers, folder, PROTEINS)]
    np.testing.assert_allclose(vectors, expected, atol=2e-5)


def test_minilm_without_scaling_is_the_mean_and_reads_to_the_end(transformers, published):
    folder, stage = published(MINILM), Embedding(model=MINILM, normalize=False)
    texts = ["Wheat exports rose.", "Shipments of grain went up\nlast week.", "The café is shut."]
    state, vectors = stage.fit_apply(texts)
    assert (state.window, state.size) == (256, 384)
    expected = [states.mean(axis=0) for states in token_vectors(transformers, folder, texts)]
    np.testing.assert_allclose(vectors, expected, atol=2e-5)
    endings = stage.apply(state, ["the " * 600 + "wheat", "the " * 600 + "gold"])
    assert np.abs(endings[0] - endings[1]).max() > 1e-3


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("name", "network"), [("text", MINILM), ("protein", ESM), ("dna", ESM)])
def test_models_of_the_first_release_keep_their_vectors(published, name, network):
    """Trained today, these would scale MiniLM's vectors, and read J as X and U as T."""
    published(network)
    expected = json.loads((STORED / "expected.json").read_text())[name]
    scores = seqsvm.load(STORED / f"{name}.seqsvm").decision_function(expected["items"])
    np.testing.assert_allclose(scores, expected["scores"], atol=1e-4)


def same_vectors(stage, first, second):
    _, vectors = stage.fit_apply([first, second])
    return np.allclose(vectors[0], vectors[1], atol=1e-5)


def test_a_residue_that_the_model_lacks_is_read_as_x(tiny):
    assert same_vectors(tiny, "MKJJOV", "MKXXXV")
    assert not same_vectors(tiny, "MKUV", "MKXV")


def test_rna_and_dna_are_read_in_the_models_own_letters(transformers, make_esm):
    for letters, read_as in ("ACGTN", "ACGTN"), ("ACGUN", "ACGUN"):
        folder = make_esm(letters)
        _, vectors = Embedding(model=folder, alphabet="dna").fit_apply(["ACGUR", "acgtn"])
        (states,) = token_vectors(transformers, folder, [read_as])
        np.testing.assert_allclose(vectors, [states[1:-1].mean(axis=0)] * 2, atol=1e-5)


def test_a_model_like_protbert_gets_spaced_residues_and_x_for_rare_ones(transformers, tmp_path):
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *RESIDUES, *"XUBZO"]
    (tmp_path / "vocab.txt").write_text("\n".join(tokens))
    transformers.BertTokenizer(str(tmp_path / "vocab.txt"), do_lower_case=False).save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(tmp_path)
    _, vectors = Embedding(model=str(tmp_path), alphabet="protein").fit_apply(["MKUZOBV"])
    (states,) = token_vectors(transformers, tmp_path, ["M K X X X X V"])
    np.testing.assert_allclose(vectors[0], states[1:-1].mean(axis=0), atol=1e-5)


@pytest.mark.parametrize("saved_as", ["T5EncoderModel", "T5ForConditionalGeneration"])
def test_t5_is_read_by_its_encoder(transformers, tiny, tmp_path, saved_as):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny.model)
    tokenizer.save_pretrained(tmp_path)
    config = transformers.T5Config(vocab_size=len(tokenizer), d_model=8, d_kv=4, d_ff=8, num_layers=1)
    network = getattr(transformers, saved_as)(config).eval()
    network.save_pretrained(tmp_path)
    _, vectors = tiny.replace(model=str(tmp_path)).fit_apply(PROTEINS)
    for protein, vector in zip(PROTEINS, vectors, strict=True):
        states = network.encoder(**tokenizer(protein, return_tensors="pt")).last_hidden_state[0]
        np.testing.assert_allclose(vector, states[1:-1].mean(axis=0).detach(), atol=1e-5)


def test_pytorch_takes_our_threads_and_gets_its_own_back(tiny, before_each_batch):
    import torch

    own, seen = torch.get_num_threads(), []
    before_each_batch(lambda _: seen.append(torch.get_num_threads()))
    with limit_threads(own + 1):
        tiny.fit_apply(PROTEINS)
    assert (set(seen), torch.get_num_threads()) == ({own + 1}, own)


@pytest.mark.parametrize(
    "message", ["MPS backend out of memory (MPS allocated: 9 GB)", "Invalid buffer size: 20.00 GB"]
)
def test_a_batch_that_does_not_fit_on_apples_gpu_is_halved(tiny, before_each_batch, message):
    def hold_at_most(tokens):
        def check(ids):
            if ids.numel() > tokens:
                raise RuntimeError(message)

        before_each_batch(check)

    with use_cache(False):
        state, expected = tiny.fit_apply(PROTEINS)
        hold_at_most(40)
        np.testing.assert_allclose(tiny.apply(state, PROTEINS), expected, atol=1e-5)
        hold_at_most(20)
        with pytest.raises(Error, match=r"runs out of memory on 32 tokens.*lower window"):
            tiny.apply(state, PROTEINS)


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
    tiny.replace(prefix="A").fit_apply(["MKV"])
    assert computed == ["MKV"] * 3
    _, scaled = tiny.replace(normalize=True).fit_apply(PROTEINS[:3])
    assert computed == ["MKV"] * 3
    np.testing.assert_allclose(scaled, first / np.linalg.norm(first, axis=1, keepdims=True), atol=1e-6)


def test_an_interrupted_run_carries_on(tiny, computed, before_each_batch):
    def stop_at_the_shortest(ids):
        if len(ids) > 1:
            raise MemoryError  # which makes each protein a batch
        if ids.numel() == 5:
            raise KeyboardInterrupt

    before_each_batch(stop_at_the_shortest)
    with pytest.raises(KeyboardInterrupt):
        tiny.fit_apply(PROTEINS)
    computed.clear()
    before_each_batch(lambda _: None)
    tiny.fit_apply(PROTEINS)
    assert computed == [PROTEINS[0]]


def test_a_folder_that_changed_or_went_is_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny.model, tmp_path / "copy")
    stage = tiny.replace(model=str(folder))
    state = stage.fit()
    assert stage.fingerprint() == tiny.fingerprint()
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

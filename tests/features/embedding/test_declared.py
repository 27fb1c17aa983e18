"""Models are used as their authors declare. The oracle is sentence-transformers."""

import warnings
from importlib.util import find_spec

import numpy as np
import pytest

import seqsvm
from seqsvm.core.errors import Error
from seqsvm.features import Embedding
from tests.features.embedding.folders import FLAGS, add_dense, declare, make_bert, write

MINILM, E5 = "sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"
TEXTS = ["Wheat exports rose.", "Shipments of grain went up\nlast week.", "The café is shut.", "OK"]


@pytest.fixture(scope="module")
def peer(transformers, need):
    need(find_spec("sentence_transformers"), "needs sentence-transformers")
    from sentence_transformers import SentenceTransformer

    return lambda folder: SentenceTransformer(str(folder), device="cpu", local_files_only=True)


@pytest.fixture
def bert(transformers, tmp_path):
    return make_bert(tmp_path / "bert")


def vectors(model, texts=TEXTS, **settings):
    return Embedding(model=str(model), **settings).fit_apply(texts)[1]


def assert_same(ours, theirs):
    print(f"largest difference: {np.abs(ours - theirs).max():.1e}")
    np.testing.assert_allclose(ours, theirs, atol=1e-5, rtol=1e-5)


def test_minilm(peer, published):
    expected = peer(published(MINILM)).encode(TEXTS)
    assert_same(vectors(MINILM), expected)


def test_e5_with_its_prefix(peer, published):
    expected = peer(published(E5)).encode([f"query: {text}" for text in TEXTS])
    assert_same(vectors(E5, prefix="query: "), expected)


def test_e5_without_its_prefix_gets_a_warning(published):
    published(E5)
    with pytest.warns(UserWarning, match='set prefix: "query: "'):
        Embedding(model=E5).fit()
    with warnings.catch_warnings(action="error"):
        Embedding(model=E5, prefix="").fit()


def test_minilms_network_when_it_declares_cls_pooling(peer, published, tmp_path):
    for path in published(MINILM).glob("*.*"):
        if path.name != "modules.json":
            (tmp_path / path.name).write_bytes(path.read_bytes())
    declare(tmp_path, "Normalize", flags=["cls_token"], size=384)
    assert_same(vectors(tmp_path), peer(tmp_path).encode(TEXTS))


@pytest.mark.parametrize("flags", [*([flag] for flag in FLAGS), FLAGS[:3]], ids="+".join)
@pytest.mark.parametrize("include_prompt", [True, False])
def test_every_pooling_with_a_default_prompt(peer, bert, flags, include_prompt):
    declare(bert, flags=flags, include_prompt=include_prompt)
    prompts = {"prompts": {"query": "Find: ", "other": "no: "}, "default_prompt_name": "query"}
    write(bert / "config_sentence_transformers.json", prompts)
    assert_same(vectors(bert), peer(bert).encode(TEXTS))


def test_the_files_that_sentence_transformers_writes_today(peer, bert, tmp_path):
    declare(bert, "Normalize", flags=["cls_token", "max_tokens"])
    peer(bert).save(str(tmp_path / "saved"), create_model_card=False)
    assert_same(vectors(tmp_path / "saved"), peer(tmp_path / "saved").encode(TEXTS))


def test_the_prefix_setting_replaces_the_default_prompt(peer, bert):
    declare(bert)
    write(bert / "config_sentence_transformers.json", {"prompts": {"a": "no: "}, "default_prompt_name": "a"})
    for prefix in "", "mine: ":
        assert_same(vectors(bert, prefix=prefix), peer(bert).encode(TEXTS, prompt=prefix))


def test_dense_layers(peer, bert):
    declare(bert, "Dense", "Dense", "Normalize")
    add_dense(bert, 2, 8, 5, "torch.nn.modules.activation.Tanh")
    add_dense(bert, 3, 5, 3, "torch.nn.modules.linear.Identity")
    ours = vectors(bert, ["", *TEXTS])
    assert_same(ours[1:], peer(bert).encode(TEXTS))
    assert not ours[0].any()


def test_a_saved_model_keeps_the_usage_that_it_was_trained_with(bert, tmp_path):
    declare(bert, "Dense", flags=["cls_token"])
    add_dense(bert, 2, 8, 5, "torch.nn.modules.activation.Tanh")
    pipeline = {
        "data": {
            "train": {"content": TEXTS, "label": list("abab")},
            "test": {"content": TEXTS[:1], "label": ["a"]},
        },
        "features": {"vectors": {"type": "embedding", "model": str(bert), "prefix": "say: "}},
        "models": {"svm": {"type": "svm", "input": "vectors"}},
    }
    with warnings.catch_warnings(action="ignore"):
        model = seqsvm.run(pipeline).models["svm"]
    expected = model.decision_function(TEXTS)
    model.save(tmp_path / "svm.seqsvm")
    stage = Embedding(model=str(bert))
    before = stage.fingerprint()
    declare(bert, "Dense", flags=["max_tokens"])
    assert stage.fingerprint() != before  # so a new run does not reuse the old features
    np.testing.assert_allclose(
        seqsvm.load(tmp_path / "svm.seqsvm").decision_function(TEXTS), expected, atol=1e-5
    )


@pytest.mark.parametrize(("flag", "combine"), [("cls_token", np.mean), ("max_tokens", np.max)])
def test_each_window_of_a_long_item_gets_the_prefix(peer, bert, flag, combine):
    declare(bert, flags=[flag])
    halves = peer(bert).encode(["a b c d", "e f g h"], prompt="q: ")
    assert_same(vectors(bert, ["a b c d e f g h"], prefix="q: ", window=8)[0], combine(halves, axis=0))


def test_a_prefix_that_fills_the_window_is_refused(bert):
    with pytest.raises(Error, match="prefix fills the window"):
        vectors(bert, prefix="too long: ", window=8)


@pytest.mark.parametrize("kind", ["LayerNorm", "Dense"])
def test_a_step_that_we_cannot_take_gets_a_warning(bert, kind):
    declare(bert, kind)
    with pytest.warns(UserWarning, match=f"declares a {kind} step"):
        Embedding(model=str(bert)).fit()


def test_an_unknown_pooling_is_refused(bert):
    declare(bert, pooling_mode="median")
    with pytest.raises(Error, match="pooling_mode"):
        Embedding(model=str(bert)).fit()

from importlib.util import find_spec

import pytest

from seqsvm.core.errors import Error
from seqsvm.features import Embedding
from seqsvm.features.embedding import hub


@pytest.fixture(scope="session")
def transformers(need):
    need(find_spec("torch") and find_spec("transformers"), "needs the embeddings extra")
    import transformers

    return transformers


@pytest.fixture(scope="session")
def published(transformers, need):
    """The folder of a model on the hub, by name."""

    def published(name):
        try:
            return hub.locate(name, None)[0]
        except Error as error:
            need(False, f"needs {name}: {error}")

    return published


@pytest.fixture(scope="session")
def make_esm(transformers, tmp_path_factory):
    """The folder of a small ESM with random weights, which knows these letters and reads 30 at once."""

    def make_esm(letters):
        folder = tmp_path_factory.mktemp("tiny")
        tokens = ["<cls>", "<pad>", "<eos>", "<unk>", *letters, "<mask>"]
        (folder / "vocab.txt").write_text("\n".join(tokens))
        transformers.EsmTokenizer(str(folder / "vocab.txt")).save_pretrained(folder)
        transformers.set_seed(0)
        config = transformers.EsmConfig(
            vocab_size=len(tokens), pad_token_id=1, mask_token_id=len(tokens) - 1, hidden_size=16,
            num_hidden_layers=1, num_attention_heads=2, intermediate_size=32, max_position_embeddings=34,
            position_embedding_type="rotary", initializer_range=0.5,
        )  # fmt: skip
        transformers.EsmModel(config).save_pretrained(folder)
        return str(folder)

    return make_esm


@pytest.fixture(scope="session")
def tiny(make_esm):
    return Embedding(model=make_esm("ACDEFGHIKLMNPQRSTVWYXU"), alphabet="protein")

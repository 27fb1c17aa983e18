"""Writes the folders of small sentence-transformers models."""

import json
from string import ascii_lowercase

import numpy as np

FLAGS = ["cls_token", "max_tokens", "mean_tokens", "mean_sqrt_len_tokens", "weightedmean_tokens", "lasttoken"]


def write(path, contents):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(contents))


def declare(folder, *later_steps, flags=("mean_tokens",), size=8, **pooling):
    """Write the files that list a model's steps."""
    steps = list(enumerate(["Transformer", "Pooling", *later_steps]))
    modules = [
        {
            "idx": n,
            "name": str(n),
            "path": f"{n}_{kind}" if n else "",
            "type": f"sentence_transformers.models.{kind}",
        }
        for n, kind in steps
    ]
    write(folder / "modules.json", modules)
    pooling |= {f"pooling_mode_{flag}": flag in flags for flag in FLAGS}
    write(folder / "1_Pooling/config.json", {"word_embedding_dimension": size, **pooling})


def make_bert(folder):
    """The folder of a small BERT with random weights, whose tokens are lower-case letters."""
    import transformers

    folder.mkdir()
    letters = [*ascii_lowercase, *(f"##{letter}" for letter in ascii_lowercase), *"é.:", "##é"]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    (folder / "vocab.txt").write_text("\n".join(tokens), encoding="utf-8")
    transformers.BertTokenizer(str(folder / "vocab.txt"), do_lower_case=False).save_pretrained(folder)
    transformers.set_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(tokens), hidden_size=8, num_hidden_layers=1, num_attention_heads=2,
        intermediate_size=8, initializer_range=0.5,
    )  # fmt: skip
    transformers.BertModel(config).save_pretrained(folder)
    write(folder / "sentence_bert_config.json", {"max_seq_length": 64, "do_lower_case": True})
    return folder


def add_dense(folder, number, inputs, outputs, activation):
    from safetensors.numpy import save_file

    config = {"in_features": inputs, "out_features": outputs, "bias": True, "activation_function": activation}
    write(folder / f"{number}_Dense/config.json", config)
    random = np.random.default_rng(number)
    weights, bias = (random.standard_normal(shape, np.float32) / 3 for shape in [(outputs, inputs), outputs])
    save_file({"linear.weight": weights, "linear.bias": bias}, folder / f"{number}_Dense/model.safetensors")

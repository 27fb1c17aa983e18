"""Small trained models, on generated data with a known answer."""

import warnings

import numpy as np

import seqsvm
from seqsvm.core.items import Items
from seqsvm.explain import explanations
from tests.data.reading import as_items

MOTIFS = {"bound": "WCHMWC", "cut": "YFNQYP", "free": ""}
TOPICS = {"grain": "wheat", "metal": "copper", "oil": "crude"}
_FILLER = [
    first + second for first in ("ba", "lo", "mi", "su", "te") for second in ("n", "rk", "st", "ve", "x")
]


def proteins(count=150, seed=0):
    """Random proteins, each with its class's motif somewhere."""
    generator, labels, sequences = np.random.default_rng(seed), list(MOTIFS) * (count // 3), []
    for label in labels:
        background = "".join(generator.choice(list("ACDEFGHIKLMNPQRSTVWY"), 50))
        at = generator.integers(50)
        sequences.append(background[:at] + MOTIFS[label] + background[at:])
    return sequences, labels


def documents(count=90, seed=0):
    generator, labels = np.random.default_rng(seed), list(TOPICS) * (count // 3)
    texts = [
        " ".join(generator.permutation([*generator.choice(_FILLER, 8), TOPICS[label]])) for label in labels
    ]
    return texts, labels


def trained(content, labels, model, *, features=None, kernels=None, **data):
    pipeline = {
        "data": {"train": {"content": content, "label": labels}, **data},
        "features": features or {},
        "kernels": kernels or {},
        "models": {"model": model},
        "evaluation": {"folds": 2},
    }
    with warnings.catch_warnings(action="ignore"):
        return seqsvm.run(pipeline).models["model"]


def word_model(texts=None, labels=None, **model):
    return trained(
        *((texts, labels) if texts else documents()),
        {"type": "svm", "input": "linear", **model},
        features={"counts": {"type": "words"}, "tfidf": {"type": "tfidf", "input": "counts"}},
        kernels={"linear": {"type": "linear", "input": "tfidf"}},
    )


def protein_model(kernel, **model):
    return trained(*proteins(), {"type": "svm", "input": "kernel", **model}, kernels={"kernel": kernel})


def explain_items(model, items, category=None, top=10):
    predictor = model._predictor
    items = items if isinstance(items, Items) else as_items(items, predictor.reading)
    return list(explanations.item_explainer(predictor, category, top)(items))


def explain_model(model, top=10, category=None):
    return explanations.explain_model(model._predictor, top, category)

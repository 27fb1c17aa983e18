from dataclasses import replace

import numpy as np
import pytest

import seqsvm
from seqsvm import Model
from tests.explain.models import (
    MOTIFS,
    TOPICS,
    documents,
    explain_items,
    explain_model,
    protein_model,
    proteins,
    trained,
    word_model,
)

FEATURES = {
    "counts": {"type": "words", "ngrams": 2},
    "tfidf": {"type": "tfidf", "input": "counts"},
    "centred": {"type": "standardize", "input": "counts", "center": True},
    "grams": {"type": "kmers", "k": 3},
}
KERNELS = {
    "linear": {"type": "linear", "input": "tfidf"},
    "cosine": {"type": "cosine", "input": "counts"},
    "dense": {"type": "cosine", "input": "centred"},
    "letters": {"type": "linear", "input": "grams"},
    "spectrum": {"type": "spectrum", "k": 3},
    "substring": {"type": "substring"},
    "rbf": {"type": "rbf", "input": "linear", "sigma": 1},
    "explicit": {"type": "sum", "input": ["cosine", "spectrum"], "weights": [2, 0.5]},
    "mixed": {"type": "sum", "input": ["explicit", "rbf"]},
    "learned": {"type": "sum", "input": ["linear", "spectrum"], "weights": "auto"},
    "rescaled": {"type": "cosine", "input": "mixed"},
    "product": {"type": "product", "input": ["linear", "spectrum"]},
}
MACHINES = [
    *({"type": "svm", "input": name} for name in KERNELS),
    {"type": "svm", "input": "linear", "solver": "linear"},
    *({"type": kind, "input": "linear"} for kind in ("ridge", "glm", "knn")),
    {"type": "knn", "input": "rbf", "weights": "uniform"},
    {"type": "naive_bayes", "input": "counts"},
    {"type": "naive_bayes", "input": "counts", "select": 5},
    {"type": "naive_bayes", "input": "centred"},
    {"type": "tree", "input": "counts"},
]
NEW = ["Wheat and wheat, ban lork copper.", "crude", "", "unseen"]


def assert_adds_up(model, items):
    scores = model.decision_function(items)
    for column, category in enumerate(model.categories or [None]):
        found = explain_items(model, items, category, top=2)
        totals = [item.bias + sum(listing.total for listing in item.listings) for item in found]
        assert [item.score for item in found] == pytest.approx(scores[:, column], rel=1e-5, abs=1e-5)
        assert totals == pytest.approx(scores[:, column], rel=1e-5, abs=1e-5)


def in_form(model, collapsed):
    """The model as stored with its weights, or as it is."""
    learned = model._predictor.learned
    if collapsed and learned.collapsed is not None:
        learned = replace(learned, reference=None, reference_ids=None, weights=learned.collapsed)
    return Model(replace(model._predictor, learned=learned))


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("machine", MACHINES, ids=lambda machine: "-".join(map(str, machine.values())))
def test_contributions_and_bias_add_up_to_the_score(machine, multilabel):
    texts, labels = documents(45)
    labels = [[label, "odd"][: 1 + row % 2] for row, label in enumerate(labels)] if multilabel else labels
    model = trained(texts, labels, machine, features=FEATURES, kernels=KERNELS)
    for collapsed in (False, True):
        assert_adds_up(in_form(model, collapsed), NEW)
    if (
        machine["input"] in ("linear", "cosine", "spectrum", "explicit", "letters")
        and machine["type"] == "svm"
    ):
        (item,) = explain_items(model, NEW[:1], "grain")
        assert item.bias + item.tracks[0].values.sum() == pytest.approx(item.score, abs=1e-5)


@pytest.mark.parametrize(
    "machine",
    [{"type": "svm", "input": name} for name in ("linear", "cosine", "mixed", "rescaled")]
    + [{"type": kind, "input": "counts"} for kind in ("naive_bayes", "tree")],
    ids=lambda machine: "-".join(machine.values()),
)
def test_each_topics_word_is_heaviest(machine):
    model = trained(*documents(), machine, features=FEATURES, kernels=KERNELS)
    found = explain_model(model, top=3).categories
    heaviest = {category: dict(listings[0].positive[:1]) for category, listings in found.items()}
    # A tree needs no question for the class that is left over.
    assert sum(TOPICS[category] in terms for category, terms in heaviest.items()) >= 3 - (
        machine["type"] == "tree"
    )


def test_a_words_weight_is_the_score_of_that_word_alone():
    model = word_model()
    (listing,) = explain_model(model, category="grain").categories["grain"]
    words, weights = zip(*listing.positive, *listing.negative, strict=True)
    scores = model.decision_function([*words, ""])[:, 0]
    assert weights == pytest.approx(scores[:-1] - scores[-1], abs=1e-6)
    assert {word for word, _ in listing.negative[:2]} == {"copper", "crude"}


def test_naive_bayes_weights_are_log_likelihood_ratios():
    texts = ["aa aa bb", "aa aa bb", "bb", "bb", "bb cc", "bb cc"]
    model = trained(
        texts, list("xxyyzz"), {"type": "naive_bayes", "input": "w"}, features={"w": {"type": "words"}}
    )
    (listing,) = explain_model(model, category="x").categories["x"]
    assert listing.positive == [("aa", pytest.approx(np.log(5 / 9 / np.mean([1 / 5, 1 / 7]))))]


@pytest.mark.parametrize(
    "kernel",
    [
        {"type": "spectrum", "k": 3},
        {"type": "mismatch", "k": 5, "m": 1},
        {"type": "gappy_pair", "max_distance": 4},
    ],
    ids=lambda kernel: kernel["type"],
)
@pytest.mark.parametrize("collapsed", [False, True])
def test_a_planted_motif_comes_out_on_top_at_its_own_positions(kernel, collapsed):
    model, motif = in_form(protein_model(kernel), collapsed), MOTIFS["bound"]
    (listing,) = explain_model(model, top=2).categories["bound"]
    for kmer, _ in listing.positive:
        assert any(
            all(a in (".", b) for a, b in zip(kmer, motif[at:] + "?" * 6, strict=False)) for at in range(6)
        )

    background = proteins(3, seed=1)[0][2].lower()
    sequence = f"{background[:10]}--{background[10:20]}{motif}{background[20:]}*"
    (item,) = explain_items(model, [sequence])
    (track,) = item.tracks
    assert (item.category, track.text) == ("bound", sequence)
    assert set(np.argsort(-track.values)[:6]) == set(range(22, 28))
    assert not track.values[[10, 11, -1]].any()
    assert motif in item.listings[0].positive[0][0]
    assert item.bias + track.values.sum() == pytest.approx(item.score, abs=1e-6)


def test_a_kernel_without_features_shows_its_support_vectors():
    sequences, labels = proteins()
    model = protein_model({"type": "substring", "min_length": 3})
    (item,) = explain_items(model, sequences[:1])
    assert (item.tracks, item.listings[0].unit) == ([], "support vectors")
    assert item.listings[0].positive[0][0].startswith(f"1: {sequences[0][:20]}")
    assert item.unplaced == pytest.approx(item.score - item.bias, abs=1e-5)
    (listing,) = explain_model(model).categories["cut"]
    assert {labels[int(name.split(":")[0]) - 1] for name, _ in listing.positive} == {"cut"}


def test_one_vs_one_is_explained_by_pair():
    model = word_model(multiclass="ovo")
    assert list(explain_model(model).categories) == ["grain vs metal", "grain vs oil", "metal vs oil"]
    (listing,) = explain_model(model, category="oil").categories["oil vs grain"]
    assert (listing.positive[0][0], listing.negative[0][0]) == ("crude", "wheat")
    (item,) = explain_items(model, ["crude crude crude copper"])
    assert (item.labels, item.category) == (["oil"], "oil vs metal")
    assert 0 < item.score == pytest.approx(item.bias + item.tracks[0].values.sum(), abs=1e-6)


def test_fields_are_coloured_apart_whichever_stage_read_them():
    texts, labels = documents()
    pipeline = {
        "data": {
            "train": {"title": [TOPICS[label] for label in labels], "body": texts, "label": labels},
            "columns": {"content": {"title": "title", "body": "body"}, "label": "label"},
        },
        "features": {"all": {"type": "words"}},
        "kernels": {
            "words": {"type": "cosine", "input": "all"},
            "title": {"type": "spectrum", "field": "title"},
            "both": {"type": "sum", "input": ["words", "title"]},
        },
        "models": {"svm": {"type": "svm", "input": "both"}},
        "evaluation": {"folds": 2},
    }
    (item,) = explain_items(seqsvm.run(pipeline).models["svm"], [{"title": "?? wheat", "body": "new wheat"}])
    assert [np.flatnonzero(track.values).tolist() for track in item.tracks] == [
        [3, 4, 5, 6, 7],
        [4, 5, 6, 7, 8],
    ]
    assert item.unplaced == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "machine",
    [
        {"type": "svr", "input": "linear"},
        {"type": "rvm", "input": "rbf"},
        {"type": "glm", "input": "rbf", "grid": 2},
        {"type": "tree"},
    ],
    ids=lambda machine: machine["type"],
)
def test_regression_on_vectors(machine):
    points = np.random.default_rng(0).normal(size=(60, 3))
    kernels = {"linear": {"type": "linear"}, "rbf": {"type": "rbf", "sigma": 2}}
    model = trained(points, points @ [0, 2, -1], machine, kernels=kernels, task="regression")
    assert_adds_up(model, points[:3] + 0.1)
    (listing,) = explain_model(model).categories["value"]
    if listing.unit == "columns":
        assert (listing.positive[0][0], listing.negative[0][0]) == ("column 2", "column 3")


def test_clusters_are_explained_by_their_medoids():
    texts, labels = documents(30)
    machine = {"type": "kmedoids", "input": "spectrum", "k": 2}
    model = trained(texts, labels, machine, kernels={"spectrum": KERNELS["spectrum"]}, task="clustering")
    assert_adds_up(model, NEW)
    for column, (listing,) in enumerate(explain_model(model).categories.values()):
        medoid = texts[int(listing.positive[0][0].split(":")[0]) - 1]
        assert model.decision_function([medoid])[0, column] == pytest.approx(0, abs=1e-5)


def test_what_cannot_be_explained_is_said():
    with pytest.raises(seqsvm.Error, match="no category named grian; did you mean grain"):
        explain_model(word_model(), category="grian")
    with pytest.raises(seqsvm.Error, match="give it items"):
        explain_model(word_model(type="knn"))


def test_wheat_tops_wheat_on_reuters(corpus):
    corpus("reuters21578")
    others = {f"models.{name}": None for name in ("nb", "tree", "knn", "svm-c05", "svm-rbf")}
    model = seqsvm.run("reuters", overrides=others | {"kernels.rbf": None}).models["svm"]
    assert explain_model(model).categories["wheat"][0].positive[0][0] == "wheat"

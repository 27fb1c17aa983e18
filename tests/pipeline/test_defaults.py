from importlib.util import find_spec

import numpy as np
import pytest

import seqsvm
from seqsvm.core.progress import Listener, listening
from seqsvm.data.load import load_dataset
from seqsvm.pipeline.defaults import MOST_LETTERS
from seqsvm.pipeline.load import graph_for, load_pipeline
from tests import samples


class Notes(Listener):
    def __init__(self):
        self.said = []

    def note(self, message):
        self.said.append(message)


def sequences(letters):
    """Four sequences in two classes, with so many letters in all."""
    first = "ACGT" * (letters // 4 + 1)
    return {"content": [first[: letters - 60], "GGCA" * 5, "ACCA" * 5, "TGCA" * 5], "label": list("abab")}


def chosen(data, preset="quick", **stages):
    """The types of the stages that the SVM reads, and what the user was told."""
    pipeline = load_pipeline({"data": data, "preset": preset, **stages}, {})
    dataset = load_dataset(pipeline.data)
    with listening(listener := Notes()):
        graph = graph_for(pipeline, dataset)
    assert list(graph.notes) == listener.said
    return {node.stage.type for node in graph.nodes["svm"].walk()}, listener.said


@pytest.mark.parametrize("kind", ["protein", "dna"])
def test_much_training_sequence_gets_a_lighter_kernel(monkeypatch, kind):
    monkeypatch.setitem(MOST_LETTERS, kind, 200)
    types, (said,) = chosen({"train": sequences(200), "kind": kind})
    assert "mismatch" in types
    assert "mismatch(k=" in said and f"config {kind}," in said and "with 200 residues" in said
    types, (said,) = chosen({"train": sequences(201), "kind": kind})
    assert "mismatch" not in types
    assert f"config {kind}-large," in said and "with 201 residues" in said and "over 200" in said


def test_a_long_test_sequence_does_not_change_the_kernel():
    data = {"train": sequences(200), "kind": "dna"}
    assert chosen(data | {"test": sequences(MOST_LETTERS["dna"] + 100)}) == chosen(data)


def test_text_is_told_its_kernel_too():
    _, (said,) = chosen({"train": {"content": ["red wine", "hot tea"] * 2, "label": list("abab")}})
    assert said.startswith("The default kernel is linear(tfidf(words(")
    assert said.endswith("from the config text, because the training items are text.")


def test_the_users_own_kernel_is_not_called_a_default():
    own = {"kernel": {"type": "spectrum"}}
    assert chosen({"train": sequences(200), "kind": "dna"}, kernels=own) == ({"spectrum", "svm"}, [])


@pytest.mark.parametrize(
    ("stages", "config"),
    [
        ({}, "protein-standard"),
        ({"models": {"svm": {"C": 2}, "tree": None}}, "protein-standard"),
        ({"features": {"counts": {"k": 2}}}, "protein"),
        ({"kernels": {"mismatch": {"k": 4}}}, "protein"),
        ({"kernels": {"kernel": {"weights": "auto"}}}, "protein"),
        ({"models": {"svm": {"tune": {"pairs.max_distance": [5, 9]}}}}, "protein"),
        ({"models": {"knn": {"input": "pairs"}}}, "protein"),
        ({"preset": "standard", "kernels": {"mismatch": {"k": 4}}}, "protein-standard"),
    ],
)
def test_naming_a_stage_of_the_quick_preset_chooses_it(stages, config):
    _, (said,) = chosen({"train": samples.proteins(6)}, **{"preset": None} | stages)
    assert f"from the config {config}," in said


def test_a_preset_beside_typed_models_is_refused():
    with pytest.raises(seqsvm.Error, match="preset: it chooses the default models"):
        load_pipeline(samples.text_pipeline(samples.documents()) | {"preset": "best"}, {})


def test_variants_of_one_protein_get_candidates_of_their_own():
    parent = "MKVLAAGIVGLLLAQW"
    content = [parent[:site] + "D" + parent[site + 1 :] for site in range(16)]
    types, said = chosen({"train": {"content": content, "label": list("ab") * 8}}, "best")
    assert {"positional", "substitutions"} <= types
    assert "variants of one protein" in said[0] and "the same as standard" in said[1]


@pytest.mark.parametrize(
    ("text", "config"), [("Where is my card", "text-best"), ("Wo ist die Karte", "multilingual-best")]
)
def test_best_takes_an_encoder_for_the_language(need, text, config):
    need(find_spec("torch"), "needs the embeddings extra")
    types, (said,) = chosen({"train": {"content": [text, f"{text} 2"] * 2, "label": list("abab")}}, "best")
    assert "embedding" in types and f"config {config}," in said


@pytest.mark.parametrize(("size", "told"), [(30, True), (120, False)])
def test_with_few_labels_the_run_says_what_best_would_add(size, told):
    _, said = chosen({"train": samples.documents(size)}, "standard")
    assert any("`preset: best` is likely to add" in sentence for sentence in said) == told


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("preset", ["quick", "standard"])
@pytest.mark.parametrize(("letters", "length"), [("ACGT", 5), ("ACDEFGHIKLMNPQRSTVWY", 2)])
def test_sequences_shorter_than_the_default_k_are_learned(preset, letters, length):
    rng = np.random.default_rng(0)
    halves = list(letters[:2]), list(letters[-2:])
    content = ["".join(rng.choice(halves[n % 2], length)) for n in range(40)]
    data = {
        "train": {"content": content, "label": list("ab") * 20},
        "kind": "dna" if length == 5 else "protein",
    }
    models = seqsvm.run({"data": data, "preset": preset, "evaluation": {"folds": 2}}).metrics["models"]
    assert min(models[name]["accuracy"] for name in ("svm", "knn", "nb")) >= 0.9


@pytest.mark.parametrize("preset", ["quick", "standard"])
@pytest.mark.parametrize("columns", [50, 320, 2000, 20_000])
def test_two_clouds_a_unit_apart_are_told_apart_in_any_number_of_columns(preset, columns):
    rng = np.random.default_rng(0)
    train, test = (
        {
            "content": rng.normal(size=(size, columns)) + np.arange(size)[:, None] % 2,
            "label": np.arange(size) % 2,
        }
        for size in (60, 40)
    )
    pipeline = {
        "data": {"train": train, "test": test},
        "preset": preset,
        "models": {"nb": None, "tree": None},
    }
    assert min(model["accuracy"] for model in seqsvm.run(pipeline).metrics["models"].values()) >= 0.95


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_misspelt_word_gets_a_label_but_unknown_words_and_punctuation_do_not():
    train = samples.documents(noise=0.3)
    train["content"] = [f"{text}." for text in train["content"]]
    overrides = {"preset": "standard", "kernels.kernel.weights": [1, 1, 1]}
    model = seqsvm.run({"data": {"train": train}}, overrides=overrides).models["svm"]
    assert model.predict(["harvestt tractorr", "giraffe zebra.", ""]) == ["farm", None, None]


def test_context_columns_become_candidates(tmp_path):
    rng = np.random.default_rng(0)
    amounts = rng.uniform(0, 100, 80)
    rows = [
        f"{samples.sentence(rng, [])},{amount:.1f},{'high' if amount > 50 else 'low'}" for amount in amounts
    ]
    (tmp_path / "t.csv").write_text("\n".join(["text,amount,label", *rows]))
    data = {
        "train": tmp_path / "t.csv",
        "columns": {"content": "text", "label": "label", "context": ["amount"]},
    }
    pipeline = {"data": data, "models": dict.fromkeys(["nb", "knn", "tree"])}
    assert seqsvm.run(pipeline).metrics["models"]["svm"]["accuracy"] > 0.9
    with pytest.warns(UserWarning, match="No model reads data.columns.context"):
        assert seqsvm.run(pipeline | {"preset": "quick"}).metrics["models"]["svm"]["accuracy"] < 0.7


def test_the_latest_items_have_no_say_in_the_defaults():
    def notes(lengths):
        train = samples.proteins(50) | {"day": list(range(50))}
        train["content"] = [whole[:length] for whole, length in zip(train["content"], lengths, strict=True)]
        return chosen({"train": train, "columns": {"time": "day"}})[1]

    whole = notes([50] * 50)
    assert notes([50] * 40 + [2] * 10) == whole
    assert notes([2] * 10 + [50] * 40) != whole

import pytest

from seqsvm.core.progress import Listener, listening
from seqsvm.data.load import load_dataset
from seqsvm.pipeline.defaults import MOST_LETTERS
from seqsvm.pipeline.load import graph_for, load_pipeline


class Notes(Listener):
    def __init__(self):
        self.said = []

    def note(self, message):
        self.said.append(message)


def sequences(letters):
    """Four sequences in two classes, with so many letters in all."""
    first = "ACGT" * (letters // 4 + 1)
    return {"content": [first[: letters - 60], "GGCA" * 5, "ACCA" * 5, "TGCA" * 5], "label": list("abab")}


def chosen(data, **stages):
    """The types of the stages that the SVM reads, and what the user was told."""
    pipeline = load_pipeline({"data": data, **stages}, {})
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

import scipy.sparse

from seqsvm.data.examine import examine
from tests.data.reading import load


def test_sequences():
    content = ["MKVLAW", "mk-vlaw*", "", "MK", "MXXBLAW"]
    findings = examine(load({"content": content, "label": list("xyyyx")}, kind="protein"), shortest=3)
    assert (findings.class_sizes, findings.lengths) == ({"y": 3, "x": 2}, (0, 6, 7))
    assert findings.concerns == [
        "1 item is empty: 3.",
        "1 item is shorter than 3: 4.",
        "1 duplicate of other items: 1 = 2.",
        "In 1 set of duplicates, the labels differ.",
        "Odd residues, whose windows the counting kernels skip: X (2), B (1).",
    ]


def test_text_and_vectors():
    text = examine(load({"content": ["a b", "a c", "c d"], "label": [["x"], [], ["y"]]}), shortest=1)
    assert (text.concerns, text.unlabelled) == ([], 1)
    rows = scipy.sparse.csr_array([[1, 0], [0, 0], [1, 0]])
    vectors = examine(load({"content": rows, "label": list("xyx")}), shortest=1)
    assert (vectors.duplicates, vectors.conflicts, vectors.empty) == ((("1", "3"),), 0, ("2",))

"""New items for a saved model."""

import gzip
import tracemalloc

import pytest

from seqsvm import Error
from seqsvm.data.reading import Reading, check_reading
from seqsvm.data.stream import BATCH_ITEMS, read_batches, read_labelled
from tests.data.reading import labels, load, streamed, write, write_all

PROTEIN = Reading(kind="protein", fields=("content",))
RESIDUES = "MKVLAAGIWH" * 30
RECORDS = {
    "p.fasta": ("", f">p a kinase\n{RESIDUES}\n"),
    "p.csv": ("id,sequence\n", f"p,{RESIDUES}\n"),
    "p.jsonl": ("", f'{{"sequence": "{RESIDUES}"}}\n'),
    "p.txt": ("", f"{RESIDUES}\n"),
}


@pytest.mark.parametrize("name", RECORDS)
def test_memory_does_not_grow_with_the_input(name):
    def peak(count):
        header, record = RECORDS[name]
        write(name, gzip.compress((header + record * count).encode(), 1))
        tracemalloc.start()
        batches = read_batches([name], PROTEIN, {})
        size = len(next(batches).items)
        tracemalloc.reset_peak()
        assert size + sum(len(batch.items) for batch in batches) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(40_000) < 1.2 * peak(16_000)


def test_large_and_small_files_keep_their_order_and_numbers():
    sizes = {"a": 3, "b": 3 * BATCH_ITEMS, "c": 2}
    write_all(
        {f"d/{name}.fa": "".join(f">{name}{n}\nMKVL\n" for n in range(size)) for name, size in sizes.items()}
    )
    batches = list(read_batches(["d"], PROTEIN, {}))
    assert [name for batch in batches for name in batch.items.ids] == [
        f"{name}{n}" for name, size in sizes.items() for n in range(size)
    ]
    assert max(len(batch.items) for batch in batches) == BATCH_ITEMS
    write("t.csv", "sequence,site\n" + "".join(f"MKVL AAGIW,s{n}\n" for n in range(5000)))
    assert streamed("t.csv") == [(str(n + 1), "MKVLAAGIW") for n in range(5000)]
    kept = [
        cell for batch in read_batches(["t.csv"], PROTEIN, {}, keep=["site"]) for cell in batch.kept["site"]
    ]
    assert kept == [f"s{n}" for n in range(5000)]


def test_numeric_columns_go_by_name():
    reading = load(write("t.csv", "a,b,class\n1,2,x\n3,4,y\n")).reading
    assert next(read_batches([write("n.csv", "B;c;A\n6;0;5\n")], reading, {})).items.content().tolist() == [
        [5, 6]
    ]
    with pytest.raises(Error, match=r"n.csv lacks b, of the columns that the model was trained on"):
        next(read_batches([write("n.csv", "a,c\n5,6\n")], reading, {}))


def test_labels_are_read_as_in_training_unless_told_otherwise():
    reading = load(
        write("p.fa", ">a at=x|y\nMKVL\n>b at=y\nWWCC\n"), labels={"pattern": "at=(.*)", "separator": "|"}
    ).reading
    assert labels(read_labelled([write("n.fa", ">c at=y|x\nHHEE\n")], reading, {})) == ["x+y"]
    assert labels(read_labelled(["n.fa"], reading, {"labels": {"path": write("l.csv", "c,x\n")}})) == ["x"]
    assert labels(read_labelled([write("n.csv", "sequence,label\nHHEE,y\n")], reading, {})) == ["y"]


def test_a_model_labelled_by_a_table_asks_for_the_new_one():
    reading = load(
        write("p.fa", ">a\nMKVL\n>b\nWWCC\n"), labels={"path": write("l.csv", "a,x\nb,y\n")}
    ).reading
    with pytest.raises(Error, match=r"--set data.labels.path=FILE"):
        read_labelled(["p.fa"], reading, {})


def test_a_text_model_warns_of_sequences(warnings):
    reading = load(write("t.csv", "text,label\na b c,x\nd e f,y\n")).reading
    list(read_batches([write("p.fa", ">a\nMKVL\n")], reading, {}))
    assert warnings == ["The model is for text, but p.fa holds sequences"]


@pytest.mark.parametrize(
    "damage", [{"kind": "music"}, {"encoding": "hex"}, {"supplied": ["v"]}, {"fields": 3}]
)
def test_a_damaged_reading(damage):
    with pytest.raises(Error, match="damaged"):
        check_reading(PROTEIN.written() | damage)

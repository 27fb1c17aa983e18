"""Folders, archives and the formats that are not tables."""

import tarfile
from pathlib import Path

import pytest

from seqsvm import Error
from tests.data.reading import labels, load, rows, streamed, write, write_all, zipped

MAIL = {
    "ham/1.txt": "Lunch at the café?\nAt noon.",
    "ham/2.txt": "> you wrote\nI agree",
    "spam/3.txt": "Win, now, big",
}
ITEMS = [(name, text, name.partition("/")[0]) for name, text in MAIL.items()]
LITTER = [".DS_Store", "ham/.1.txt.swp", "ham/Thumbs.db", "ham/desktop.ini", "spam/~$3.txt", "spam/3.txt~",
          "__MACOSX/ham/._1.txt", ".git/HEAD", "README.md", "notes.txt"]  # fmt: skip


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


@pytest.mark.parametrize("form", ["mail", "mail.zip", "mail.tar.gz"])
def test_a_folder_per_class_without_its_hidden_and_system_files(form, warnings):
    files = under("mail", MAIL | dict.fromkeys(LITTER, b"\0\1\2"))
    write_all(files | {"mail.zip": zipped(files)})
    with tarfile.open("mail.tar.gz", "w:gz") as archive:
        archive.add("mail")
    assert (rows(load(form)), warnings) == (ITEMS, [])


def test_each_file_has_its_own_encoding():
    encodings = ["latin-1", "utf-16", "utf-8-sig"]
    write_all(
        {
            f"mail/{name}": text.encode(each)
            for (name, text), each in zip(MAIL.items(), encodings, strict=True)
        }
    )
    assert rows(load("mail")) == ITEMS


def test_a_file_under_two_classes_is_multilabel():
    write_all(under("mail", MAIL | {"spam/1.txt": MAIL["ham/1.txt"], "spam/2.txt": "Other words"}))
    dataset = load("mail")
    assert (dataset.target.task.name, labels(dataset)) == ("multilabel", ["ham+spam", "ham", "spam", "spam"])


def test_train_and_test_folders():
    write_all(under("mail/train", MAIL) | under("mail/test", {"spam/3.txt": "Cheap pills"}))
    dataset = load("mail")
    assert rows(dataset)[2:] == [
        ("train/spam/3.txt", "Win, now, big", "spam"),
        ("test/spam/3.txt", "Cheap pills", "spam"),
    ]
    assert dataset.splits[0].test.tolist() == [3]


def test_a_link_back_up_is_not_followed():
    write_all(under("mail", MAIL))
    Path("mail/ham/all").symlink_to("..")
    assert rows(load("mail")) == ITEMS


def test_a_fasta_file_per_class_and_side():
    names = ["kinase_train.fa", "other_train.fa", "kinase_test.fa", "other_test.fa"]
    write_all(
        {f"d/{name}": f">a{n}\nMKVLW\n>b{n}\nHHEED\n" for n, name in enumerate(names)} | {"d/x.fa.fai": "a"}
    )
    dataset = load("d")
    assert labels(dataset) == ["kinase", "kinase", "other", "other"] * 2
    assert dataset.splits[0].test.tolist() == [4, 5, 6, 7]


def test_sequences_beside_a_table_are_not_two_classes():
    write_all({"d/p.fa": ">a\nMKVLW\n>b\nHHEED\n", "d/l.csv": "id,family\na,x\nb,y\n"})
    with pytest.raises(Error, match="found no labels"):
        load("d")
    assert labels(load("d", labels={"path": "d/l.csv"})) == ["x", "y"]


def test_a_file_of_lines_per_class():
    write_all({"good.txt": "Fine by me\n\nLoved it, truly\n", "bad.txt": "Awful\nDull and long\n"})
    assert rows(load(["good.txt", "bad.txt"], labels={"from": "filename"}))[1:3] == [
        ("good.txt:2", "Loved it, truly", "good"),
        ("bad.txt:1", "Awful", "bad"),
    ]
    assert labels(load(["good.txt", "bad.txt"])) == ["good", "good", "bad", "bad"]


def test_new_text_is_an_item_per_line_or_in_a_folder_per_file():
    write("new/a.txt", "One, two\n\nThree, four\n")
    assert streamed("new/a.txt", "text") == [("1", "One, two"), ("2", ""), ("3", "Three, four")]
    whole = [("a.txt", "One, two\n\nThree, four")]
    assert streamed("new", "text") == streamed("new/a.txt", "text", format="text") == whole


NLTK = {
    "cats.txt": "test/3 grain\ntraining/1 grain ship\ntraining/2 ship\n",
    "README": "About",
    "stopwords": "a",
    "training/1": "Wheat by sea",
    "training/2": "A port",
    "test/3": "Barley",
}


@pytest.mark.parametrize("form", ["news", "news.zip"])
def test_nltk_categorised_corpus(form):
    write_all(under("news", NLTK) | {"news.zip": zipped(under("news", NLTK))})
    dataset = load(form)
    assert rows(dataset) == [
        ("training/1", "Wheat by sea", "grain+ship"),
        ("training/2", "A port", "ship"),
        ("test/3", "Barley", "grain"),
    ]
    assert dataset.splits[0].test.tolist() == [2]


def test_nltk_listing_of_a_missing_file():
    write_all(under("news", NLTK | {"cats.txt": "training/1 a\ntraining/9 b\n"}))
    with pytest.raises(Error, match=r"cats.txt:2: there is no file training/9"):
        load("news")


def test_fasttext():
    write("t.txt", "__label__a __label__b one, two\nthree four __label__b\n\n")
    assert rows(load("t.txt")) == [("1", "one, two", "a+b"), ("2", "three four", "b")]


@pytest.mark.parametrize("first", [0, 1])
def test_libsvm_agrees_with_scikit_learn(first, warnings):
    from sklearn.datasets import dump_svmlight_file

    matrix = [[0.5, 0, -2], [0, 0, 0], [0, 1e-9, 3]]
    dump_svmlight_file(matrix, [1, -1, 1], "a9a", zero_based=not first, query_id=[5, 5, 6])
    dataset = load("a9a", test=write("a9a.t", f"-1 {first}:1 99:1\n"))
    assert dataset.items.content().toarray().tolist() == [*matrix, [1, 0, 0]]
    assert (labels(dataset), dataset.groups.tolist()) == (["1", "-1", "1", "-1"], [0, 0, 1, 2])
    assert warnings[0].startswith("a9a.t:1: features outside")


@pytest.mark.parametrize("pairs", ["1:x", "1:nan", "1:1 1:2", "-1:1", "999999999999:1"])
def test_libsvm_faults_are_told_by_line(pairs):
    with pytest.raises(Error, match=r"t.libsvm:2: "):
        load(write("t.libsvm", f"1 1:1\n2 {pairs}\n"))


def story(number, side, topics, text, judged="YES"):
    listed = "".join(f"<D>{topic}</D>" for topic in topics)
    return (
        f'<REUTERS TOPICS="{judged}" LEWISSPLIT="{side}" OLDID="9" NEWID="{number}">\n'
        f"<TOPICS>{listed}</TOPICS>\n<PLACES><D>mars</D></PLACES>\n{text}\n</REUTERS>\n"
    )


SGML = (
    '<!DOCTYPE lewis SYSTEM "lewis.dtd">\n'
    + story(
        1, "TRAIN", "ab", "<TEXT>&#2;\n<TITLE>ACME &lt;A> UP</TITLE>\n<BODY>R&amp;D rose.\n&#3;</BODY></TEXT>"
    )
    + story(2, "TEST", "a", '<TEXT TYPE="BRIEF"><TITLE>ONLY A TITLE</TITLE>Blah</TEXT>')
    + story(3, "TRAIN", "", '<TEXT TYPE="UNPROC">&#2;\nA HEADLINE\nIts text\n&#3;</TEXT>')
    + story(4, "NOT-USED", "a", "<TEXT><TITLE>UNUSED</TITLE></TEXT>")
    + story(5, "TRAIN", "a", "<TEXT><TITLE>UNJUDGED</TITLE></TEXT>", judged="NO")
)


def test_reuters_sgml_gives_the_modapte_stories(block_size):
    dataset = load(write("r.sgm", SGML))
    assert rows(dataset) == [
        ("1", "ACME <A> UP\nR&D rose.", "a+b"),
        ("3", "A HEADLINE\nIts text", ""),
        ("2", "ONLY A TITLE\n", "a"),
    ]
    assert (list(dataset.items.fields), dataset.splits[0].test.tolist()) == (["title", "body"], [2])
    assert len(streamed("r.sgm", "text")) == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [(SGML[:-12], "has no </REUTERS>"), (SGML.replace("</REUTERS>", "", 1), "r.sgm:2: .* do not pair up")],
    ids=["cut", "unpaired"],
)
def test_damaged_sgml(text, message):
    with pytest.raises(Error, match=message):
        load(write("r.sgm", text))

import csv
import gzip
import io
import re

import pytest
from rich.console import Console

import seqsvm
from seqsvm.cli.app import invoke
from seqsvm.commands.explain import explain as explain_files
from seqsvm.explain.results import Listing, ModelExplanation
from seqsvm.report.explanation.terminal import print_items
from seqsvm.report.explanation.tsv import write_tsv
from tests.explain.models import (
    MOTIFS,
    documents,
    explain_items,
    explain_model,
    protein_model,
    proteins,
    trained,
    word_model,
)

SEQUENCE = f"mkvlaagit--{MOTIFS['bound']}" + "ekklradsgtpnivqlesagrdktvpsnlieqgadtrvksplenigdqatsrl"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    protein_model({"type": "spectrum"}).save(folder / "proteins.seqsvm")
    (folder / "new.fasta").write_text(f">first a protein\n{SEQUENCE[:40]}\n{SEQUENCE[40:]}\n>empty\n")
    texts, labels = documents()
    word_model(texts, [label.replace("grain", "=[red]<script>") for label in labels]).save(
        folder / "words.seqsvm"
    )
    (folder / "new.csv").write_text('id,content\n<i>x,"<b>Wheat</b>\n\x1b[2J [bold]copper wheat"\n')
    return folder


@pytest.fixture
def explain(folder, capsys, monkeypatch):
    monkeypatch.chdir(folder)

    def explain(*arguments, code=0):
        assert invoke(["explain", *arguments]) == code
        return capsys.readouterr()

    return explain


def rows(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def test_the_tsv_has_each_residue_in_the_inputs_positions(explain, folder):
    explain("proteins.seqsvm", "new.fasta", "-o", "out.tsv")
    *first, empty = rows((folder / "out.tsv").read_text())
    assert [(int(row["position"]), row["residue"]) for row in first] == list(enumerate(SEQUENCE, 1))
    heaviest = sorted(first, key=lambda row: -float(row["contribution"]))[:6]
    assert {int(row["position"]) for row in heaviest} == set(range(12, 18))
    total = sum(float(row["contribution"]) for row in first) + float(first[0]["bias"])
    assert (total, float(first[0]["unplaced"])) == pytest.approx((float(first[0]["score"]), 0))
    assert (empty["id"], empty["position"], empty["score"]) == ("empty", "", empty["bias"])


def test_a_name_that_ends_in_gz_gets_a_compressed_file(explain, folder):
    explain("words.seqsvm", "new.csv", "-o", "out.tsv.gz")
    plain = explain("words.seqsvm", "new.csv", "--format", "tsv").out
    assert gzip.decompress((folder / "out.tsv.gz").read_bytes()).decode() == plain


def test_the_tsv_of_text_has_each_word(explain):
    found = rows(explain("words.seqsvm", "new.csv", "--format", "tsv", "--category", "metal").out)
    assert [(row["start"], row["end"], row["text"]) for row in found[:1]] == [("4", "8", "Wheat")]
    assert [float(row["contribution"]) > 0 for row in found] == [False, True, False]


def test_the_terminal_shows_the_model_and_the_items(explain):
    assert re.search(r"oil\n.*\n.*\n\s*crude +\+\d", explain("words.seqsvm").out)
    shown = explain("proteins.seqsvm", "new.fasta").out
    assert "Predicted: bound" in shown
    assert "     1 mkvlaagit- -WCHMWCekk" in shown
    assert "no features" in shown


def test_a_terminal_colours_only_the_words_that_count():
    console = Console(file=io.StringIO(), force_terminal=True, color_system="256", no_color=False)
    print_items(explain_items(word_model(), ["strange wheat wheat copper"]), console)
    assert re.search(r"strange \x1b\[\S+;208mwheat.*\x1b\[\S+mcopper", console.file.getvalue())


def test_users_text_stays_text(explain):
    shown = explain("words.seqsvm", "new.csv").out
    assert "=[red]<script>" in shown
    assert "\\x1b[2J [bold]copper" in shown
    assert rows(explain("words.seqsvm", "--format", "tsv").out)[0]["category"] == "'=[red]<script>"
    for inputs in [], ["new.csv"]:
        page = explain("words.seqsvm", *inputs, "--format", "html").out
        assert "=[red]&lt;script&gt;" in page
        assert not re.search(r"<script|<i>x|\x1b|https?:", page)
    assert re.search(r'&lt;b&gt;<mark class="for"[^>]*>Wheat</mark>&lt;/b&gt;<br>', page)


def test_a_long_input_is_cut_with_a_word(explain, folder):
    (folder / "many.fasta").write_text("".join(f">item{number}\nMKVLA\n" for number in range(1, 102)))
    cut = explain("proteins.seqsvm", "many.fasta", "--top", "1")
    assert "item100" in cut.out and "item101" not in cut.out
    assert "--limit" in cut.err
    assert "item101" in explain("proteins.seqsvm", "many.fasta", "--format", "tsv").out
    asked = explain("proteins.seqsvm", "many.fasta", "--limit", "2")
    assert re.findall(r"item\d+", asked.out) == ["item1", "item2"] and not asked.err


@pytest.mark.parametrize(
    ("option", "named"), [(["--limit", "3"], "limit"), (["--set", "data.format=csv"], "data.format")]
)
def test_options_for_the_input_are_not_ignored_in_silence_when_there_is_none(explain, option, named):
    plain, with_option = explain("words.seqsvm"), explain("words.seqsvm", *option)
    assert with_option.out == plain.out and not plain.err
    assert named in with_option.err and "no input" in with_option.err


def test_the_command_is_a_function_that_returns_its_result(folder):
    whole = explain_files(folder / "words.seqsvm", category="oil", top=1)
    assert whole.categories["oil"][0].positive[0][0] == "crude"
    found = explain_files(folder / "proteins.seqsvm", [str(folder / "new.fasta")], limit=1)
    assert found.residues and [(item.id, item.labels) for item in found.items] == [("first", ["bound"])]


def test_marks_that_reorder_text_are_spelled_out(cli, tmp_path):
    mark = "\u202e"
    texts, labels = documents(30)
    model = trained(
        [f"{mark}{text}" for text in texts],
        [f"a{mark}{label}" for label in labels],
        {"type": "svm", "input": "kernel", "title": f"t{mark}"},
        kernels={"kernel": {"type": "substring"}},
    )
    model.save(tmp_path / "m.seqsvm")
    word_model().save(tmp_path / "w.seqsvm")
    (tmp_path / "new.csv").write_text(f"id,content\ni{mark}d,wheat {mark}\u2066crude\n", encoding="utf-8")
    commands = [["inspect", "m.seqsvm"]]
    for form in "text", "html":
        for arguments in ["m.seqsvm"], ["m.seqsvm", "new.csv"], ["w.seqsvm", "new.csv"]:
            commands.append(["explain", *arguments, "--format", form])
    for command in commands:
        shown = cli(*command).out
        assert "\\u202e" in shown and mark not in shown and "\u2066" not in shown, command


@pytest.mark.parametrize(("terminal", "written"), [(True, "a\\u202eb"), (False, "a\u202eb")])
def test_a_table_keeps_users_text_unless_it_goes_to_a_terminal(terminal, written):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    write_tsv(ModelExplanation("", "", {"a\u202eb": [Listing("s", "words", [("x", 1.0)], [], 0.0)]}), stream)
    assert rows(stream.getvalue())[0]["category"] == written


def test_a_mistake_leaves_the_old_output(explain, folder):
    (folder / "old.html").write_text("old")
    assert "no category named x" in explain("words.seqsvm", "--category", "x", "-o", "old.html", code=2).err
    assert (folder / "old.html").read_text() == "old"
    assert ".xlsx" in explain("words.seqsvm", "-o", "out.xlsx", code=2).err


def test_columns_go_by_their_headings_and_support_vectors_by_their_words(cli, tmp_path):
    (tmp_path / "plants.csv").write_text(
        "height,mass,kind\n" + "".join(f"{n % 3},{n},{'ab'[n > 9]}\n" for n in range(20))
    )
    data = {"train": "plants.csv", "columns": {"content": ["height", "mass"], "label": "kind"}}
    stages = {
        "kernels": {"linear": {"type": "linear"}},
        "models": {"svm": {"type": "svm", "input": "linear"}},
    }
    seqsvm.run({"data": data, **stages}, out="run")
    found = rows(cli("explain", "run/models/svm.seqsvm", "--category", "b", "--format", "tsv").out)
    assert found[0]["term"] == "mass"
    assert ">mass</text>" in (tmp_path / "run/report.html").read_text(encoding="utf-8")

    features = {"counts": {"type": "words"}, "tfidf": {"type": "tfidf", "input": "counts", "idf": "smooth"}}
    kernels = {"rbf": {"type": "rbf", "input": "tfidf"}}
    model = trained(
        ["wheat wheat rose", "oil fell", "oil rose", "wheat up"],
        list("abba"),
        {"type": "svm", "input": "rbf"},
        features=features,
        kernels=kernels,
    )
    (listing,) = explain_model(model).categories["a"]
    assert {name for name, _ in listing.positive} == {"1: wheat, rose", "4: up, wheat"}


def test_each_kernel_of_a_sum_is_named_in_its_heading(cli, tmp_path):
    kernels = {
        "start": {"type": "spectrum", "k": 2},
        "triples": {"type": "spectrum"},
        "kernel": {"type": "sum", "input": ["start", "triples"]},
    }
    trained(*proteins(), {"type": "svm", "input": "kernel"}, kernels=kernels).save(tmp_path / "m.seqsvm")
    (tmp_path / "p.fa").write_text(f">p\n{SEQUENCE}\n")
    assert "Stretches (start) for" in cli("explain", "m.seqsvm", "p.fa").out

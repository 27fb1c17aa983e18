"""Corpora by name. Every download here is from a server or folder that the test sets up."""

import hashlib
import os
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml

from seqsvm import Error
from seqsvm.data.corpora.manifests import find_manifest, list_corpora
from tests.data.reading import labels, load, write, zipped
from tests.data.test_limits import tarred

FASTA = ">x\nMKVLW\n>y\nHHEED\n"


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Declare a corpus named toy with the given origin, and read its labels."""
    monkeypatch.setattr("seqsvm.data.corpora.manifests.bundled", lambda folder: tmp_path / folder)
    for name in [name for name in os.environ if name.startswith("PIP_") or name == "SEQSVM_DATA"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")

    def toy(**origin):
        manifest = {"description": "A toy", "credit": "Made up", "origin": origin}
        manifest |= {"data": {"labels": {"from": "header"}}, "files": {"toy.fa": sha256(FASTA.encode())}}
        write("corpora/toy.yaml", yaml.safe_dump(manifest))
        return labels(load(None, corpus="toy"))

    return toy


@pytest.fixture
def server(tmp_path):
    """The address of the folder `served`."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path / "served")) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}/"
        running.shutdown()


@pytest.fixture(params=["refusing", "silent"])
def dead_server(request, monkeypatch):
    monkeypatch.setattr("seqsvm.data.corpora.downloads.CONNECT_SECONDS", 0.2)
    monkeypatch.setattr("seqsvm.data.corpora.downloads.READ_SECONDS", 0.2)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if request.param == "silent":
            held.listen()
        yield f"http://127.0.0.1:{held.getsockname()[1]}/"


def cached():
    return Path(os.environ["SEQSVM_CACHE"], "corpora", "toy", "toy.fa")


def test_a_download_is_kept_and_fetched_again_only_if_damaged(toy, server):
    write("served/toy.fa", FASTA)
    assert toy(base_url=server) == ["x", "y"]
    assert toy(base_url=server + "gone/") == ["x", "y"]
    cached().write_text(FASTA[:-3])
    assert toy(base_url=server) == ["x", "y"]


def test_an_archive_from_the_second_mirror_gives_only_the_listed_files(toy, server, tmp_path):
    content = tarred({"../../toy.fa": FASTA, "../extra.txt": "out"})
    write("served/toy.tgz", content)
    assert toy(archives=[server + "gone.tgz", server + "toy.tgz"], archive_sha256=sha256(content)) == [
        "x",
        "y",
    ]
    assert [path for path in cached().parents[2].rglob("*") if path.is_file()] == [cached()]


@pytest.mark.parametrize(
    ("content", "origin", "message"),
    [
        (FASTA + "A", {"base_url": ""}, "the SHA-256 of the download is not"),
        (FASTA, {"base_url": "gone/"}, "the server answered 404"),
        (
            tarred({"toy.fa": FASTA}),
            {"archives": "toy.fa", "archive_sha256": "0" * 64},
            "SHA-256 of the download",
        ),
        (tarred({"toy.fa": FASTA + "A"}), {"archives": "toy.fa"}, "the SHA-256 of toy.fa is not"),
        (tarred({"other.fa": FASTA}), {"archives": "toy.fa"}, "the download lacks toy.fa"),
    ],
    ids=range(5),
)
def test_a_wrong_download_is_not_kept(toy, server, content, origin, message):
    write("served/toy.fa", content)
    addresses = {"base_url": server + origin.get("base_url", ""), "archives": [server + "toy.fa"]}
    with pytest.raises(Error, match=message):
        toy(**{key: addresses.get(key, value) for key, value in origin.items()})
    assert not cached().exists()


def test_with_no_network_it_says_what_to_fetch_and_where_to_put_it(toy, dead_server):
    with pytest.raises(Error, match="cannot be reached") as refusal:
        toy(base_url=dead_server)
    assert f"fetch {dead_server}toy.fa" in str(refusal.value)
    assert str(cached().parent) in str(refusal.value)


def test_a_wheel_comes_through_the_users_own_index(toy, server, monkeypatch):
    about = "toy_data-1.0.dist-info"
    wheel = {
        "toy_data/sets/toy.fa": FASTA,
        "toy_data/old/toy.fa": "another",
        f"{about}/METADATA": "Metadata-Version: 2.1\nName: toy-data\nVersion: 1.0\nRequires-Dist: absent\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    write("served/toy-data/toy_data-1.0-py3-none-any.whl", zipped(wheel))
    monkeypatch.setenv("PIP_INDEX_URL", server)
    assert toy(wheel="toy-data==1.0", wheel_folder="toy_data/sets") == ["x", "y"]


@pytest.mark.parametrize("dead_server", ["silent"], indirect=True)
def test_with_no_index_it_gives_the_pip_command(toy, dead_server, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", dead_server)
    with pytest.raises(Error, match=r"run `pip download .* toy-data==1.0`"):
        toy(wheel="toy-data==1.0", wheel_folder="toy_data/sets")


def test_seqsvm_data_comes_first_and_is_verified(toy, server, monkeypatch):
    monkeypatch.setenv("SEQSVM_DATA", "mine")
    write("mine/toy/toy.fa", FASTA)
    assert toy(base_url=server) == ["x", "y"]
    assert not cached().exists()
    write("mine/toy/toy.fa", FASTA + "A")
    with pytest.raises(Error, match=r"the SHA-256 of toy.fa differs"):
        toy(base_url=server)


@pytest.mark.parametrize("name", list_corpora())
def test_each_manifest_has_credit_hashes_and_an_origin(name):
    manifest = find_manifest(name)
    assert manifest.credit and {len(digest) for digest in manifest.files.values()} == {64}
    assert bool(manifest.origin.model_fields_set) == (name != "viral")


def sizes(dataset):
    return len(dataset.splits[0].train), len(dataset.splits[0].test), len(dataset.target.categories)


def test_viral_needs_no_download(monkeypatch):
    monkeypatch.delenv("SEQSVM_DATA", raising=False)
    dataset = load(None, corpus="viral")
    assert (sizes(dataset), dataset.kind) == ((1350, 450, 3), "protein")
    assert dataset.target.values.sum(axis=0).tolist() == [600] * 3
    assert len(load(None, corpus="viral", part="train").items) == 1350


def test_modapte(corpus, warnings):
    corpus("reuters21578")
    dataset = load(None, corpus="reuters21578")
    assert (sizes(dataset), warnings) == ((9603, 3299, 90), [])
    assert [dataset.target.values[rows].sum() for rows in (slice(9603), slice(9603, None))] == [9585, 3744]
    assert dataset.published["micro"][4] == 0.875
    training = load(None, corpus="reuters21578", part="train")
    assert (len(training.items), training.splits, training.published) == (9603, (), None)


def test_aptemod_is_nltks_cut(corpus):
    corpus("reuters21578")
    ours, theirs = load(None, corpus="reuters-aptemod"), load(corpus("nltk") / "reuters.zip")
    assert sizes(ours) == sizes(theirs) == (7769, 3019, 90)
    numbers = [name.partition("/")[2] for name in theirs.items.ids]
    assert dict(zip(ours.items.ids, labels(ours), strict=True)) == dict(
        zip(numbers, labels(theirs), strict=True)
    )


def test_scop153(corpus):
    table = (corpus("scop153") / "all_seq_fam_membership.txt").read_text().splitlines()
    dataset = load(None, corpus="scop153")
    assert (len(dataset.items), len(dataset.splits)) == (4352, 54)
    codes = {row.split()[0]: row.split()[-1] for row in table[1:]}
    task = next(split for split in dataset.splits if split.name == table[0].split()[-1])
    for rows, by_truth in ((task.train, "21"), (task.test, "43")):
        truth = dataset.target.values[rows, task.category]
        assert [codes[dataset.items.ids[row]] for row in rows] == [by_truth[each] for each in truth.tolist()]
        assert len(rows) == sum(code in by_truth for code in codes.values())


def test_scop40(corpus):
    corpus("scop40")
    dataset = load(None, corpus="scop40")
    assert (len(dataset.items), len(dataset.target.categories)) == (8843, 218)

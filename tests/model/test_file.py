import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seqsvm
from seqsvm.cli.console import ConsoleListener
from seqsvm.core.progress import listening
from seqsvm.kernels import Spectrum
from seqsvm.storage.archive import opened_archive, read_arrays, read_contents, write_archive
from tests.formats.kinds import FOLDER, KINDS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SAVED = FOLDER / "1" / "models"
NAMES = sorted(
    path.stem for path in SAVED.glob("*.seqsvm") if not path.stem.startswith(("embedded", "supplied"))
)


def rewritten(name, path, change):
    """A model file that is changed and then saved properly, so that no checksum gives it away."""
    with opened_archive(SAVED / f"{name}.seqsvm") as archive:
        contents, arrays = read_contents(archive), read_arrays(archive)
    change(contents, arrays)
    write_archive(path, contents, arrays)
    return path


def use(path, name):
    """It must predict, or give our own error. A bad index that reached compiled code would crash the test."""
    try:
        model = seqsvm.load(path)
        items = KINDS[name.partition("-")[0]][1]
        with np.errstate(all="ignore"):
            assert len(model.predict(items)) == len(model.decision_function(items)) == len(items)
    except seqsvm.Error:
        pass


def test_opening_a_file_shows_no_steps_of_its_own_check(capsys):
    with listening(ConsoleListener()):
        for name in NAMES:
            seqsvm.load(SAVED / f"{name}.seqsvm")
    assert capsys.readouterr().err == ""


def test_a_file_is_json_and_plain_arrays_and_saves_again_to_the_same_bytes(tmp_path):
    for name in NAMES:
        seqsvm.load(SAVED / f"{name}.seqsvm").save(tmp_path / "first")
        seqsvm.load(tmp_path / "first").save(tmp_path / "second")
        assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
        with zipfile.ZipFile(tmp_path / "first") as archive:
            for member in archive.namelist():
                read = (
                    json.load if member.endswith(".json") else lambda file: np.load(file, allow_pickle=False)
                )
                read(io.BytesIO(archive.read(member)))


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_truncated_file(tmp_path, share):
    whole = (SAVED / "text-svm.seqsvm").read_bytes()
    (tmp_path / "cut.seqsvm").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(seqsvm.Error, match=r"cut\.seqsvm is not a usable model file: it is cut short"):
        seqsvm.load(tmp_path / "cut.seqsvm")


def test_a_file_that_was_edited_and_zipped_again(tmp_path):
    with zipfile.ZipFile(SAVED / "text-svm.seqsvm") as old, zipfile.ZipFile(tmp_path / "m", "w") as new:
        for member in old.namelist():
            new.writestr(member, old.read(member).replace(b"wheat", b"wheel"))
    with pytest.raises(seqsvm.Error, match="altered after it was saved"):
        seqsvm.load(tmp_path / "m")


@pytest.mark.parametrize(
    "change",
    [
        lambda contents, _: contents.update(format=2),
        lambda contents, _: contents["stages"][0].update(type="syllables"),
        lambda contents, _: contents["stages"][0].update(version=99),
        lambda contents, _: contents["stages"][0]["settings"].update(rhymes=True),
    ],
)
def test_a_newer_file(tmp_path, change):
    with pytest.raises(seqsvm.Error, match="newer seqsvm; upgrade"):
        seqsvm.load(rewritten("text-svm", tmp_path / "m", change))


def test_an_older_version_of_a_stage_is_refused_unless_the_stage_takes_it(monkeypatch):
    path, items = SAVED / "dna-svm.seqsvm", KINDS["dna"][1]
    scores = seqsvm.load(path).decision_function(items)
    monkeypatch.setattr(Spectrum, "version", 2)
    with pytest.raises(seqsvm.Error, match=r"version 1 of its spectrum stage.*train the model again"):
        seqsvm.load(path)
    monkeypatch.setattr(Spectrum, "from_earlier_version", lambda version, settings: Spectrum(**settings))
    assert (seqsvm.load(path).decision_function(items) == scores).all()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"type": "rhymes", "package": "verse", "module": "verse"}, "plugin verse, which is not installed"),
        ({"type": "rhymes", "package": None, "module": "poems"}, "defined in the Python module poems"),
        ({"package": "verse", "module": "verse"}, "plugin verse, but here that name belongs to seqsvm"),
    ],
)
def test_a_file_that_needs_code_from_elsewhere_says_whose(tmp_path, entry, message):
    path = rewritten("text-svm", tmp_path / "m", lambda contents, _: contents["stages"][0].update(entry))
    with pytest.raises(seqsvm.Error, match=message):
        seqsvm.load(path)


def test_a_file_that_would_unpack_without_end(tmp_path, monkeypatch):
    monkeypatch.setattr("seqsvm.storage.archive.FREE_EXPANSION", 10**6)
    with zipfile.ZipFile(tmp_path / "m", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("contents.json", " " * 10**7)
    with pytest.raises(seqsvm.Error, match="it unpacks to 10 MB"):
        seqsvm.load(tmp_path / "m")


def test_a_run_folder_in_place_of_a_model():
    with pytest.raises(seqsvm.Error, match=r"is a folder, not a model file; try .*\.seqsvm"):
        seqsvm.load(FOLDER / "1" / "run")


@given(st.sampled_from(NAMES), st.lists(st.tuples(st.floats(0, 0.9999), st.binary(max_size=3)), min_size=1))
def test_mangled_bytes(tmp_path, name, edits):
    data = bytearray((SAVED / f"{name}.seqsvm").read_bytes())
    for share, replacement in edits:
        place = int(share * len(data))
        data[place : place + 1] = replacement
    (tmp_path / "m").write_bytes(data)
    use(tmp_path / "m", name)


ARRAY_CHANGES = [
    lambda a: a[:-1], lambda a: a[:0], lambda a: a[..., :-1], lambda a: np.concatenate([a, a]), np.ravel,
    lambda a: a[None], np.transpose, lambda a: a[::-1], lambda a: a.astype(float),
    lambda a: a.astype(np.int8),
    lambda a: np.full_like(a, 10**6), lambda a: np.full_like(a, 1).astype(int) * -(10**6), np.zeros_like,
    lambda a: a * np.nan, lambda a: a.ravel()[:1].reshape(()) if a.size else a,
]  # fmt: skip


@settings(max_examples=400)
@given(st.sampled_from(NAMES), st.integers(0, 999), st.sampled_from(ARRAY_CHANGES))
def test_mangled_arrays(tmp_path, name, which, alter):
    def change(_, arrays):
        with np.errstate(all="ignore"):
            arrays[which % len(arrays)] = alter(arrays[which % len(arrays)]).copy()

    use(rewritten(name, tmp_path / "m", change), name)


def places(value):
    """Every (container, key) in some JSON."""
    for key in list(value) if isinstance(value, dict) else range(min(len(value), 8)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


VALUES = [
    None,
    True,
    -1,
    0,
    1,
    7,
    10**12,
    0.5,
    "",
    "text",
    "dna",
    "regression",
    [],
    {},
    {"strings": []},
    {"array": 0},
]


@settings(max_examples=400)
@given(
    st.sampled_from(NAMES), st.integers(0, 9999), st.integers(0, 9999) | st.tuples(st.sampled_from(VALUES))
)
def test_mangled_contents(tmp_path, name, which, source):
    def change(contents, _):
        found = list(places(contents))
        container, key = found[which % len(found)]
        other, place = (source, 0) if isinstance(source, tuple) else found[source % len(found)]
        container[key] = json.loads(json.dumps(other[place]))

    use(rewritten(name, tmp_path / "m", change), name)

import pytest

from seqsvm.core.progress import Listener, listening


class Heard(Listener):
    def __init__(self):
        self.warnings = []

    def warn(self, message):
        self.warnings.append(message)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def warnings():
    """Every warning that the test has given so far."""
    with listening(heard := Heard()):
        yield heard.warnings


@pytest.fixture(params=[1 << 20, 64], ids=["one block", "many blocks"])
def block_size(request, monkeypatch):
    monkeypatch.setattr("seqsvm.data.files.unpacked.BLOCK", request.param)

import pytest

import seqsvm
from seqsvm.cli.console import QuietListener
from seqsvm.core import cgroups, memory
from seqsvm.core.progress import Listener, listening

SIZES = {
    "4GB": 4e9, "4G": 4e9, "4g": 4e9, "500m": 5e8, " 1.5 mb": 1.5e6, "2k": 2e3, "1T": 1e12,
    "2GiB": 2**31, "2Gi": 2**31, "512mi": 2**29, "123": 123, "123 B": 123,
}  # fmt: skip


@pytest.mark.parametrize(("text", "size"), SIZES.items())
def test_sizes_as_people_write_them(text, size):
    assert memory.parse_size(text) == size


@pytest.mark.parametrize("text", ["", "lots", "-1GB", "4 GBs", "1e9", "1,5GB", "4GB each", "1.2.3G", "8Gbit"])
def test_other_sizes_are_refused(text):
    with pytest.raises(seqsvm.Error, match="like 4GB"):
        memory.parse_size(text)


def test_free_memory_is_the_less_of_the_machines_and_the_jobs(monkeypatch):
    monkeypatch.setattr(cgroups, "memory_left", lambda: 0)
    assert memory.free() == 0
    for limit in (None, 10**18):
        monkeypatch.setattr(cgroups, "memory_left", lambda limit=limit: limit)
        assert 10**7 < memory.free() < 10**15


def test_reserving_refuses_with_the_figure_and_the_options():
    with memory.limit_memory(memory.resident() + 10**9):
        memory.reserve(10**8, "this")
        with pytest.raises(seqsvm.Error, match=r"that needs 3\.0 GB, .* raise `memory=`, or give up"):
            memory.reserve(3e9, "that", "give up")


def test_only_the_command_line_is_told_of_a_flag():
    with pytest.raises(seqsvm.Error, match="; free some memory, or use fewer items"):
        memory.reserve(1e18, "that")
    with (
        listening(QuietListener()),
        listening(Listener()),  # as when a run records its warnings
        pytest.raises(seqsvm.Error, match="; raise --memory, or use fewer items"),
    ):
        memory.reserve(1e18, "that")

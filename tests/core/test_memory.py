import pytest

import seqsvm
from seqsvm.core import memory


@pytest.mark.parametrize(
    ("text", "size"), [("4GB", 4e9), ("4g", 4e9), (" 1.5 mb", 1.5e6), ("2GiB", 2**31), ("123", 123)]
)
def test_sizes_as_people_write_them(text, size):
    assert memory.parse_size(text) == size


@pytest.mark.parametrize("text", ["", "lots", "-1GB", "4 GBs", "1e9"])
def test_other_sizes_are_refused(text):
    with pytest.raises(seqsvm.Error, match="like 4GB"):
        memory.parse_size(text)


@pytest.mark.parametrize(
    "files",
    [
        {"memory.max": "9000", "memory.current": "5000", "memory.stat": "anon 4000\ninactive_file 1000"},
        {
            "memory/memory.limit_in_bytes": "9000",
            "memory/memory.usage_in_bytes": "5000",
            "memory/memory.stat": "total_inactive_file 1000",
        },
    ],
)
def test_a_containers_limit_counts_less_the_file_pages_that_can_be_dropped(tmp_path, files):
    (tmp_path / "memory").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    assert memory.free(tmp_path) == 5000


def test_a_container_with_no_limit_has_the_machines_memory(tmp_path):
    for name, text in {"memory.max": "max", "memory.current": "5000", "memory.stat": ""}.items():
        (tmp_path / name).write_text(text)
    assert memory.free(tmp_path) > 10**7


def test_reserving_refuses_with_the_figure_and_the_options():
    with memory.limit_memory(memory.resident() + 10**9):
        memory.reserve(10**8, "this")
        with pytest.raises(seqsvm.Error, match=r"that needs 3\.0 GB, .* raise --memory, or give up"):
            memory.reserve(3e9, "that", "give up")

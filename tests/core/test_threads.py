import os
import threading
import time
import weakref

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

import seqsvm
from seqsvm.core import cgroups
from seqsvm.core.resources import resources
from seqsvm.core.threads import checkpoint, in_threads, limit_threads, spans, thread_count


@given(st.integers(0, 60), st.integers(0, 70))
def test_spans_cover_everything_once(total, size):
    pieces = spans(total, max(size, 1))
    assert [n for piece in pieces for n in range(total)[piece]] == list(range(total))


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_nested_results_keep_their_order_on_no_more_threads_than_allowed(threads):
    seen = set()

    def product(a, b):
        seen.add(threading.get_ident())
        return a * b

    with limit_threads(threads):
        table = in_threads(lambda a: in_threads(lambda b: product(a, b), range(7)), range(9))
    assert table == np.outer(range(9), range(7)).tolist()
    assert len(seen) <= threads


def test_a_failure_stops_its_siblings():
    def work(piece):
        if piece:
            raise ValueError("the cause")
        for _ in range(6000):
            checkpoint()
            time.sleep(0.01)
        finished.append(piece)

    finished = []
    with limit_threads(2), pytest.raises(ValueError, match="the cause"):
        in_threads(work, range(2))
    assert not finished


def test_a_nested_call_keeps_nothing_alive_while_every_thread_is_busy():
    both = threading.Barrier(2)

    def is_freed(_):
        both.wait()
        array = np.zeros(3)
        reference = weakref.ref(array)
        in_threads(array.take, range(3))
        del array
        freed = reference() is None
        both.wait()
        return freed

    with limit_threads(2):
        assert in_threads(is_freed, range(2)) == [True, True]


@pytest.fixture
def sixteen_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    monkeypatch.setattr(cgroups, "cpu_quota", lambda: None)
    for variable in ("OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT"):
        monkeypatch.delenv(variable, raising=False)


def blas_threads():
    (count,) = {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}
    return count


@pytest.fixture
def blas_on_five():
    import scipy.linalg  # noqa: F401

    if not any(library["user_api"] == "blas" for library in threadpool_info()):
        pytest.skip("this BLAS has no thread count to set")
    with threadpool_limits(5, user_api="blas"):
        yield


@pytest.mark.parametrize(
    ("variable", "value", "threads"),
    [
        ("OMP_NUM_THREADS", "3", 3),
        ("OMP_NUM_THREADS", "4,2", 4),
        ("OMP_NUM_THREADS", "64", 16),
        ("OMP_NUM_THREADS", "0", 16),
        ("OMP_NUM_THREADS", "", 16),
        ("OMP_NUM_THREADS", "many", 16),
        ("LOKY_MAX_CPU_COUNT", "2", 2),
    ],
)
def test_the_environment_limits_the_default_but_not_a_request(
    sixteen_cores, monkeypatch, variable, value, threads
):
    monkeypatch.setenv(variable, value)
    assert thread_count() == threads
    with limit_threads(7):
        assert thread_count() == 7


def test_a_cpu_quota_limits_our_threads_and_those_of_blas(sixteen_cores, blas_on_five, monkeypatch):
    monkeypatch.setattr(cgroups, "cpu_quota", lambda: 3)
    assert thread_count() == 3
    with resources():
        assert blas_threads() == 3


def test_joblibs_workers_keep_to_their_share():
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)(joblib.delayed(thread_count)() for _ in range(2)) == [1, 1]


def test_limits_nest_and_none_changes_nothing(sixteen_cores, blas_on_five):
    with limit_threads(None):
        assert (thread_count(), blas_threads()) == (16, 5)
    with limit_threads(3):
        with limit_threads(None):
            assert (thread_count(), blas_threads()) == (3, 3)
        with limit_threads(2):
            assert (thread_count(), blas_threads()) == (2, 2)
        assert (thread_count(), blas_threads()) == (3, 3)
    assert (thread_count(), blas_threads()) == (16, 5)


def test_no_threads_at_all_is_refused():
    with pytest.raises(seqsvm.Error, match="at least 1, not 0"), limit_threads(0):
        pass

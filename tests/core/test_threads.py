import threading
import time
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqsvm.core.threads import checkpoint, in_threads, limit_threads, spans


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

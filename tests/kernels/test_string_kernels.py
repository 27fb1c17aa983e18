import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from seqsvm.core.errors import Error
from seqsvm.core.memory import limit_memory
from seqsvm.kernels.counting.gappy_pair import GappyPair
from seqsvm.kernels.counting.mismatch import Mismatch
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.kernels.counting.substring import Substring
from tests.kernels import slow

SHARE_LQE = [
    "IPTSALVKETLALLSTHRTLLIANETLRIPVPVHKNHQLCTEEIFQGIGTLESQTVQGGTVERLFKNLSLIKKYIDGQKKKCGEERRRVNQFLDYLQEFLGVMNTEWI",
    "PHRRDLCSRSIWLARKIRSDLTALTESYVKHQGLWSELTEAERLQENLQAYRTFHVLLARLLEDQQVHFTPTEGDFHQAIHTLLLQVAAFAYQIEELMILLEYKIPRN"
    "EADGMLFEKKLWGLKVLQELSQWTVRSIHDLRFISSHQTGIP",
]
every_alphabet = pytest.mark.parametrize("alphabet", ["protein", "dna", "text"])
every_kernel = pytest.mark.parametrize("kind", [Spectrum, Mismatch, Substring, GappyPair])


def assert_counts(kernel, xs, ys, count, weight=lambda piece: 1):
    rows, columns = [count(x) for x in xs], [count(y) for y in ys]
    assert_allclose(kernel.gram(xs), slow.products(rows, rows, weight), rtol=1e-13)
    expected = slow.products(rows, columns, weight)
    assert_allclose(kernel.gram(xs, ys), expected, rtol=1e-13)
    norms = np.outer(*(np.diag(slow.products(side, side, weight)) for side in (rows, columns))) ** 0.5
    assert_allclose(kernel.replace(normalize=True).gram(xs, ys), expected / np.where(norms, norms, 1))


@pytest.mark.parametrize(
    ("kernel", "value"),
    [(Spectrum(k=1), 1084), (Spectrum(k=2), 71), (Spectrum(k=3), 4), (Spectrum(k=4), 0), (Substring(), 1159),
     (Mismatch(k=5, m=1), 90)],
)  # fmt: skip
def test_worked_values(kernel, value):
    assert kernel.replace(normalize=False).gram(SHARE_LQE)[0, 1] == value


@every_alphabet
@given(data=st.data(), k=st.integers(1, 7))
def test_spectrum_counts_windows(alphabet, data, k):
    xs, ys = data.draw(slow.strings_in(alphabet)), data.draw(slow.strings_in(alphabet))
    kernel = Spectrum(k=k, alphabet=alphabet, normalize=False)
    assert_counts(kernel, xs, ys, lambda x: Counter(slow.windows(x, k, alphabet)))
    assert_array_equal(Mismatch(k=k, m=0, alphabet=alphabet, normalize=False).gram(xs), kernel.gram(xs))


@every_alphabet
@pytest.mark.parametrize("k", [14, 15, 16, 31, 32, 33, 70])
def test_long_windows_that_differ_in_one_place_are_told_apart(alphabet, k):
    base = slow.random_strings(k, 1, slow.DNA, 100, 101)[0]
    xs = [base, *(base[:i] + "AC"[base[i] == "A"] + base[i + 1 :] for i in (0, 13, 50, 99))]
    kernel = Spectrum(k=k, alphabet=alphabet, normalize=False)
    assert_counts(kernel, xs, xs[1:], lambda x: Counter(slow.windows(x, k, alphabet)))


@pytest.mark.parametrize(
    ("alphabet", "k", "m"),
    [("protein", 1, 1), ("protein", 2, 1), ("dna", 3, 2), ("dna", 3, 4), ("dna", 4, 1), ("dna", 5, 1),
     ("dna", 5, 2)],
)  # fmt: skip
@settings(max_examples=6)
@given(data=st.data())
def test_mismatch_counts_neighbours(alphabet, k, m, data):
    xs, ys = data.draw(slow.strings_in(alphabet, 16)), data.draw(slow.strings_in(alphabet, 16))
    letters = slow.DNA if alphabet == "dna" else slow.PROTEIN
    kernel = Mismatch(k=k, m=m, alphabet=alphabet, normalize=False)
    assert_counts(kernel, xs, ys, lambda x: slow.neighbours(x, k, m, alphabet, letters))


@pytest.mark.parametrize(("letters", "k", "m"), [("é中", 7, 3), ("ab😀", 4, 1), ("ab c.", 4, 2)])
def test_mismatch_on_text_takes_its_alphabet_from_the_training_items(letters, k, m):
    ys = [letters, *slow.random_strings(0, 3, letters, 5, 14)]
    kernel = Mismatch(k=k, m=m, alphabet="text", normalize=False)
    counts = [slow.neighbours(y, k, m, "text", letters) for y in ys]
    assert_array_equal(kernel.gram(ys), slow.products(counts, counts))
    assert_array_equal(kernel.gram([ys[1], "letters never seen"], ys)[0], kernel.gram(ys)[1])
    assert kernel.learns_from_items and not Mismatch(k=k, m=m).learns_from_items


def test_mask_weights_can_be_negative():
    assert Mismatch(k=5, m=1).mask_weights(20) == [16, 12, 2]
    assert Mismatch(k=5, m=1).mask_weights(4) == [16, -4, 2]


@every_alphabet
@given(
    data=st.data(), decay=st.sampled_from([1, 0.5, 0.3]), shortest=st.integers(1, 4),
    extra=st.none() | st.integers(0, 5),
)  # fmt: skip
def test_substring_counts_every_length(alphabet, data, decay, shortest, extra):
    xs, ys = data.draw(slow.strings_in(alphabet)), data.draw(slow.strings_in(alphabet))
    longest = None if extra is None else shortest + extra
    kernel = Substring(
        decay=decay, min_length=shortest, max_length=longest, alphabet=alphabet, normalize=False
    )
    weight = lambda s: decay ** len(s) * (shortest <= len(s) <= (longest or 99))  # noqa: E731
    assert_counts(kernel, xs + ys[:1], ys, lambda x: slow.substrings(x, alphabet), weight)


def test_substring_on_repetitive_strings_with_a_weight_per_length():
    xs, ys = slow.random_strings(0, 12, "AAC"), slow.random_strings(1, 12, "AC")
    for kernel, weight in [
        (Substring(min_length=2, weights=[3, 0, 0.5]), lambda s: {2: 3, 4: 0.5}.get(len(s), 0)),
        (Substring(), lambda s: 1),
    ]:
        assert_counts(kernel.replace(normalize=False), xs, ys, lambda x: slow.substrings(x, "dna"), weight)


@every_alphabet
@given(data=st.data(), distance=st.integers(0, 30))
def test_gappy_pair_counts_pairs(alphabet, data, distance):
    xs, ys = data.draw(slow.strings_in(alphabet)), data.draw(slow.strings_in(alphabet))
    kernel = GappyPair(max_distance=distance, alphabet=alphabet, normalize=False)
    assert_counts(kernel, xs, ys, lambda x: slow.pairs(x, distance, alphabet))


@every_kernel
def test_decorated_residues_are_the_clean_ones(kind):
    clean = "MKVLAAGIW"
    decorated = ["mkvlaagiw", "MKVLAAGIW*", "MK--VL.AAGIW-", " 1 MKVLA\r\nAG\u00a0IW *\n"]
    for kernel in kind(normalize=False), kind(first=6), kind(last=6):
        assert_array_equal(kernel.gram(decorated, [clean]), kernel.gram([clean] * 4, [clean]))
    assert_allclose(kind(alphabet="dna").gram(["ACGUUGCU"], ["ACGTTGCT"]), 1)


@every_kernel
@pytest.mark.parametrize("odd", "*XBZJUOé?")
def test_no_window_holds_or_bridges_an_odd_residue(kind, odd):
    kernel, others = kind(normalize=False), ["MKVLAAGIWCDE", odd * 6]
    halves = kernel.gram(["MKVLAA", "GIWCDE"], others).sum(axis=0)
    assert_array_equal(kernel.gram([f"MKVLAA{odd}GIWCDE"], others), [halves])
    assert not kind().gram([odd * 6, "", odd * 7]).any()


def test_a_long_run_of_one_letter_is_exact():
    n = 70_000
    xs = ["A" * n, "A" * (n - 1)]
    assert Spectrum(k=15, normalize=False).gram(xs)[0, 1] == (n - 14) * (n - 15)
    assert Mismatch(normalize=False).gram(xs)[0, 1] == 96 * (n - 4) * (n - 5)
    shared = sum(count * (count - 1) for count in range(n + 1))
    assert Substring(normalize=False).gram(xs)[0, 1] == shared
    assert Substring(normalize=False).gram(xs[:1], xs[1:]) == shared


@every_kernel
def test_both_strands(kind):
    forward = slow.random_strings(0, 4, "ACGTACGTACGTN")
    backward = [x[::-1].translate(str.maketrans("ACGT", "TGCA")) for x in forward]
    one = kind(alphabet="dna", normalize=False)
    both = one.replace(reverse_complement=True)
    assert_array_equal(both.gram(forward), one.gram(map("N".join, zip(forward, backward, strict=True))))
    assert_array_equal(both.gram(backward, forward), both.gram(forward))


@every_kernel
def test_ends(kind):
    xs = [*slow.random_strings(0, 4, "ACD"), "ACDACDACDAC"]
    whole = kind(normalize=False)
    assert_array_equal(whole.replace(first=8).gram(xs), whole.gram(x[:8] for x in xs))
    assert_array_equal(whole.replace(last=8).gram(xs), whole.gram(x[-8:] for x in xs))
    ends = [f"{x[:8]}X{x[-7:]}" if len(x) > 15 else x for x in xs]
    assert_array_equal(whole.replace(first=8, last=7).gram(xs), whole.gram(ends))


def test_text_is_folded_only_on_request():
    xs = ["Wheat \n\tİS up", "wheat is up"]
    assert Spectrum(alphabet="text", fold_text=True).gram(xs)[0, 1] == pytest.approx(1)
    assert Spectrum(alphabet="text").gram(xs)[0, 1] < 0.6


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Mismatch(k=30, m=10), "limit of 10,000"),
        (lambda: Mismatch(k=1000, m=1000), "limit of 10,000"),
        (lambda: Spectrum(k=0), "k: should be greater"),
        (lambda: Substring(min_length=3, max_length=2), "at least min_length"),
        (lambda: Substring(decay=0.5, weights=[1]), "one or the other"),
        (lambda: Substring(weights=[]), "above 0"),
        (lambda: Spectrum(alphabet="text", reverse_complement=True), "needs the dna alphabet"),
        (lambda: Spectrum(reverse_complement=True).gram(["ACGT"]), "needs the dna alphabet"),
        (lambda: Spectrum(reverse_complement=True).in_pipeline("protein", 0), "needs the dna alphabet"),
    ],
)
def test_unusable_settings_are_refused(make, message):
    with pytest.raises(Error, match=message):
        make()


@pytest.mark.parametrize(
    ("kernel", "shortest"),
    [(Spectrum(k=4), 4), (Mismatch(k=6), 6), (GappyPair(), 1), (Substring(min_length=3), 3),
     (Substring(min_length=2, weights=[0, 0, 1]), 4)],
)  # fmt: skip
def test_the_shortest_input_is_the_shortest_that_is_not_blank(kernel, shortest):
    assert kernel.shortest_input == shortest
    assert kernel.gram(["A" * (shortest - 1), "A" * shortest]).diagonal().tolist() == [0, 1]


def test_counts_that_cannot_fit_are_refused_before_they_are_made():
    with limit_memory(2 * 10**9), pytest.raises(Error, match="counting for the mismatch kernel needs"):
        Mismatch(k=12, m=3).gram(["ACDEFGHIKL" * 100] * 200)


@pytest.mark.parametrize("first", [None, 40])
def test_the_substring_kernel_tells_the_plan_about_what_it_will_hold(first):
    random = np.random.default_rng(0)
    sequences = ["".join(random.choice(list("ACDEFGHIKLMNPQRSTVWY"), 200)) for _ in range(100)]
    Substring().gram(sequences[:2])  # so that compiling is not counted
    points, out = Substring(first=first).fit_apply(sequences)[1], np.empty((100, 100), np.float32)
    tracemalloc.start()
    points.gram(out)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held / 2 < points.scratch_bytes() < 2 * held

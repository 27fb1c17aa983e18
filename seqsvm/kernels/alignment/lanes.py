"""Sums over all local alignments of one sequence with sixteen others at once, one in each SIMD lane.

With `e = exp(β S(x_i, y_j))`, `o = exp(-β open)` and `g = exp(-β extend)`, the sum is the total of `M`:

    M[i,j] = e (1 + T[i-1,j-1])                 X[i+1,j] = M[i,j] + g X[i,j]
    T[i,j] = M[i,j] + o X[i,j] + o Y[i,j]       Y[i,j+1] = M[i,j] + o X[i,j] + g Y[i,j]

`X` and `Y` are Saigo's gap terms divided by `o`, which makes each line a fused multiply-add.
"""

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.lanes import ALIGNMENT_LANES, Lanes, add, aligned, load, multiply_add, store, zeros_like
from seqsvm.core.threads import checkpoint, spans

_ROWS = 4  # of the table, filled in one pass, so that their chains of arithmetic overlap
_STEPS_PER_CALL = 2**26
_LARGEST = {"float32": 1e30, "float64": 1e280}  # above this, what underflowed on the way might have mattered
# The factor past the end of a short lane. It adds nothing to a sum, but with 0 the gap terms would decay
# into subnormal numbers, which are slow.
_PADDING = {"float32": 1e-25, "float64": 1e-200}


def lane_sums(
    codes: Indices, bounds: Indices, lanes: list[Indices], exponents: Floats, gaps: Floats, dtype: str
) -> Floats:
    """The (queries, lanes) sums in float64, with infinity for any that `dtype` cannot hold.

    Query `q` is `codes[bounds[q, 0]:bounds[q, 1]]`. `exponents` is `β S`, and `gaps` is `log o` and `log g`.
    """
    letters, longest = len(exponents), max(map(len, lanes))
    padded = np.full((longest + -longest % _ROWS, ALIGNMENT_LANES), letters)
    for lane, sequence in enumerate(lanes):
        padded[: len(sequence), lane] = sequence
    with np.errstate(over="ignore"):
        factors = np.vstack([np.exp(exponents), np.full(letters, _PADDING[dtype])]).astype(dtype)
    penalties = np.repeat(np.exp(gaps), ALIGNMENT_LANES).astype(dtype)
    lengths = bounds[:, 1] - bounds[:, 0]
    edge, sums = (
        aligned(2 * int(lengths.max()) * ALIGNMENT_LANES, dtype),
        np.zeros((len(bounds), ALIGNMENT_LANES), dtype),
    )
    profile = aligned(padded.size * letters, dtype).reshape(len(padded), letters, ALIGNMENT_LANES)
    profile[:] = factors[padded].transpose(0, 2, 1)
    # A call takes several whole queries, or some rows of one long one, whose `edge` carries on to the next.
    rows = _ROWS * (_STEPS_PER_CALL // (_ROWS * int(lengths.max()) + 1) + 1)
    together = _STEPS_PER_CALL // (len(padded) * int(lengths.max()) + 1) + 1 if rows >= len(padded) else 1
    for some in spans(len(bounds), together):
        for part in spans(len(padded), rows):
            checkpoint()
            _sweep(profile[part], codes, bounds[some], penalties, part.start == 0, edge, sums[some])
            if not (sums[some, : len(lanes)] < _LARGEST[dtype]).any():
                break
    found = sums[:, : len(lanes)].astype(np.float64)
    return np.where(found < _LARGEST[dtype], found, np.inf)


@compiled(forceinline=True)
def _cell(e: Lanes, corner: Lanes, x: Lanes, y: Lanes, o: Lanes, g: Lanes) -> tuple[Lanes, ...]:
    """This cell's `M` and `T`, the `X` below it and the `Y` to its right."""
    m = multiply_add(e, corner, e)
    m_and_x = multiply_add(o, x, m)
    return m, multiply_add(o, y, m_and_x), multiply_add(g, x, m), multiply_add(g, y, m_and_x)


@compiled()
def _sweep(
    profile: Floats,
    codes: Indices,
    bounds: Indices,
    penalties: Floats,
    fresh: bool,
    edge: Floats,
    sums: Floats,
) -> None:
    """`profile` is (rows, letters, lanes) values of `e`. `edge` holds the last row's `T` and `X` by turns."""
    o, g, letters = load(penalties, 0), load(penalties, 1), profile.shape[1]
    zero = zeros_like(o)
    for query in range(len(bounds)):
        sequence = codes[bounds[query, 0] : bounds[query, 1]]
        if fresh:
            for j in range(2 * len(sequence)):
                store(edge, j, zero)
        for row in range(0, len(profile), _ROWS):
            c0 = c1 = c2 = c3 = y0 = y1 = y2 = y3 = total = zero
            for j in range(len(sequence)):
                at = row * letters + sequence[j]
                above, x = load(edge, 2 * j), load(edge, 2 * j + 1)
                m0, t0, x, y0 = _cell(load(profile, at), c0, x, y0, o, g)
                m1, t1, x, y1 = _cell(load(profile, at + letters), c1, x, y1, o, g)
                m2, t2, x, y2 = _cell(load(profile, at + 2 * letters), c2, x, y2, o, g)
                m3, t3, x, y3 = _cell(load(profile, at + 3 * letters), c3, x, y3, o, g)
                c0, c1, c2, c3 = above, t0, t1, t2
                total = add(total, add(add(m0, m1), add(m2, m3)))
                store(edge, 2 * j, t3)
                store(edge, 2 * j + 1, x)
            store(sums, query, add(load(sums, query), total))

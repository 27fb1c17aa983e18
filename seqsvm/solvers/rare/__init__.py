"""One rare category against the rest, thousands of times over.

Few of the other items lie near a rare category, and only those can become support vectors. So each problem
is solved on a small working set: its members and their *hard negatives*. The optimality conditions are then
checked on all the other items, the worst violators join the set, and so on until there is none. The answer
is that of the whole problem, to the tolerance.

`smo.py` does this on a Gram matrix, and `linear.py` on feature rows. Both give up on a problem whose working
set overflows, or that is slow to converge, and leave it to the general solvers.

Their compiled functions call those of the general solvers and of `negatives.py`. numba's cache does not
notice a change in another file, so clear this folder's `__pycache__` after making one there.
"""

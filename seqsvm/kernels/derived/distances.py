"""What the kernels of a distance share: a width that can follow the training items."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Matrix
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.state import State, require
from seqsvm.gram.points import Points
from seqsvm.kernels.derived.maps import MapKernel

_SHORTEST, _LONGEST = 1e-12, 1e12
_MOST_SAMPLED = 200  # their 19,900 pairs give a width to within a few per cent
_ROUNDING = 1e-12  # of k(x, x): a squared distance below this is no distance

Length = Annotated[float, Field(ge=_SHORTEST, le=_LONGEST)]


class TypicalDistance(State, tag="typical_distance"):
    """The root mean square distance between two training items."""

    distance: float

    def check(self) -> None:
        require(_SHORTEST <= self.distance <= _LONGEST, "a kernel's width is out of range")


class DistanceKernel(MapKernel[TypicalDistance | None]):
    """A function of `r² = k(x, x) + k(y, y) − 2 k(x, y)` and a width, which may be `auto`."""

    width_setting: ClassVar[str]
    """The name of the setting that holds the width."""

    factor: float = Field(1.0, ge=1e-6, le=1e6)
    """What the width is multiplied by. With a width of `auto`, this is the setting to tune."""

    @property
    def learns_from_items(self) -> bool:
        return bool(getattr(self, self.width_setting) == "auto")

    def fit(self, *inputs: Points | Matrix) -> TypicalDistance | None:
        return TypicalDistance(typical_distance(self.part(inputs[0]))) if self.learns_from_items else None

    def as_fitted(self, state: TypicalDistance | None) -> "DistanceKernel":
        if not self.learns_from_items:
            return self
        if state is None:
            raise Error(f"the {self.type} kernel has {self.width_setting}: auto, but has learned no width")
        return self.replace(**{self.width_setting: state.distance})


def typical_distance(points: Points) -> float:
    """The root mean square distance between two of the items, or 1 if they all coincide.

    It comes from a fixed sample, so it costs next to nothing beside the kernel's own matrix.
    """
    rows = np.random.default_rng(0).permutation(len(points))[:_MOST_SAMPLED]
    size = len(rows)
    if size < 2:
        return 1.0
    matrix = np.empty((size, size))
    take(points, np.sort(rows)).gram(matrix)
    own = matrix.diagonal()
    squares = np.maximum(own[:, None] + own - 2 * matrix, 0)  # an indefinite kernel can give less than 0
    mean_square = squares.sum() / (size * (size - 1))
    if mean_square <= _ROUNDING * np.abs(own).mean():
        return 1.0
    # BLAS's last digits depend on how threads divide the rows, so those digits are dropped.
    distance = float(f"{np.sqrt(mean_square):.4g}")
    return min(max(distance, _SHORTEST), _LONGEST)

"""Groups of similar items, found without labels."""

import numpy as np

from seqsvm.tasks.base import Target, Task


class Clustering(Task):
    name = "clustering"
    supervised = False
    exclusive = True

    def output_names(self, categories: tuple[str, ...], width: int) -> list[str]:
        return [f"cluster {number:0{len(str(width))}}" for number in range(1, width + 1)]

    def training_target(self, target: Target) -> Target:
        return Target(self, (), np.zeros((len(target), 0), bool))

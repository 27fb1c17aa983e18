"""What a model file records of a pretrained model."""

import re
from typing import Literal

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.state import State, require

DIGEST = "sha256:"
"""How the revision of a folder starts. That of a model on the hub is its commit."""
SMALLEST_WINDOW = 8

PoolingMode = Literal["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
"""The ways from token vectors to one vector, under the names that sentence-transformers gives them."""


class DenseLayer(State, tag="dense_layer"):
    """A layer that some models apply to the pooled vector v: `weights` v + `bias`, and then maybe tanh."""

    weights: Floats
    bias: Floats
    tanh: bool

    def check(self) -> None:
        require(self.weights.ndim == 2 and self.bias.shape == self.weights.shape[:1], "a layer is damaged")
        require(np.isfinite(self.weights).all() and np.isfinite(self.bias).all(), "a layer is damaged")


class Usage(State, tag="embedding_usage"):
    """How the network is fed, and what is done with its output.

    The defaults are what the first release did with every model, so its files keep their vectors.
    """

    prefix: str = ""
    lowercase: bool = False
    respell_residues: bool = False
    """Whether rare residues are written as the model met them in training."""
    pooling: tuple[PoolingMode, ...] = ()
    """The vectors of several modes are joined end to end. With none, it is the mean: over all tokens for
    text, and over the residues alone for sequences."""
    pools_prefix: bool = True
    layers: tuple[DenseLayer, ...] = ()
    normalize: bool = False


class Pretrained(State, tag="pretrained"):
    """Which network to use, and how. The network's weights stay outside the model file."""

    model: str
    revision: str
    """A commit on the hub, or the digest of a folder's files."""
    window: int
    size: int
    """The length of a token's vector."""
    usage: Usage = Usage()

    @property
    def pooled_size(self) -> int:
        return self.size * max(len(self.usage.pooling), 1)

    def check(self) -> None:
        require(re.fullmatch(f"({DIGEST})?[0-9a-f]{{40,64}}", self.revision), "the revision is not a hash")
        require(self.window >= SMALLEST_WINDOW and self.size > 0, "the embedding's sizes are damaged")
        self.check_layers()

    def check_layers(self) -> None:
        size = self.pooled_size
        for layer in self.usage.layers:
            require(
                layer.weights.shape[1] == size, f"the dense layers of {self.model} do not fit its vectors"
            )
            size = len(layer.weights)

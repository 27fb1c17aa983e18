"""What a stage is, and the registry of stage types."""

import builtins
from enum import Enum
from typing import Any, ClassVar, Literal, Self

from seqsvm.core.settings import Settings
from seqsvm.core.state import State

Kind = Literal["text", "protein", "dna", "vectors"]
Section = Literal["features", "kernels", "models"]


class Flow(Enum):
    """What passes along an edge of the stage graph."""

    STRINGS = "text or sequences"  # list[str], as the user gave them
    IDS = "item ids"  # list[str]
    MATRIX = "features"  # Matrix
    KERNEL = "a kernel"  # Points


FLOW_FROM: dict[str, Flow] = {"features": Flow.MATRIX, "kernels": Flow.KERNEL}
"""What each section's stages give to other stages. A model gives nothing."""


class Stage(Settings):
    """One stage type's settings. Giving a subclass a `type` registers it."""

    type: ClassVar[str]
    """Its name in YAML and in model files."""
    section: ClassVar[Section]
    version: ClassVar[int] = 1
    """Raised whenever the same settings come to give other numbers. It keys the cache."""
    reads: ClassVar[tuple[Flow, ...]]
    """What its input may be."""
    many_inputs: ClassVar[bool] = False
    paths: ClassVar[tuple[str, ...]] = ()
    """Settings that may name a file or folder, to be found from the YAML file that wrote them."""

    registry: ClassVar[dict[str, builtins.type["Stage"]]] = {}

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "type" in vars(cls):
            Stage.registry[cls.type] = cls

    def in_pipeline(self, kind: Kind, seed: int) -> Self:
        """This stage with its `alphabet` and `seed`, if it has them unset, taken from the pipeline.

        Override it to raise `Error` for a kind of data that the stage cannot read.
        """
        supplied: dict[str, Any] = {"seed": seed} | ({} if kind == "vectors" else {"alphabet": kind})
        unset = self.__class__.model_fields.keys() - self.model_fields_set
        return self.replace(**{name: value for name, value in supplied.items() if name in unset})

    def check_inputs(self, count: int) -> None:
        """Raise `Error` if the settings do not suit this many inputs."""

    def fingerprint(self) -> str:
        """A digest of anything outside the settings that the result depends on, such as a file."""
        return ""

    def pinned(self) -> Self:
        """These settings with whatever they leave to the day, such as the newest revision, written out."""
        return self


class Transform(Stage):
    """A feature or kernel stage. It never sees labels."""

    @property
    def learns_from_items(self) -> bool:
        """If so it is fitted again for each outer split; if not, computed once and sliced."""
        return False

    def fit(self, *inputs: Any) -> State | None:
        """Learn from the training items' inputs."""
        return None

    def apply(self, state: Any, *inputs: Any) -> Any:
        """The output for any items. An item's output never depends on the rest of the batch."""
        raise NotImplementedError

    def fit_apply(self, *inputs: Any) -> tuple[State | None, Any]:
        """Both steps on the same items. Override it where they share work."""
        state = self.fit(*inputs)
        return state, self.apply(state, *inputs)

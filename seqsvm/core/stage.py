"""What a stage is, and the registry of stage types."""

import builtins
import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from pathlib import PurePath
from typing import Any, ClassVar, Generic, Literal, Self, cast

from typing_extensions import TypeVar

from seqsvm.core.plugins import code_digest, is_built_in, load_plugins, register
from seqsvm.core.settings import Settings
from seqsvm.core.state import State
from seqsvm.core.wording import as_written, listed

Kind = Literal["text", "protein", "dna", "vectors"]
Section = Literal["features", "kernels", "models"]

# With the defaults, a subclass that does not care for type checking can leave the arguments out.
Learnt = TypeVar("Learnt", bound=State | None, default=Any)
Input = TypeVar("Input", default=Any)
Output = TypeVar("Output", default=Any)


class Flow(Enum):
    """What passes along an edge of the stage graph. A stage's `reads` lists those that it can take.

    >>> Flow.STRINGS.value
    'text or sequences'
    """

    STRINGS = "text or sequences"  # list[str], as the user gave them
    IDS = "item ids"  # list[str]
    CONTEXT = "context columns"  # ContextTable
    MATRIX = "features"  # Matrix
    KERNEL = "a kernel"  # Points


FLOW_FROM: dict[str, Flow] = {"features": Flow.MATRIX, "kernels": Flow.KERNEL}
"""What each section's stages give to other stages. A model gives nothing."""


class Stage(Settings):
    """One stage type's settings. Giving a subclass a `type` registers it, and no two may share one."""

    type: ClassVar[str]
    """Its name in YAML and in model files."""
    why_blank: ClassVar[str] = "the model finds no features in this item"
    """If it reads the items themselves: what `explain` says of one in which it finds nothing."""
    phrase: ClassVar[str] = ""
    """What a report's methods paragraph calls it, such as "a spectrum kernel". By default, by its `type`."""
    quoted: ClassVar[tuple[str, ...]] = ()
    """Settings that the methods paragraph gives even where they have their default values."""
    section: ClassVar[Section]
    version: ClassVar[int] = 1
    """Raised whenever the same settings come to give other numbers. That renews the stage's cache entries,
    and model files of an earlier version are refused unless `from_earlier_version` takes them."""
    reads: ClassVar[tuple[Flow, ...]]
    """What its input may be."""
    many_inputs: ClassVar[bool] = False
    paths: ClassVar[tuple[str, ...]] = ()
    """Settings that may name a file or folder, to be found from the YAML file that wrote them."""
    route_settings: ClassVar[tuple[str, ...]] = ()
    """Settings that decide how training is planned. The plan comes before tuning, so they cannot be tuned."""
    pinned_by: ClassVar[tuple[str, ...]] = ()
    """Settings on which the result of `pinned` depends. A stage is left unpinned when one is tuned."""

    registry: ClassVar[dict[str, builtins.type["Stage"]]] = {}

    @classmethod
    def __pydantic_init_subclass__(cls, **options: object) -> None:
        if "type" in vars(cls):
            register(Stage.registry, cls.type, cls, "type")

    def __class_getitem__(cls, _: object) -> "builtins.type[Self]":
        """Type arguments are for type checkers. pydantic would make a new class for each combination."""
        return cls

    def in_pipeline(self, kind: Kind, seed: int) -> Self:
        """This stage with its `alphabet` and `seed`, if it has them unset, taken from the pipeline.

        Override it to raise `Error` for a kind of data that the stage cannot read.
        """
        supplied: dict[str, int | str] = {"seed": seed}
        if kind != "vectors":
            supplied["alphabet"] = kind
        unset = self.__class__.model_fields.keys() - self.model_fields_set
        return self.replace(**{name: value for name, value in supplied.items() if name in unset})

    def check_inputs(self, count: int) -> None:
        """Raise `Error` if the settings do not suit this many inputs."""

    def in_words(self, inputs: Sequence[str], supplied: Mapping[str, object]) -> str:
        """This stage in a methods paragraph, with every setting that differs from its default.

        Args:
            inputs: The words for each stage that it reads.
            supplied: What the pipeline gives to every stage, such as the `seed`, and so need not be repeated.

        >>> from seqsvm.kernels import Polynomial
        >>> Polynomial(degree=3).in_words(["word counts"], {})
        'a polynomial kernel (gamma = 1, degree = 3, offset = 1) of word counts'
        """
        kind = self.__class__
        # A subclass computes something else than its parent does, so it does not inherit the phrase.
        words: str = vars(kind).get("phrase") or f"the stage ‘{self.type}’"
        settings = []
        for name, value in self.model_dump().items():
            usual = supplied.get(name, kind.model_fields[name].default)
            if value is not None and (name in self.quoted or value != usual):
                is_private = name in self.paths and PurePath(value).is_absolute()  # reports are shared
                settings.append(f"{name} = {as_written(PurePath(value).name if is_private else value)}")
        if settings:
            words += f" ({', '.join(settings)})"
        if inputs:
            words += f" {'on' if self.section == 'models' else 'of'} {listed(inputs)}"
        return words

    def fingerprint(self) -> str:
        """A digest of anything outside the settings that the result depends on, such as a file.

        Code from outside seqsvm counts, because its author may edit it without raising `version`.
        """
        return "" if is_built_in(self.__class__) else code_digest(self.__class__)

    def pinned(self) -> Self:
        """These settings with every unpinned version, such as a model's newest revision, written out."""
        return self

    @classmethod
    def from_earlier_version(cls, version: int, settings: Mapping[str, object]) -> Self | None:
        """A stage that gives the numbers that these stored settings gave in `version`, if there is one."""
        return None


class _KnownStages(Mapping[str, type[Stage]]):
    """The registry. Plugins are loaded when it is listed, or asked for a name that it lacks."""

    def __getitem__(self, name: str) -> type[Stage]:
        if name not in Stage.registry:
            load_plugins()
        return Stage.registry[name]

    def __iter__(self) -> Iterator[str]:
        load_plugins()
        return iter(list(Stage.registry))

    def __len__(self) -> int:
        load_plugins()
        return len(Stage.registry)


def known_stages() -> Mapping[str, type[Stage]]:
    """Every stage type, those of installed plugins included, by its name in YAML and in model files."""
    return _KnownStages()


class Transform(Stage, Generic[Learnt, Input, Output]):
    """A feature or kernel stage. It never sees labels."""

    @property
    def learns_from_items(self) -> bool:
        """If so it is fitted again for each outer split; if not, computed once and sliced."""
        return False

    @property
    def learns_from_labels(self) -> bool:
        """Whether training has yet to fill in a setting from the labels, as it does for `weights: auto`."""
        return False

    @property
    def searches_inputs(self) -> bool:
        """Whether its inputs are candidates that training has yet to choose among: `weights: search`."""
        return False

    @property
    def most_letters(self) -> float:
        """The most letters of training data on which it is worth its cost, as a candidate in a search."""
        return math.inf

    @property
    def shortest_input(self) -> int:
        """The fewest letters in which this stage can find anything."""
        return 1

    def fit(self, *inputs: Input) -> Learnt:
        """Learn from the training items' inputs."""
        return cast(Learnt, None)

    @abstractmethod
    def apply(self, state: Learnt, *inputs: Input) -> Output:
        """The output for any items. An item's output never depends on the rest of the batch."""

    def fit_apply(self, *inputs: Input) -> tuple[Learnt, Output]:
        """Both steps on the same items. Override it where they share work."""
        state = self.fit(*inputs)
        return state, self.apply(state, *inputs)

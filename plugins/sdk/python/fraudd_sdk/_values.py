"""What fraudd and a plugin give each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

Tensors = Mapping[str, Array | bytes]
"""What a trainer learned, by name. Arrays are stored as finite float32, and bytes as they are."""


@dataclass(frozen=True)
class Layout:
    """Names the columns of rows and of their scores, in order."""

    numbers: tuple[str, ...]
    texts: tuple[str, ...] = ()
    classes: tuple[str, ...] = ("legitimate", "fraudulent")


@dataclass(frozen=True)
class Rows:
    """A batch of rows. NaN is a missing number, and "" a missing text."""

    layout: Layout
    numbers: NDArray[np.float32]
    """A matrix with a column for each of the layout's numbers."""
    texts: NDArray[np.object_]
    """The same for its texts."""

    @staticmethod
    def of(numbers: Mapping[str, ArrayLike], texts: Mapping[str, Sequence[str]] | None = None) -> "Rows":
        """Makes rows from named columns, for a test."""
        texts = texts or {}
        count = np.size(next(iter({**numbers, **texts}.values())))
        return Rows(
            Layout(tuple(numbers), tuple(texts)),
            np.array(list(numbers.values()), np.float32).reshape(len(numbers), count).T,
            np.array(list(texts.values()), object).reshape(len(texts), count).T,
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, name: str) -> Array:
        """Returns the column of one input."""
        if name in self.layout.numbers:
            return self.numbers[:, self.layout.numbers.index(name)]
        if name in self.layout.texts:
            return self.texts[:, self.layout.texts.index(name)]
        raise LookupError(f"{name!r} is not among the inputs, which are {[*self.layout.numbers, *self.layout.texts]}")


@dataclass(frozen=True)
class Examples:
    """Rows with their classes."""

    rows: Rows
    labels: NDArray[np.int32]
    """Each row's index into the layout's classes."""


@dataclass(frozen=True)
class Job:
    """All that a trainer is given."""

    train: Examples
    """Holds every class at least once, unless the trainer needs no labels."""
    validation: Examples
    """For stopping early and choosing among fits. It may be empty."""
    seed: int = 0
    """The only source of chance, below 2**64: the same job must give the same bits."""
    legit_weight: float = 1
    """How many real legitimate rows each one here stands for."""

    @property
    def layout(self) -> Layout:
        return self.train.rows.layout


@dataclass(frozen=True)
class Order:
    """All that an augmenter is given."""

    frauds: Rows
    """The rows to imitate. They hold finite numbers only, and no column is constant."""
    count: int
    """How many new rows are wanted."""
    seed: int = 0
    """The only source of chance, below 2**64: the same order must give the same bits."""


@dataclass(frozen=True)
class Prefilter:
    """A stage with a gate behind it, which clears the rows that it scores low."""

    scorer: str
    miss_budget: float
    """The share of all frauds that the gate may clear although the whole ensemble would have flagged them."""


@dataclass(frozen=True)
class Member:
    """A stage that scores the rows that no gate cleared."""

    scorer: str
    always: bool = False
    """It scores every row, and no gate clears one that it flags."""


@dataclass(frozen=True)
class Chain:
    """Names the scorers whose scores are an ensemble's inputs."""

    members: Sequence[Member]
    prefilters: Sequence[Prefilter] = ()

    @property
    def stages(self) -> tuple[str, ...]:
        return (*(p.scorer for p in self.prefilters), *(m.scorer for m in self.members))


@dataclass(frozen=True)
class SettingError:
    """An objection to one setting. fraudd adds the file and line."""

    path: str
    """Leads to the setting, with dots between the steps, as in "hidden.1"."""
    message: str
    """Names the setting, what is wrong with it and the remedy."""

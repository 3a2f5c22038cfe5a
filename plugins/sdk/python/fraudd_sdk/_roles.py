"""The classes that a plugin extends."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, Protocol

from numpy.typing import ArrayLike

from ._values import Chain, Job, Layout, Order, Rows, SettingError, Tensors


class Report(Protocol):
    def __call__(self, step: int, steps: int, /, **figures: float) -> None:
        """Tells of one step, counted from 1, as in `report(epoch, epochs, loss=0.3)`."""


class Plugin:
    """If a plugin is a dataclass, its fields are its settings, apart from those with `init=False`."""

    def validate(self) -> Iterable[SettingError]:
        """Yields every objection to the settings, beyond their names and types."""
        return ()


class Scorer(Plugin, ABC):
    """Gives rows their probabilities. It is given one batch at a time."""

    def inputs(self) -> Sequence[str]:
        """Names the numbers of each row. It is not asked of a trainer or an ensemble, whose inputs are given."""
        return ()

    def text_inputs(self) -> Sequence[str]:
        """The same for texts."""
        return ()

    @abstractmethod
    def score(self, rows: Rows) -> ArrayLike:
        """Returns each row's probability of fraud, or a matrix with a column for each of `rows.layout.classes`."""

    def explain(self, rows: Rows) -> Mapping[str, ArrayLike]:
        """Returns the parts that the score is mixed from, by name, each as every row's probability of fraud."""
        return {}


class Trainer(Scorer):
    """A scorer that learns. fraudd splits the data, calibrates the scores, chooses thresholds and stores the fit."""

    needs_labels: ClassVar[bool] = True
    """If not, it also takes data with no labels, as a job whose rows are all legitimate."""

    @abstractmethod
    def train(self, job: Job, report: Report) -> Tensors:
        """Fits a model, and may call `report` as it goes."""

    @abstractmethod
    def load(self, tensors: Tensors, layout: Layout) -> None:
        """Makes the plugin score with what `train` returned, in another process, for a job of this layout."""


class Ensemble(Scorer):
    """A scorer whose numbers are its stages' probabilities of fraud, which are missing for a stage that failed.

    It may also be a `Trainer`. With a review class, each stage's probability of review then follows, as "NAME=review".
    """

    @abstractmethod
    def chain(self) -> Chain:
        """Names the stages. fraudd fits the gates and calls them."""


class Augmenter(Plugin, ABC):
    """Makes new frauds. fraudd rounds them afterwards, and brings them into range."""

    @abstractmethod
    def augment(self, order: Order, report: Report) -> ArrayLike:
        """Returns a matrix of finite numbers, with `order.count` rows and the columns of `order.frauds`."""

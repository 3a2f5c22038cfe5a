"""my-plugin is a fraudd scorer that learns: Gaussian naive Bayes."""

from collections.abc import Iterator
from dataclasses import dataclass

import fraudd_sdk as sdk
import numpy as np


@dataclass
class Bayes(sdk.Trainer):
    """The fields are the plugin's settings."""

    smoothing: float = 0.1
    """The share of a column's whole variance that is added to each class's."""

    def validate(self) -> Iterator[sdk.SettingError]:
        if self.smoothing <= 0:
            yield sdk.SettingError("smoothing", 'setting "smoothing" must be above 0')

    def train(self, job: sdk.Job, report: sdk.Report) -> sdk.Tensors:
        """Learns no priors, since fraudd calibrates the scores."""
        numbers, classes = job.train.rows.numbers, len(job.layout.classes)
        _, whole = moments(numbers)
        means, deviations = [], []
        for label in range(classes):
            mean, variance = moments(numbers[job.train.labels == label])
            # A constant says nothing, so all classes get one curve.
            means.append(np.where(whole == 0, 0, mean))
            deviations.append(np.where(whole == 0, 1, np.sqrt(variance + self.smoothing * whole)))
            report(label + 1, classes)
        return {"means": np.array(means), "deviations": np.array(deviations)}

    def load(self, tensors: sdk.Tensors, layout: sdk.Layout) -> None:
        shape = (len(layout.classes), len(layout.numbers))
        self.means = np.asarray(tensors["means"], float).reshape(shape)
        self.deviations = np.asarray(tensors["deviations"], float).reshape(shape)

    def score(self, rows: sdk.Rows) -> sdk.Array:
        z = (rows.numbers[:, np.newaxis] - self.means) / self.deviations  # by row, class and input
        logs = -np.nansum(z**2 / 2 + np.log(self.deviations), axis=2)  # leaves out what is missing
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def moments(numbers: sdk.Array) -> tuple[sdk.Array, sdk.Array]:
    """Returns each column's mean and variance, over the rows that have it."""
    count = np.maximum((~np.isnan(numbers)).sum(axis=0), 1)
    mean = np.nansum(numbers, axis=0, dtype=float) / count
    return mean, np.nansum((numbers - mean) ** 2, axis=0) / count


if __name__ == "__main__":
    sdk.serve("my-plugin", "0.1.0", Bayes())

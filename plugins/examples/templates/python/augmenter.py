"""my-plugin is a fraudd augmenter: each new fraud is a real one, moved part of the way to another."""

from dataclasses import dataclass

import fraudd_sdk as sdk
import numpy as np


@dataclass
class Blend(sdk.Augmenter):
    """The fields are the plugin's settings."""

    reach: float = 0.2
    """The most of the way that a fraud is moved."""

    def augment(self, order: sdk.Order, report: sdk.Report) -> sdk.Array:
        random = np.random.default_rng(order.seed)
        start, end = random.choice(order.frauds.numbers, (2, order.count))
        share = self.reach * random.random((order.count, 1))
        return np.asarray((1 - share) * start + share * end)


if __name__ == "__main__":
    sdk.serve("my-plugin", "0.1.0", Blend())

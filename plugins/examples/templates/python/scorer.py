"""my-plugin is a fraudd scorer: the nearer an input is to a limit, the likelier fraud is."""

from dataclasses import dataclass

import fraudd_sdk as sdk
import numpy as np


@dataclass
class Limit(sdk.Scorer):
    """The fields are the plugin's settings."""

    input: str = "amount_vs_avg"
    max: float = 10

    def inputs(self) -> list[str]:
        return [self.input]

    def score(self, rows: sdk.Rows) -> sdk.Array:
        p = np.clip(rows[self.input] / self.max, 0, 1)
        return np.where(np.isnan(p), 0.25, p)  # a missing input is worth a review


if __name__ == "__main__":
    sdk.serve("my-plugin", "0.1.0", Limit())

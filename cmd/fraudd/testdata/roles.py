"""The plugin that its argument names, for the parts of the Python SDK that the templates leave out."""

import logging
import os
import sys

print("before the import")

import fraudd_sdk as sdk  # noqa: E402
import numpy as np  # noqa: E402

print("after the import", flush=True)
os.write(1, b"from a C library\n")


class Shop(sdk.Scorer):
    def inputs(self):
        logging.warning("%d shop is listed", 1)
        logging.debug("too fine to keep")
        print("while serving")
        return []

    def text_inputs(self):
        return ["shop"]

    def score(self, rows):
        return np.where(rows["shop"] == "café", 0.75, 0.125)

    def explain(self, rows):
        return {"shop": self.score(rows)}


class Highest(sdk.Ensemble):
    def chain(self):
        return sdk.Chain(members=[sdk.Member("a"), sdk.Member("b", always=True)], prefilters=[sdk.Prefilter("c", 0.01)])

    def score(self, rows):
        return np.fmax.reduce(rows.numbers, axis=1)


class Far(sdk.Trainer):
    needs_labels = False

    def train(self, job, report):
        if len(job.layout.classes) > 2:
            raise ValueError("it takes two classes")
        report(1, 1, rows=len(job.train.rows))
        return {"centre": np.nanmedian(job.train.rows.numbers, axis=0), "notes": bytes(5 << 20)}

    def load(self, tensors, layout):
        assert tensors["notes"] == bytes(5 << 20)
        self.centre = tensors["centre"].astype(float)

    def score(self, rows):
        return 1 - 1 / (1 + np.nansum((rows.numbers - self.centre) ** 2, axis=1))


class Raises(sdk.Scorer):
    def score(self, rows):
        return rows["amount"]


class Quits(sdk.Scorer):
    def score(self, rows):
        sys.exit("enough")


sdk.serve(sys.argv[1], "1.0", globals()[sys.argv[1]]())

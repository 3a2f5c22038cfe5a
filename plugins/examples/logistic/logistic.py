"""A fraudd scorer that trains and serves scikit-learn's logistic regression.

The model is stored as plain arrays. Unpickling runs code, so a pickle would let whoever can write a model file run
programs as fraudd, past any pin on the plugin. It would also tie the model to one version of scikit-learn.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import fraudd_sdk as sdk
import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import RobustScaler


@dataclass
class Logistic(sdk.Trainer):
    c: float = 1
    """The inverse of the strength of regularisation."""
    max_iter: int = 500

    def validate(self) -> Iterator[sdk.SettingError]:
        for name, value in {"c": self.c, "max_iter": self.max_iter}.items():
            if value <= 0:
                yield sdk.SettingError(name, f'setting "{name}" must be above 0')

    def train(self, job: sdk.Job, report: sdk.Report) -> sdk.Tensors:
        numbers = job.train.rows.numbers
        scaler = RobustScaler().fit(SimpleImputer(strategy="median", keep_empty_features=True).fit_transform(numbers))
        self.centre, self.scale = scaler.center_, scaler.scale_
        model = LogisticRegression(C=self.c, max_iter=self.max_iter).fit(self.prepare(numbers), job.train.labels)
        return {"centre": self.centre, "scale": self.scale, "coef": model.coef_, "intercept": model.intercept_}

    def load(self, tensors: sdk.Tensors, layout: sdk.Layout) -> None:
        self.centre, self.scale = np.asarray(tensors["centre"]), np.asarray(tensors["scale"])
        self.model = LogisticRegression()
        self.model.coef_, self.model.intercept_ = tensors["coef"], tensors["intercept"]
        self.model.classes_ = np.arange(len(layout.classes))

    def score(self, rows: sdk.Rows) -> sdk.Array:
        return np.asarray(self.model.predict_proba(self.prepare(rows.numbers)))

    def prepare(self, numbers: sdk.Array) -> sdk.Array:
        """A missing number becomes its column's median, and sets a flag. Asinh tames the outliers."""
        scaled = np.arcsinh((numbers.astype(float) - self.centre) / self.scale)
        return np.hstack([np.nan_to_num(scaled), np.isnan(numbers)])


if __name__ == "__main__":
    sdk.serve("logistic", "0.1.0", Logistic())

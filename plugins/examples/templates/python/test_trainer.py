import math
import unittest

import fraudd_sdk as sdk
import numpy as np
from trainer import Bayes


class BayesTest(unittest.TestCase):
    def test_learns_that_large_amounts_are_fraud(self) -> None:
        examples = sdk.Examples(sdk.Rows.of({"amount": [10, 20, math.nan, 900, 950]}), np.array([0, 0, 0, 1, 1]))
        job, bayes = sdk.Job(train=examples, validation=examples), Bayes()
        bayes.load(bayes.train(job, lambda *_, **__: None), job.layout)

        small, missing, large = bayes.score(sdk.Rows.of({"amount": [15, math.nan, 1000]}))[:, -1]
        self.assertLess(small, 0.01)
        self.assertEqual(missing, 0.5)
        self.assertGreater(large, 0.99)

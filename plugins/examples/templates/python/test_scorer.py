import math
import unittest

import fraudd_sdk as sdk
from scorer import Limit


class LimitTest(unittest.TestCase):
    def test_scores(self) -> None:
        rows = sdk.Rows.of({"amount": [250, 9000, -20, math.nan]})
        self.assertEqual(Limit(input="amount", max=500).score(rows).tolist(), [0.5, 1, 0, 0.25])

import unittest

import fraudd_sdk as sdk
import numpy as np
from augmenter import Blend


class BlendTest(unittest.TestCase):
    def test_new_frauds_stay_near_real_ones(self) -> None:
        order = sdk.Order(sdk.Rows.of({"amount": [100, 200]}), count=50)
        made = Blend(reach=0.1).augment(order, lambda *_, **__: None)
        self.assertEqual(made.shape, (50, 1))
        self.assertLessEqual(np.minimum(abs(made - 100), abs(made - 200)).max(), 10)

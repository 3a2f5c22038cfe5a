import unittest

import numpy as np
from fraudd_sdk import Layout, Order, Rows, _wire


class WireTest(unittest.TestCase):
    def test_a_fit_comes_back_from_its_pieces(self) -> None:
        large, layout = np.arange(600_000.0).reshape(3, -1), Layout(("a",), ("b",))
        parts = list(_wire.pack_fit({"large": large, "one": np.array(2), "blob": b"\0\xff", "none": b""}, layout))
        self.assertLess(max(part.ByteSize() for part in parts), 1.1 * 2**20)
        self.assertEqual(parts[0].header.parameters, 600_001)

        tensors, got = _wire.fit_of(parts)
        self.assertEqual((got, tensors["one"], tensors["blob"], tensors["none"]), (layout, 2, b"\0\xff", b""))
        np.testing.assert_array_equal(tensors["large"], large)

    def test_new_rows_come_back_from_their_pieces(self) -> None:
        order, made = Order(Rows.of({"a": [1], "b": [2]}), 300_001), np.arange(600_002).reshape(-1, 2)
        pieces = list(_wire.pack_new_rows(made, order))
        self.assertEqual(len(pieces), 3)
        np.testing.assert_array_equal(_wire.rows_of(pieces, order.frauds.layout).numbers, made)

    def test_a_lone_probability_is_that_of_the_last_class(self) -> None:
        rows = _wire.rows_of([_wire.pb.Rows(count=1)], Layout((), classes=("legitimate", "review", "fraudulent")))
        self.assertEqual(np.frombuffer(_wire.pack_scores([0.25], rows), "<f4").tolist(), [0.75, 0, 0.25])
        with self.assertRaisesRegex(ValueError, r"shape \(1, 2\); return \(1,\), or \(1, 3\)"):
            _wire.pack_scores([[0.5, 0.5]], rows)

    def test_columns_are_found_by_name(self) -> None:
        rows = Rows.of({"a": [1, 2], "b": [3, 4]}, {"shop": ["x", ""]})
        self.assertEqual((len(rows), rows["b"].tolist(), rows["shop"].tolist()), (2, [3, 4], ["x", ""]))
        with self.assertRaisesRegex(LookupError, "'c' is not among the inputs"):
            rows["c"]

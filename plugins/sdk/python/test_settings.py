import json
import unittest
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from fraudd_sdk import SettingError, _settings
from fraudd_sdk._roles import Plugin


@dataclass(frozen=True)
class Limits:
    daily: float = 1
    weekly: float = 7


@dataclass
class Sample(Plugin):
    epochs: int = 3
    rate: float = 0.5
    loud: bool = False
    region: str | None = None
    blend: Literal["mean", "max"] = "mean"
    hidden: tuple[int, ...] = (8,)
    weights: dict[str, float] = field(default_factory=lambda: {"a": 1})
    limits: Limits = field(default_factory=Limits)
    state: object = field(init=False, default_factory=object)

    def validate(self) -> Iterator[SettingError]:
        if self.epochs < 1:
            yield SettingError("epochs", "too few epochs")


class SettingsTest(unittest.TestCase):
    def test_a_block_is_decoded_over_the_defaults(self) -> None:
        plugin = Sample()
        given = {"rate": 2, "region": "eu", "blend": "max", "hidden": 4, "weights": {"b": 2}, "limits": {"daily": 3}}
        self.assertEqual(_settings.configure(plugin, json.dumps(given)), [])
        self.assertEqual((plugin.epochs, plugin.region, plugin.blend, plugin.hidden), (3, "eu", "max", (4,)))
        self.assertEqual((plugin.weights, plugin.limits), ({"a": 1, "b": 2}, Limits(3, 7)))
        self.assertIs(type(plugin.rate), float)

    def test_the_defaults_are_accepted(self) -> None:
        plugin = Sample()
        defaults = _settings.encode(plugin)
        self.assertEqual(_settings.configure(plugin, defaults), [])
        self.assertEqual(json.loads(_settings.encode(plugin)), json.loads(defaults))
        self.assertNotIn("state", defaults)

    def test_every_mistake_is_placed(self) -> None:
        given = {
            "blend": "min",
            "epochs": 0,
            "hidden": [1, 2.5],
            "limits": {"dayly": 1},
            "loud": 1,
            "rate": True,
            "weights": 3,
        }
        plugin = Sample()
        self.assertEqual(
            {problem.path: problem.message for problem in _settings.configure(plugin, json.dumps(given))},
            {
                "blend": 'setting "blend" must be "mean" or "max", not "min"',
                "epochs": "too few epochs",
                "hidden.1": 'setting "hidden.1" must be a whole number, not 2.5',
                "limits.dayly": 'unknown setting "limits.dayly"; did you mean "daily"?',
                "loud": 'setting "loud" must be true or false, not 1',
                "rate": 'setting "rate" must be a number, not true',
                "weights": 'setting "weights" must be a block, not 3',
            },
        )
        self.assertEqual(plugin.hidden, (8,))

    def test_a_plain_class_has_no_settings(self) -> None:
        (problem,) = _settings.configure(Plugin(), '{"a": 1}')
        self.assertEqual(problem.message, 'unknown setting "a"; there are none to set')

    def test_state_must_be_marked(self) -> None:
        @dataclass
        class Careless(Plugin):
            seen: set[str] = field(default_factory=set)

        with self.assertRaisesRegex(TypeError, r"field\(init=False\)"):
            _settings.encode(Careless())

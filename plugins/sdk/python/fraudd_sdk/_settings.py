"""Decodes a config block over a dataclass, by its type annotations."""

import copy
import dataclasses
import difflib
import json
import types
import typing
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ._roles import Plugin
from ._values import SettingError

_PLAIN = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


def encode(plugin: Plugin) -> str:
    """Returns the plugin's settings as a JSON object."""
    return json.dumps(plugin, allow_nan=False, default=_values_of)


def configure(plugin: Plugin, settings: str) -> list[SettingError]:
    """Returns every objection. A setting that is objected to keeps its default, so `validate` can judge the others."""
    decoder = _Decoder()
    decoder.fill(plugin, json.loads(settings), "")
    undecoded = {problem.path for problem in decoder.problems}
    return decoder.problems + [problem for problem in plugin.validate() if problem.path not in undecoded]


def _names_of(block: object) -> list[str]:
    return [field.name for field in dataclasses.fields(block) if field.init] if dataclasses.is_dataclass(block) else []


def _values_of(block: object) -> dict[str, object]:
    if not isinstance(block, Plugin) and not dataclasses.is_dataclass(block):
        raise _unsuitable(type(block))
    return {name: getattr(block, name) for name in _names_of(block)}


def _unsuitable(kind: object) -> TypeError:
    return TypeError(f"a plugin's fields are its settings, and {kind} cannot be one; give it field(init=False)")


def _step(path: str, key: object) -> str:
    return f"{path}.{key}" if path else str(key)


def _remedy(unknown: str, known: list[str]) -> str:
    if near := difflib.get_close_matches(unknown, known, n=1):
        return f'did you mean "{near[0]}"?'
    return f"the known ones are {', '.join(known)}" if known else "there are none to set"


class _Decoder:
    """Goes on past a mistake, and knows where each one is."""

    def __init__(self) -> None:
        self.problems: list[SettingError] = []

    def fill(self, block: object, given: Mapping[str, object], path: str) -> None:
        known = _names_of(block)
        for key, value in sorted(given.items()):
            at = _step(path, key)
            if key not in known:
                self.problems.append(SettingError(at, f'unknown setting "{at}"; {_remedy(key, known)}'))
                continue
            before = len(self.problems)
            decoded = self.decode(typing.get_type_hints(type(block))[key], value, getattr(block, key), at)
            if len(self.problems) == before:
                object.__setattr__(block, key, decoded)  # even if the dataclass is frozen

    def decode(self, kind: Any, given: object, default: Any, path: str) -> object:  # noqa: ANN401 (as typing's own)
        origin, args = typing.get_origin(kind), typing.get_args(kind)
        if given is None:
            return default
        if origin in (typing.Union, types.UnionType) and args[1:] == (types.NoneType,):
            return self.decode(args[0], given, default, path)
        if origin is Literal:
            return self.expect(given in args, " or ".join(map(json.dumps, args)), given, path)
        if origin in (list, Sequence) or (origin is tuple and args[1:] == (...,)):
            items = given if isinstance(given, list) else [given]  # that is how a flag spells a list of one
            decoded = [self.decode(args[0], item, None, _step(path, i)) for i, item in enumerate(items)]
            return tuple(decoded) if origin is tuple else decoded
        if origin in (dict, Mapping) or dataclasses.is_dataclass(kind):
            if not isinstance(given, dict):
                return self.expect(False, "a block", given, path)
            if origin:
                entries = {key: self.decode(args[1], value, None, _step(path, key)) for key, value in given.items()}
                return {**(default or {}), **entries}
            block = copy.copy(default) or kind()
            self.fill(block, given, path)
            return block
        if kind not in _PLAIN:
            raise _unsuitable(kind)
        if kind is float and type(given) is int:
            return float(given)
        return self.expect(type(given) is kind, _PLAIN[kind], given, path)

    def expect(self, met: bool, wanted: str, given: object, path: str) -> object:
        if not met:
            self.problems.append(SettingError(path, f'setting "{path}" must be {wanted}, not {json.dumps(given):.60}'))
        return given

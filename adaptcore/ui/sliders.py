"""Sliders that the board follows while they move."""

from collections.abc import Mapping
from typing import Any, TypeVar

from adaptcore.core.errors import InputError
from adaptcore.lab.settings import BaseSettings, Spec
from adaptcore.ui.components import component

Settings = TypeVar("Settings", bound=BaseSettings)

_component = component("slider", "slider.js")


def show(group: str, target: str, spec: Spec, value: float, taken: int = 0) -> None:
    """A slider for the setting `target`, which the board of the same `group` follows.

    `name.3` is entry 3 of a list. The browser keeps its own value until `taken` says that the server has it.
    """
    fields = {name: getattr(spec, name) for name in ("label", "help", "low", "high", "step", "whole")}
    stops = spec.stops(spec.high) if spec.log else None
    data = fields | {"group": group, "target": target, "value": value, "taken": taken, "stops": stops}
    _component(key=f"{group}--{target}-slider", data=data)


def moved_values(kind: type[BaseSettings], values: Mapping[str, Any], moved: Mapping[str, Any]) -> dict[str, Any]:
    """These values with sliders moved, each checked alone. A slider that another one caps gives way."""
    values = dict(values)
    for target, value in moved.items():
        name, _, index = target.partition(".")
        spec = kind.spec(name)
        if spec.kind == "numbers" and index in map(str, range(len(values[name]))):
            value = (*values[name][: int(index)], value, *values[name][int(index) + 1 :])
        elif spec.kind != "slider" or index:
            raise InputError("That slider is not on this page.")
        values[name] = spec.check(name, value)
    capped = {name: spec.at_most for name, spec in kind.specs().items() if spec.at_most}
    return values | {name: min(values[name], values[cap]) for name, cap in capped.items()}


def dragged(settings: Settings, moved: Mapping[str, Any]) -> Settings:
    return type(settings)(**moved_values(type(settings), settings.values(), moved))

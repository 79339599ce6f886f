"""Share links and settings.json, format version 1 (docs/formats.md). Both hold every setting."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from adaptcore.core import checks
from adaptcore.core.errors import InputError
from adaptcore.lab.settings import BaseSettings, write

VERSION = 1
_NOT_OURS = ("utm_", "fbclid", "gclid", "embed")  # added by mail programs, social sites and Streamlit

CLAIM_KEY = "claim"  # in a link from the papers' verdicts
MOST_PINS, LONGEST_NAME = 5, 30
_PIN_KEYS = [f"pin{number + 1}" for number in range(MOST_PINS)]

Kinds = Mapping[str, type[BaseSettings]]


class Pin(NamedTuple):
    name: str
    settings: BaseSettings


def to_query(settings: BaseSettings) -> dict[str, str]:
    return {"v": str(VERSION)} | {name: write(value) for name, value in settings.values().items()}


def to_query_string(settings: BaseSettings, pins: Sequence[Pin] = ()) -> str:
    """A pin's value is a query of its own: its name, then every setting."""
    pinned = (urlencode({"name": pin.name} | to_query(pin.settings), safe=",") for pin in pins)
    return urlencode(to_query(settings) | dict(zip(_PIN_KEYS, pinned, strict=False)), safe=",")


def to_link(settings: BaseSettings, base: str = "", pins: Sequence[Pin] = ()) -> str:
    """Without a `base`, the link starts at the app's own address."""
    return f"{base}/{settings.page}?{to_query_string(settings, pins)}"


def to_json(settings: BaseSettings) -> str:
    return json.dumps({"version": VERSION, "page": settings.page, "settings": settings.values()}, indent=2) + "\n"


def read_query(kind: type[BaseSettings], query: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """The values that are valid, and a message for each that is not."""
    if query.get("v", str(VERSION)) != str(VERSION):
        return {}, [_wrong_version("v", query["v"])]
    specs, stored, values, problems = kind.specs(), {}, {}, []
    for name, text in query.items():
        if name not in ("v", CLAIM_KEY, *_PIN_KEYS) and not name.startswith(_NOT_OURS):
            try:
                stored[name] = specs[name].read(name, text) if name in specs else text
            except InputError as error:
                problems.append(str(error))
    for name, value in kind.upgraded(stored).items():
        try:
            values[name] = kind.spec(name).check(name, value)
        except InputError as error:
            problems.append(str(error))
    return values, problems


def read_pins(kind: type[BaseSettings], query: Mapping[str, str]) -> tuple[list[Pin], list[str]]:
    """The pins that are whole, and a message for each that is not."""
    pins, problems = [], []
    for key in filter(query.__contains__, _PIN_KEYS):
        own = dict(parse_qsl(query[key], keep_blank_values=True))
        try:
            pins.append(Pin(own.pop("name", key)[:LONGEST_NAME], _whole(kind, own)))
        except InputError as error:
            problems.append(f"{key}: {error}")
    return list(dict.fromkeys(pins)), problems


def _whole(kind: type[BaseSettings], query: Mapping[str, str]) -> BaseSettings:
    values, problems = read_query(kind, query)
    if problems:
        raise InputError(" ".join(problems))
    return kind(**values)


def present_page(page: str, stored: Mapping[str, Any]) -> str:
    """Where settings that were stored for this page open now."""
    return "echo" if (page, stored.get("view")) == ("sparse-filter", "recordings") else page


def from_link(link: str, kinds: Kinds) -> BaseSettings:
    """A link is parsed, never fetched."""
    try:
        parts = urlsplit(link.strip())
    except ValueError as error:
        raise InputError(f"This is not a link: {error}.") from None
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    kind = _kind(parts.path.rstrip("/").rpartition("/")[2], query, kinds)
    return _whole(kind, query)


def from_json(data: str | bytes, kinds: Kinds) -> BaseSettings:
    try:
        stored = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not a settings file: {error}.") from None
    if not isinstance(stored, dict) or not isinstance(stored.get("settings"), dict):
        raise InputError('settings is missing: a settings file holds "version", "page" and "settings".')
    if checks.integer("version", stored.get("version"), 1) != VERSION:
        raise InputError(_wrong_version("version", stored["version"]))
    kind = _kind(stored.get("page"), stored["settings"], kinds)
    values = kind.upgraded(stored["settings"])
    return kind(**{name: kind.spec(name).check(name, value) for name, value in values.items()})


def _kind(page: object, stored: Mapping[str, Any], kinds: Kinds) -> type[BaseSettings]:
    if not isinstance(page, str) or page not in kinds:
        raise InputError(f"page must be one of {', '.join(kinds)}; not {page!r}.")
    return kinds[present_page(page, stored)]


def _wrong_version(name: str, found: object) -> str:
    newer = str(found).isdecimal() and str(found).strip("0")
    return f"{name} must be {VERSION}, not {found!r}." + (" That needs a newer adaptcore." if newer else "")

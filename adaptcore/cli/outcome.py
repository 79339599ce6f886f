"""What a command gives."""

from collections.abc import Mapping
from typing import NamedTuple


class Outcome(NamedTuple):
    """`ok` is False for a result that should not be trusted."""

    files: Mapping[str, bytes]
    summary: str
    ok: bool

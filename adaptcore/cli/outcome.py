"""What a command gives, and saving it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from adaptcore.core.errors import InputError


class Outcome(NamedTuple):
    """`ok` is False for a result that should not be trusted."""

    files: Mapping[str, bytes]
    summary: str
    ok: bool


def save(outcome: Outcome, folder: Path, force: bool) -> None:
    files = {"summary.txt": f"{outcome.summary}\n".encode(), **outcome.files}
    try:
        for name, data in files.items():
            if not force and (folder / name).exists() and (folder / name).read_bytes() != data:
                raise InputError(f"{folder / name} exists already. Choose another folder, or add --force.")
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be written: {error.strerror}.") from None
